"""The user's build of Jailhouse: what it can do, and how guests are loaded under it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

from jostle.backends import Backend
from jostle.backends.hardware import HardwareBackend
from jostle.backends.hypervisor import Hypervisor
from jostle.backends.pooled import PooledBackend
from jostle.base.console import Console
from jostle.build.elf import read_program
from jostle.build.firmware import Firmware
from jostle.model.board import BaseBoard
from jostle.model.guests import FREERTOS_R5
from jostle.model.point import Point, Sweep
from jostle.platforms.zynqmp import qemu_virt
from jostle.platforms.zynqmp.board import ZynqMpBoard
from jostle.platforms.zynqmp.hypervisors.hosted import HostedBackend, load_tasks
from jostle.platforms.zynqmp.hypervisors.jailhouse import configs
from jostle.platforms.zynqmp.hypervisors.jailhouse.root import Checkout, pack_root
from jostle.platforms.zynqmp.hypervisors.jailhouse.shell import RootCellConsole
from jostle.platforms.zynqmp.hypervisors.layout import point_layout
from jostle.platforms.zynqmp.qemu import QemuBackend
from jostle_analysis.errors import InputError

_SIGNATURE = b"JAILHOUS"


@dataclass
class Jailhouse(Hypervisor):
    name = "jailhouse"
    title = "Jailhouse"
    last_core_owner = "the Linux of Jailhouse's root cell"
    guest_launcher = "the root cell's Linux"
    emulated_boards: ClassVar = {qemu_virt.NAME: qemu_virt.as_virt}

    image: Path
    mark: str
    machine: str
    """The machine that it was built for: zynqmp or virt."""

    @classmethod
    def open(cls, image: Path) -> Self:
        content = image.read_bytes()
        if not content.startswith(_SIGNATURE):
            raise InputError(
                f"{image} is not Jailhouse; give a checkout's hypervisor/jailhouse.bin"
            )
        if (mark := re.search(configs.MARK, content)) is None:
            raise InputError(
                f"{image} lacks Jostle's patch; run jostle patch {cls.name}, and build again"
            )
        return cls(image, mark[0].decode(), mark[1].decode())

    @classmethod
    def checkout_files(cls, board: BaseBoard) -> dict[str, str]:
        return configs.checkout_files(ZynqMpBoard.of(board))

    @classmethod
    def check_point(cls, point: Point) -> None:
        point_layout(point)

    def check(self, board: BaseBoard) -> None:
        if self.mark != configs.mark_of(ZynqMpBoard.of(board)):
            raise InputError(
                f"{self.image} was made for another layout or release than this {board.name}'s; "
                f"run jostle patch {self.name} with this command's --board and --set, "
                "and build again"
            )

    def load(self, firmware: Firmware, board: BaseBoard) -> Firmware:
        board = ZynqMpBoard.of(board)
        self.check(board)
        guest = read_program(firmware.guest_elf.read_bytes()).flat()

        def start(line: Console, patience: float) -> Console:
            console = RootCellConsole(line, self.mark, configs.cell_names(board), guest, patience)
            if not board.is_zynqmp:
                console.await_boot()
            console.start_guests()
            return console

        root = pack_root(Checkout(self.image), board)
        return replace(firmware, elf=root, host=configs.signature_of(board), start=start)

    def far_segments(self, board: BaseBoard) -> list[int]:
        return [configs.root_memory(ZynqMpBoard.of(board)).base]

    def backend(self, native: Backend) -> Backend:
        if isinstance(native, QemuBackend):
            return QemuBackend(native.patience, partial(load_tasks, self), self.machine == "virt")
        if isinstance(native, HardwareBackend | PooledBackend):
            return _OnBoard(self, native)
        raise InputError(
            "Jailhouse needs a Linux that the runner can drive, which the virtual board and a log "
            "lack; use --on qemu, or --on hardware with --port or --lab"
        )


class _OnBoard(HostedBackend):
    def check(self, sweeps: Sequence[Sweep]) -> None:
        for sweep in sweeps:
            if any(job.instance.guest == FREERTOS_R5 for p in sweep.points for job in p.jobs):
                raise InputError(
                    f"{sweep.name} has a guest on the R5, which Jailhouse does not start; "
                    "choose another guest, or leave out --hypervisor"
                )
        super().check(sweeps)
