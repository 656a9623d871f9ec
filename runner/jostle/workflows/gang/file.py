"""The gang file's top-level keys, and how it is read. docs/guides/gang.md is the guide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from jostle.base.keys import BOARD
from jostle.base.schema import (
    Format,
    Model,
    Name,
    validate,
)
from jostle.base.spelling import find_file, fold
from jostle.base.toml import Table, read_toml
from jostle.engine.overrides import ConfigFile
from jostle.model.board_file import RawBoard, board_beside
from jostle.model.experiment_file import built_in_gangs
from jostle.platforms.linux.board import LinuxBoard
from jostle.platforms.linux.machine_info import machine_info
from jostle.platforms.registry import check_board
from jostle.workflows.gang.tables import (
    BestEffort,
    Budget,
    Core,
    Cores,
    Gpu,
    Length,
    Study,
    Task,
    Text,
)
from jostle_analysis.errors import InputError
from jostle_analysis.results.gangs.cases import DNN, DOS, SLAM

MOST_PROGRAMS = 64


class GangFile(Model):
    format: Format = 1
    """The version of the file's format."""
    title: Annotated[str, Field(max_length=200)] = ""
    """The report's title. Without it, the file's name."""
    board: str = "linux"
    """[A Linux board](guides/linux.md) that describes this machine, for the counters and the
    stressors' sizes."""
    duration: Length | None = None
    """The longest that the run lasts. Without it, until each task that is not in the `background`
    ends."""
    enforce: bool = True
    """Whether the one-gang rule, the budget and the GPU's level are enforced."""
    supervisor_core: Core | None = None
    """The core on which the supervisor runs. Without it, the last one."""
    variables: dict[Name, Annotated[Text, BeforeValidator(str)]] = Field(default_factory=dict)
    """A value for `{NAME}` in a command, a path or a later variable. `{here}` is the file's folder,
    `{out}` the run's, and `{stand_ins}` has Jostle's own programs."""
    partitions: dict[Name, Cores] = Field(default_factory=dict)
    """The cores of the partition of this name. A task lies within one partition. Without any, all
    cores are one."""
    tasks: dict[Name, Task] = Field(default_factory=dict, max_length=MOST_PROGRAMS)
    """A real-time program; up to 64."""
    best_effort: dict[Name, BestEffort] = Field(default_factory=dict, max_length=MOST_PROGRAMS)
    """A program that runs once on each of its cores; up to 64."""
    budget: Budget = Budget()
    """The limit on each core's best-effort programs while a gang has work. Without it, there is no
    limit."""
    gpu: Gpu = Gpu()
    study: Study | None = None
    """[The AR-HUD case study](papers/ar-hud.md). It needs `tasks.slam`, `tasks.dnn` and
    `best_effort.dos`.
    Any other task, such as the player, goes with the SLAM."""
    full: Table = Field(default_factory=dict)
    """The keys that `--full` sets, with their values."""

    def partition_of(self, task: str) -> str:
        cores = set(self.tasks[task].cores)
        for name, members in (self.partitions or {"all": sorted(cores)}).items():
            if cores <= set(members):
                return name
        raise ValueError(
            f"tasks.{task}.cores: {sorted(cores)} are not all in one partition; "
            "change them, or [partitions]"
        )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not self.tasks:
            raise ValueError("there is no real-time task; add a table such as [tasks.control]")
        names = [fold(name) for name in (*self.tasks, *self.best_effort)]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two programs are named {twice}; rename one")
        cores = [core for members in self.partitions.values() for core in members]
        if shared := [core for core in cores if cores.count(core) > 1]:
            raise ValueError(f"partitions: core {shared[0]} is in two; leave it in one")
        for task in self.tasks:
            self.partition_of(task)
        for name, program in (self.tasks | self.best_effort).items():
            if self.duration and program.delay >= self.duration:
                raise ValueError(f"{name} would never start; make its delay less than duration")
        if self.study and not ({SLAM, DNN} <= self.tasks.keys() and [*self.best_effort] == [DOS]):
            raise ValueError(
                f"study: it needs tasks.{SLAM} and tasks.{DNN}, and best_effort.{DOS} alone; "
                "rename them"
            )
        return self


@dataclass(frozen=True)
class LoadedGangFile:
    """A checked gang file, with its path and the changes that were made to it."""

    file: GangFile
    path: Path
    board_keys: Table
    overrides: Sequence[str] = ()

    @cached_property
    def board(self) -> LinuxBoard:
        """The board, read late: only stressors' sizes and a budget's counters need it."""
        name = self.file.board
        file = RawBoard.read(board_beside(self.path, BOARD, name))
        board = check_board(file.changed(self.board_keys.items()))
        if (
            not isinstance(board, LinuxBoard)
            or board.ssh
            or not machine_info(None).fits(board.architecture, board.compatible)
        ):
            raise InputError(
                f"{self.path.name}: board {name} is not the Linux machine that jostle gang runs "
                "on; use --set board=linux"
            )
        return board


class _RawGangFile(ConfigFile):
    @property
    def schema(self) -> type[GangFile]:
        return GangFile


def read_gang_file(name: str, overrides: Sequence[str] = (), full: bool = False) -> LoadedGangFile:
    """Reads a built-in gang file by its name, or the user's own by its path."""
    path = find_file(name, built_in_gangs(), "gang file")
    raw = _RawGangFile(path, read_toml(path)).with_options(overrides, full)
    file = validate(GangFile, raw.table, path.name)
    return LoadedGangFile(file, path.absolute(), dict(raw.board_changes), overrides)
