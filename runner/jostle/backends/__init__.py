"""The back ends, which run points and return raw files. They know nothing of statistics."""

import hashlib
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Protocol

from jostle.backends.accounting import Detail
from jostle.base.keys import BOARD
from jostle.build.firmware import Firmware
from jostle.model.point import Point, Sweep
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.readers.records import Identity
from jostle_analysis.results.paths import BOARD_NAME

VIRTUAL = "virtual"
CANNOT_WRITE = "cannot write "
"""The start of the virtual board's failure message if it met a full disk."""


@dataclass(frozen=True)
class Task:
    """A point to run, with its firmware."""

    experiment: str
    point: Point
    firmware: Firmware
    finished: Sequence[tuple[Point, str | None]] = ()
    """The finished points that it is compared with, each with the name of the board that ran it."""
    accounting: Detail | None = None
    """How much a virtual board is to tell of the victims' waits. Other back ends tell nothing."""


Load = Callable[[Sequence[Task]], Sequence[Task]]
"""Puts a hypervisor into the tasks' firmware."""


@dataclass(frozen=True)
class Outcome:
    """What running a task gave."""

    task: Task
    log: bytes
    attachments: dict[str, bytes]
    """Captures and waveforms, by the suffix of their file names."""
    failure: str | None = None
    """Why the point did not finish, if that ends the run. A void point did finish."""
    lost: str | None = None
    """Why the point did not finish, if the run can go on without it."""
    is_crash: bool = False
    """Whether the failure is the guest's own, so that another point may still run."""

    def with_board_name(self, board: str) -> "Outcome":
        name = f"{board}\n".encode(errors="backslashreplace")
        return replace(self, attachments=self.attachments | {BOARD_NAME: name})

    def raise_if_disk_full(self) -> None:
        """Raises OSError if the failure was a full disk, which is no fault of the board or the
        point."""
        if self.failure and self.failure.startswith(CANNOT_WRITE):
            raise OSError(self.failure)


class Backend(Protocol):
    """Runs points on one kind of target. Its methods are called in this order."""

    name: str

    @property
    def label(self) -> str:
        """What kind of numbers it gives, such as simulated or measured. A board's are unverified
        until `connect` has asked it."""

    def check(self, sweeps: Sequence[Sweep]) -> None:
        """Refuses what it cannot run, before anything is built."""

    def prepare(self) -> dict[str, str]:
        """Builds or checks what it needs, and returns the versions of the tools involved."""

    def connect(self, tasks: Sequence[Task]) -> AbstractContextManager[dict[str, str]]:
        """Holds the board while the tasks run. Gives the hashes of the images that run them."""

    def run(self, tasks: Sequence[Task]) -> Generator[Outcome, None, None]:
        """Yields each task's outcome, in any order. Closing the generator abandons the tasks that
        are under way."""


def image_hashes(tasks: Sequence[Task]) -> dict[str, str]:
    """The hash of each ELF file, for a back end that boots the very files that were built."""
    hashes = {}
    for index, image in enumerate(dict.fromkeys(task.firmware.elf for task in tasks)):
        name = f"{image.name} ({index + 1})" if index else image.name
        hashes[name] = hashlib.sha256(image.read_bytes()).hexdigest()
    return hashes


def refuse_other_host(identity: Identity, firmware: Firmware) -> None:
    if identity.host != firmware.host:
        host = "a hypervisor" if identity.host else "native mode"
        found = "another hypervisor or layout" if identity.host and firmware.host else host
        raise JostleError(
            f"the guests on the {identity.board} ran under {found}; "
            "give jostle flash and this command the same --hypervisor and --hypervisor-image"
        )


def refuse_changing_board(sweeps: Sequence[Sweep], target: str) -> None:
    for sweep in sweeps:
        first = sweep.points[0]
        if first.experiment.virtual_board:
            raise InputError(
                f"{sweep.name} has a [virtual_board] table, and {target} cannot change; "
                "remove the table from a copy, or use --on virtual"
            )
        if first.board.name != (other := sweeps[0].points[0].board.name):
            raise InputError(
                f"{sweep.name} is for the {first.board.name} and {sweeps[0].name} for the {other}, "
                f"and {target} cannot change; name one with --board"
            )
        for point in sweep.points:
            if point.board != first.board:
                key = next(k for k in point.settings | first.settings if k.startswith(f"{BOARD}."))
                raise InputError(
                    f"{sweep.name} varies {key}, and {target} cannot change; "
                    "give it one value with --set, or use --on virtual"
                )
