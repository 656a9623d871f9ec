"""How the firmware reaches a board: by SD card, JTAG or TFTP."""

from dataclasses import dataclass, replace
from pathlib import Path

from jostle.base.progress import Say
from jostle.build.tools import require
from jostle.platforms.zynqmp.board import ZynqMpBoard
from jostle.platforms.zynqmp.tools import BOOTGEN, MKIMAGE
from jostle.platforms.zynqmp.vendor.scripts import why_missing
from jostle.workflows.flash import jtag, sd, tftp
from jostle.workflows.flash.boot_files import BootFiles
from jostle.workflows.flash.payload import Payload
from jostle.workflows.flash.steps import Step
from jostle_analysis.errors import InputError, JostleError


@dataclass(frozen=True)
class Route:
    """The fields are the command's options of the same names."""

    sd: Path | None = None
    jtag: bool = False
    server: str | None = None
    tftp: Path | None = None
    u_boot: bool = False

    def __post_init__(self) -> None:
        if sum(map(bool, (self.sd, self.jtag, self.tftp))) != 1:
            raise InputError("a flash takes one route; give --sd DIR, --jtag or --tftp DIR")
        if self.server is not None and not self.jtag:
            raise InputError("--hw-server is for a JTAG cable; use it with --jtag, or leave it out")
        if self.u_boot and not self.sd:
            raise InputError("--u-boot is for a card; use it with --sd, or leave it out")

    def on(self, board: ZynqMpBoard) -> "Route":
        """The route as this board takes it. One that boots from QSPI reads no card's BOOT.BIN."""
        return replace(self, u_boot=True) if self.sd and board.boot.from_qspi else self

    @property
    def is_through_u_boot(self) -> bool:
        return self.u_boot or self.tftp is not None

    def steps(self, payload: Payload, files: BootFiles, say: Say) -> list[Step]:
        if self.sd:
            make = sd.boot_script_steps if self.u_boot else sd.sd_steps
            return list(make(payload, files, self.sd))
        if self.tftp:
            return list(tftp.tftp_steps(payload, files, self.tftp))
        return list(jtag.jtag_steps(payload, files, self.server, say))

    def require_tools(self) -> None:
        if not self.jtag:
            require((MKIMAGE if self.is_through_u_boot else BOOTGEN,))
        elif absence := why_missing("xsdb"):
            raise JostleError(f"{absence}, or use --sd")

    def advice(self) -> str:
        if self.tftp:
            return f"In U-Boot: tftpboot ${{scriptaddr}} {tftp.SCRIPT} && source ${{scriptaddr}}"
        if self.sd and not self.sd.resolve().is_mount():
            files = f"{sd.SCRIPT} and jostle*" if self.u_boot else sd.IMAGE
            return f"{self.sd} is not the top of a mounted card, so copy {files} to one yourself."
        if self.sd:
            return "Unmount the card, put it in the board, and switch on as docs/start/boards says."
        return "xsdb has started the firmware."
