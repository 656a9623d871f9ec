"""The tables of a gang file: its programs, its budget, the GPU and the case study."""

import re
import shlex
from typing import Annotated, NoReturn, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from jostle.base.schema import (
    Bandwidth,
    Duration,
    Model,
    Name,
    Plain,
    Whole,
    one_of,
    printer_of,
    within,
)
from jostle.base.toml import HexOrBinary
from jostle_analysis.readers.trajectories.error import ALIGNMENTS
from jostle_analysis.results.gangs.cases import GPU_LEVELS

MOST_PRIORITY = 24
_US, _SECOND = 10**6, 10**12
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""")


def _as_words(command: object) -> object:
    if isinstance(command, list):
        return [str(word) if type(word) in (int, HexOrBinary, float) else word for word in command]
    if not isinstance(command, str):
        return command
    if operator := re.search(r"[|&;<>`]+", _QUOTED.sub("", command)):
        raise ValueError(f'no shell is there to read {operator[0]}; write ["sh", "-c", "..."]')
    try:
        return shlex.split(command)
    except ValueError:
        raise ValueError("a quote is not closed; close it, or write a list of words") from None


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("has a NUL character; remove it")
    return text


def _refuse_count(cores: object) -> NoReturn:
    """Refuses a bare number, which in an experiment says how many cores."""
    raise ValueError(f"{cores!r:.40} is not a list; write the cores' numbers as in [0, 1]")


def _times(least: int, most: int) -> AfterValidator:
    return within(least, most, printer_of("time"))


Text = Annotated[str, AfterValidator(_without_nul)]
Command = Annotated[list[Text], BeforeValidator(_as_words), Field(min_length=1)]
Core = Annotated[Plain, within(0, 1023)]
Cores = Annotated[
    list[Core],
    BeforeValidator(lambda cores: cores if isinstance(cores, list) else _refuse_count(cores)),
    Field(min_length=1),
    AfterValidator(lambda cores: sorted(set(cores))),
]
Length = Annotated[Duration, _times(1000 * _US, 30 * 86400 * _SECOND)]


class Launch(Model):
    """The keys that real-time tasks and best-effort programs share."""

    cores: Cores
    """The cores on which it runs."""
    folder: Text = "{here}"
    """The folder in which it starts."""
    delay: Annotated[Duration, _times(0, 86400 * _SECOND)] = 0
    """How long after the start of the run it starts."""
    may_fail: bool = False
    """Whether the run goes on if it fails."""
    join: list[Text] = Field(default_factory=list)
    """The `cgroup.procs` or `tasks` of [a PALLOC or resctrl group](guides/gang.md#colours), to
    which its process ID is written."""


class Task(Launch):
    command: Command
    """The command, as a list of words or as a line that is split as a shell would. No shell runs
    it."""
    priority: Annotated[Whole, within(0, MOST_PRIORITY)]
    """The priority; `SCHED_FIFO` gets twice this number. Tasks of one priority in one partition are
    a *virtual gang*. At 0 a task has the normal policy: it yields to gangs, and stops nothing."""
    background: bool = False
    """Whether the run may end before this task does."""


class BestEffort(Launch):
    """A command, or one of Jostle's stressors, whose parameters are then the other keys."""

    model_config = ConfigDict(extra="allow")
    alternatives = "command", "kind"

    command: Command | None = None
    """The command, written as a task's is. Give this or `kind`."""
    kind: str | None = None
    """[A stressor](reference/workloads.md), whose parameters are then the other keys."""

    @model_validator(mode="after")
    def _is_one_or_the_other(self) -> Self:
        if (self.command is None) == (self.kind is None):
            raise ValueError("give either a command, or the kind of one of Jostle's stressors")
        if self.command and self.model_extra:
            keys = ", ".join(type(self).model_fields)
            raise ValueError(f"{next(iter(self.model_extra))[:80]} is not a key; use {keys}")
        return self


class Budget(Model):
    alternatives = "llc", "dram"

    llc: Annotated[Bandwidth, within(1, 10**12, printer_of("bandwidth"))] | None = None
    """The most that a core may read from and write to the last-level cache."""
    dram: Annotated[Bandwidth, within(1, 10**12, printer_of("bandwidth"))] | None = None
    """The most that a core may read from and write to DRAM."""
    refills_only: bool = False
    """Counts only the refills of the L1D or of the last level, as the paper does. Stores that
    allocate no line then go free."""
    cpu_time: Annotated[Duration, _times(50 * _US, _SECOND)] | None = None
    """The CPU time that a core gets in each period, where no counter can enforce the bandwidth."""
    period: Annotated[Duration, _times(100 * _US, _SECOND)] = 1000 * _US
    """The time after which the budget is refilled."""

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.llc and self.dram:
            raise ValueError("llc and dram are both given; keep llc, since it limits DRAM too")
        if self.cpu_time and self.cpu_time >= self.period:
            raise ValueError("cpu_time is not less than period, so it limits nothing; lower it")
        return self


class Gpu(Model):
    level: Annotated[Whole, within(0, GPU_LEVELS - 1)] | None = None
    """The level of a Tegra X1's GPU throttle. Without it, the throttle is left as it is. Run
    `jetson_clocks` first: Linux rewrites the throttle whenever the memory's clock changes, and a
    run that loses its level fails."""
    registers: Text | None = None
    """A file that stands in for the memory controller."""


class Study(Model):
    alternatives = "reference", "frames"

    sequences: Annotated[dict[Name, Text], Field(min_length=1, max_length=16)]
    """What `{sequence}` stands for; up to 16. The first runs every case, and the others those of
    Table V."""
    reference: Text = ""
    """The path of the ground truth."""
    trajectory: Text = "trajectory.txt"
    """The file that the SLAM writes."""
    frames: Annotated[Whole, within(10, 2000)] | None = None
    """The length of a scene to generate for the stand-ins. Give this or `reference`."""
    align: Annotated[str, one_of(*ALIGNMENTS)] = "se3"
    """How the trajectories are aligned, as for [`jostle ate`](guides/linux.md#trajectory-error)."""
    alone: Length = 90 * _SECOND
    """The length of a case with no SLAM."""

    @model_validator(mode="after")
    def _has_one_reference(self) -> Self:
        if bool(self.reference) == bool(self.frames):
            raise ValueError("give either a reference, or the frames of a scene to generate")
        return self
