"""Reads what the firmware writes on the UART. docs/internals/architecture.md lists the records.

Anything between records, such as a boot loader's banner, is passed over. A point during which
a record was lost or damaged is void, so that a bad line never becomes data.
"""

import base64
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from jostle_analysis.errors import InputError

MAX_LOG_BYTES = 512 * 2**20
RESET = "the board reset"
R5_LEVEL = 0
"""The level in a record of the ZynqMP's R5. An A53 gives its exception level there."""
_CLUSTER_LEVEL = 4
_RECORD = re.compile(rb"@J ((\d{1,10}) ((?:(?!@J )[ -~]){0,255})) \*([0-9a-f]{8})")

Samples = NDArray[np.uint32]


@dataclass(frozen=True)
class Record:
    number: int
    kind: str
    rest: str
    start: int
    end: int
    """`start` and `end` are its offsets in the log, in bytes."""


@dataclass(frozen=True)
class Identity:
    """What the firmware says of itself."""

    board: str
    signature: int
    build: str
    host: int = 0
    """The signature of the hypervisor and its layout; zero for native mode."""
    chip: int | None = None
    """A ZynqMP's IDCODE and VERSION registers; zero if it gave none, and None if not asked."""


@dataclass
class JobDump:
    """What one victim, or one core of a stressor, reported."""

    values: dict[str, int] = field(default_factory=dict)
    series: dict[str, Samples] = field(default_factory=dict)


@dataclass
class Turn:
    """One measurement of a round on a Linux board: of a victim alone, or of all jobs together."""

    round: int
    is_control: bool
    """Whether all other jobs were at rest."""
    jobs: dict[str, JobDump] = field(default_factory=dict)
    is_discarded: bool = False
    """Whether it was taken again, since a stressor stood still. Only its misses count."""


@dataclass(frozen=True)
class Crash:
    """The crash, overrun or hang of a Linux process that made a point void."""

    job: str
    is_in_check: bool
    """Whether it came in the untimed run of a program's checked build."""
    backtrace: list[int]


@dataclass
class PointDump:
    number: int
    seed: int
    timer_hertz: int
    jobs: dict[str, JobDump] = field(default_factory=dict)
    void: str | None = None
    """Why the point has no usable result."""
    intact: bool = False
    """Whether every record from its beginning to its end arrived."""
    tag: int = 0
    firmware: Identity | None = None
    start: int = 0
    end: int = 0
    """`start` and `end` are its offsets in the log, in bytes."""
    panic: "Panic | None" = None
    turns: list[Turn] = field(default_factory=list)
    """The turns of its rounds. If there are any, `jobs` has only what holds for all of them."""
    missing: dict[str, str] = field(default_factory=dict)
    """Each thing that the machine lacks, with the reason."""
    is_skipped: bool = False
    """Whether it is void because the machine cannot run it at all."""
    crash: Crash | None = None
    foreign_traffic: float = 0
    """The bytes a second that went to or from DRAM before it, while Jostle was idle."""

    @property
    def key(self) -> tuple[int, int, int]:
        """What identifies it. It is the same for every attempt at one point, and for no other
        point."""
        return self.number, self.seed, self.tag


@dataclass(frozen=True)
class Panic:
    core: int
    level: int
    pc: int
    cause: str
    callers: tuple[int, ...] = ()
    """Return addresses, the nearest first."""


@dataclass
class Log:
    firmware: Identity | None = None
    boots: int = 0
    runs: list[PointDump] = field(default_factory=list)
    """Every point that began, in order."""
    panics: list[Panic] = field(default_factory=list)

    @property
    def board(self) -> str | None:
        return self.firmware.board if self.firmware else None

    @cached_property
    def distinct(self) -> dict[tuple[int, int, int], PointDump]:
        """The points by their keys. Of several attempts at a point, the last intact one counts."""
        points = {run.key: run for run in self.runs}
        return points | {run.key: run for run in self.runs if run.intact}

    @cached_property
    def points(self) -> dict[int, PointDump]:
        """The points by their numbers, for the log of one experiment."""
        points = {run.number: run for run in self.runs}
        return points | {run.number: run for run in self.runs if run.intact}


def core_name(core: int, level: int) -> str:
    return {R5_LEVEL: "the R5", _CLUSTER_LEVEL: "the cluster"}.get(level, f"core {core}")


def log_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is not a file; name the terminal's log")
    if path.stat().st_size > MAX_LOG_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_LOG_BYTES >> 20} MiB; split it")
    data = path.read_bytes()
    if b"@\0J\0 \0" in data and b"@J " not in data:
        raise InputError(f"{path} is UTF-16; save it as UTF-8")
    return data


def read_log(path: Path | str) -> Log:
    return parse_log(log_bytes(Path(path)))


