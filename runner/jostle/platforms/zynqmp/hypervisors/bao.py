"""Bao: its config, and the file that boots the user's build of it with the guests beside it."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from jostle.backends import Backend
from jostle.backends.hypervisor import Hypervisor
from jostle.base.rendering import render
from jostle.base.sources import cache_folder
from jostle.build.elf import read_program
from jostle.build.firmware import Firmware
from jostle.build.patch import built_in_patches
from jostle.model import memory_map
from jostle.model.board import BaseBoard
from jostle.model.board_values import GIB, KIB, MIB
from jostle.model.memory_map import HOST_SIZE
from jostle.model.point import Point
from jostle.platforms.zynqmp import qemu_virt
from jostle.platforms.zynqmp.board import ZynqMpBoard
from jostle.platforms.zynqmp.checks import check_vsock_interrupt
from jostle.platforms.zynqmp.firmware import board_header
from jostle.platforms.zynqmp.hypervisors.hosted import HostedBackend, as_elf, load_tasks
from jostle.platforms.zynqmp.hypervisors.layout import TIMER_INTERRUPTS, board_layout, point_layout
from jostle.platforms.zynqmp.qemu import QemuBackend
from jostle_analysis.base.files import write_atomically
from jostle_analysis.errors import InputError

NAME = "bao"


class HostMemory:
    """The layout from memory.host on: Bao itself, a copy of the guest for each partition, the size
    and image of the R5's guest, and the SMMU's tables."""

    SLOT = 1536 * KIB
    GUESTS_OFFSET = 2 * MIB
    R5_OFFSET = GUESTS_OFFSET + 4 * SLOT
    TABLES_OFFSET = R5_OFFSET + SLOT
    END = HOST_SIZE


_BANNER = re.compile(rb"Jostle's Bao for ([!-~]+), layout ([0-9a-f]{8})")


def signature(board: ZynqMpBoard) -> int:
    sources = built_in_patches()[NAME].description.files.values()
    return board_layout(board).signature([*sources, "hypervisor-patches/bao/insertions.patch"])


def _check_ram(board: ZynqMpBoard) -> None:
    """Bao takes the extent of RAM from its own platform, and gives coloured guests any of it."""
    if board.is_zynqmp and (board.memory.base, board.memory.end) != (0, 2 * GIB):
        raise InputError(
            f"Bao's platforms for the ZynqMP need RAM from 0 to 2GiB, which the {board.name} "
            "lacks; use native mode or Jailhouse"
        )


def _has_vsock(board: ZynqMpBoard) -> bool:
    try:
        check_vsock_interrupt(board)
    except InputError:
        return False
    return True


def _config(board: ZynqMpBoard) -> dict[str, str]:
    _check_ram(board)
    values = {"board": board, "host": HostMemory, "guest": memory_map, "timers": TIMER_INTERRUPTS}
    return {
        "config.c": render("bao-config.c.j2", layout=board_layout(board), **values),
        "inc/board.h": board_header(board),
        "inc/layout.h": render(
            "bao-layout.h.j2", signature=signature(board), has_vsock=_has_vsock(board), **values
        ),
    }


@dataclass
class Bao(Hypervisor):
    name = NAME
    title = "Bao"

    image: Path
    content: bytes
    board: str
    signature: int

    @classmethod
    def open(cls, image: Path) -> Self:
        content = image.read_bytes()
        if content.startswith(b"\x7fELF"):
            raise InputError(f"{image} is an ELF file; give the bao.bin beside it")
        if (banner := _BANNER.search(content)) is None or len(content) > HostMemory.GUESTS_OFFSET:
            raise InputError(
                f"{image} is not a Bao with Jostle's patch; run jostle patch bao DIR, "
                "and build that checkout with the config jostle"
            )
        return cls(image, content, banner[1].decode(), int(banner[2], 16))

    @classmethod
    def checkout_files(cls, board: BaseBoard) -> dict[str, str]:
        """A config for the board, and one for QEMU's virt machine."""
        configs = {"jostle": ZynqMpBoard.of(board), "jostle-qemu-virt": qemu_virt.as_virt(board)}
        return {
            f"configs/{config}/{name}": text
            for config, each in configs.items()
            for name, text in _config(each).items()
        }

    @classmethod
    def check_point(cls, point: Point) -> None:
        _check_ram(ZynqMpBoard.of(point.board))
        point_layout(point)

    def check(self, board: BaseBoard) -> None:
        if (self.board, self.signature) != (board.name, signature(ZynqMpBoard.of(board))):
            other = "another layout or release" if self.board == board.name else self.board
            raise InputError(
                f"{self.image} was made for {other}; run jostle patch bao with the --board and "
                f"--set of this command, and build its config for {board.name} again"
            )

    def load(self, firmware: Firmware, board: BaseBoard) -> Firmware:
        board = ZynqMpBoard.of(board)
        self.check(board)
        guest = _in_slot(read_program(firmware.guest_elf.read_bytes()).flat())
        r5 = _r5_guest_in(firmware)
        memory = self.content.ljust(HostMemory.GUESTS_OFFSET, b"\0") + guest * board.cpu.cores
        memory = memory.ljust(HostMemory.R5_OFFSET, b"\0") + _in_slot(
            len(r5).to_bytes(8, "little") + r5
        )
        elf = as_elf(board.memory.host, memory)
        path = cache_folder() / f"bao-{hashlib.sha256(elf).hexdigest()[:12]}" / firmware.elf.name
        write_atomically(path, elf)
        return replace(firmware, elf=path, host=self.signature)

    def backend(self, native: Backend) -> Backend:
        if isinstance(native, QemuBackend):
            on_virt = self.board == qemu_virt.NAME
            return QemuBackend(native.patience, partial(load_tasks, self), on_virt)
        return HostedBackend(self, native)


def _in_slot(guest: bytes) -> bytes:
    if len(guest) > HostMemory.SLOT:
        raise InputError(
            f"a guest's code and data take {len(guest) // KIB}KiB, and Bao loads "
            f"{HostMemory.SLOT // KIB}KiB; make a workload fill its large tables at set-up, or "
            "give a program fewer files or check_memory = false"
        )
    return guest.ljust(HostMemory.SLOT, b"\0")


def _r5_guest_in(firmware: Firmware) -> bytes:
    """The R5's image, which native mode carries. It is empty in a build without one."""
    program = read_program(firmware.elf.read_bytes())
    start, end = (
        program.symbols[name] - program.extent.start for name in ("r5_image", "r5_image_end")
    )
    return program.flat()[start:end]