def parse_log(data: bytes) -> Log:
    log = Log()
    reader: _PointReader | None = None
    expected = 0
    callers: dict[str, tuple[int, ...]] = {}
    for record in read_records(data):
        kind = record.kind
        if reader is not None and (record.number != expected or kind in ("boot", "begin")):
            reader.abandon(RESET if kind == "boot" else "a record was lost or damaged")
            reader = None
        expected = record.number + 1
        try:
            if kind in ("boot", "ready", "firmware"):
                log.boots += kind == "boot"
                log.firmware = parse_identity(record.rest)
            elif kind == "callers":
                core, *addresses = record.rest.split()
                callers[core] = tuple(int(address, 16) for address in addresses)
            elif kind == "panic":
                core, level, pc, cause = record.rest.split(" ", 3)
                log.panics.append(
                    Panic(int(core), int(level), int(pc, 16), cause, callers.pop(core, ()))
                )
                if reader is not None:
                    reader.abandon(f"{core_name(int(core), int(level))} panicked: {cause}")
                    reader.point.panic = log.panics[-1]
                reader = None
            elif kind == "begin":
                reader = _PointReader(record, log.firmware)
                log.runs.append(reader.point)
            elif reader is not None and reader.take(record):
                reader = None
        except ValueError:
            if reader is not None:
                reader.abandon(f"the record '{kind} {record.rest[:60]}' is malformed")
            reader = None
    if reader is not None:
        reader.abandon("the log ends before the point does")
    return log


def read_records(data: bytes) -> Iterator[Record]:
    """The records whose checksum is right."""
    for match in _RECORD.finditer(data):
        checked, number, text, crc = match.groups()
        if zlib.crc32(checked) == int(crc, 16):
            kind, _, rest = text.decode().partition(" ")
            yield Record(int(number), kind, rest, *match.span())


def parse_identity(text: str) -> Identity:
    """Reads the text after the first word of a boot or ready record."""
    _, _, board, signature, build, *rest = text.split()
    host, chip = [*(int(word, 16) for word in rest), None, None][:2]
    if chip is not None and chip >> 63:  # an error, from a host that has no such call
        chip = None
    return Identity(board, int(signature, 16), build, host or 0, chip)


class _PointReader:
    def __init__(self, begin: Record, firmware: Identity | None) -> None:
        number, seed, hertz, tag, *_ = begin.rest.split()
        self.point = PointDump(int(number), int(seed, 16), int(hertz), tag=int(tag, 16))
        self.point.firmware = firmware
        self.point.start, self.point.end = begin.start, begin.end
        self._jobs = self.point.jobs
        self._pieces: dict[tuple[str, str], list[Samples]] = defaultdict(list)

    def abandon(self, reason: str) -> None:
        self.point.void = self.point.void or reason
        self.point.jobs.clear()
        self.point.turns.clear()

    def take(self, record: Record) -> bool:
        """Returns whether the record ended the point."""
        kind, rest = record.kind, record.rest
        self.point.end = record.end
        if kind == "value":
            _, job, name, value = rest.split()
            self._job(job).values[name] = int(value)
        elif kind == "series":
            _, job, name, _, _, text = rest.split()
            self._pieces[job, name].append(unpack_samples(text))
        elif kind in ("void", "skip"):
            self.point.void = self.point.void or rest.partition(" ")[2]
            self.point.is_skipped = kind == "skip"
        elif kind == "crash" and not self.point.void:
            _, job, build, *addresses = rest.split()
            self.point.crash = Crash(job, build == "checked", [int(a, 16) for a in addresses])
        elif kind == "foreign":
            _, size, ticks = map(int, rest.split())
            self.point.foreign_traffic = size * self.point.timer_hertz / max(ticks, 1)
        elif kind == "missing":
            _, what, why = rest.split(" ", 2)
            self.point.missing[what] = why
        elif kind == "round":
            _, number, side = rest.split()
            self.point.turns.append(Turn(int(number), side == "control", {}, side == "discarded"))
            self._turn_to(self.point.turns[-1].jobs)
        elif kind in ("overall", "end"):
            self._turn_to(self.point.jobs)
            self.point.intact = kind == "end"
        return kind == "end"

    def _turn_to(self, jobs: dict[str, JobDump]) -> None:
        for (job, name), pieces in self._pieces.items():
            self._job(job).series[name] = np.concatenate(pieces)
        self._pieces.clear()
        self._jobs = jobs

    def _job(self, label: str) -> JobDump:
        return self._jobs.setdefault(label, JobDump())


def unpack_samples(text: str) -> Samples:
    """The inverse of guests/runtime/pack.c: base64, varints, zigzag, differences."""
    samples = []
    sample = zigzag = shift = 0
    for byte in base64.b64decode(text, validate=True):
        zigzag |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            sample = (sample + (zigzag >> 1 ^ -(zigzag & 1))) % 2**32
            samples.append(sample)
            zigzag = shift = 0
    return np.array(samples, dtype=np.uint32)
