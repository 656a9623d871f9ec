"""The keys of an experiment file. Each feature adds a table. See docs/guides/experiments.md."""

import re
from dataclasses import dataclass
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from jostle.base.fields import TakesFile, TakesList
from jostle.base.schema import (
    Duration,
    Format,
    Frequency,
    Model,
    Name,
    Plain,
    Whole,
    one_of,
    printer_of,
    within,
)
from jostle.base.spelling import choose, fold
from jostle.base.toml import Table
from jostle.model.board import BaseBoard
from jostle.model.flow_file import FlowFile, read_flow_keys
from jostle.model.guests import BARE_METAL, GUESTS
from jostle.model.workload_declaration import RepeatCount
from jostle_analysis.results.terms import SOLO, TOGETHER, VICTIM
from jostle_analysis.studies.catalogue import board_study_names

VM = "vm"
ALL_STRESSORS = "all"
MAX_TIMEOUT = 3600 * 10**12
_MOST_VICTIMS = 16
SHAPE_KEYS = ("format", "title", "study", "scenarios", "sweep", "cases", "full", "virtual_board")
"""The keys that say which points there are, and so are the same for all of them."""


@dataclass(frozen=True)
class Requires:
    """Marks a key that has a meaning only on a board with this capability."""

    capability: str


def _check_case_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .,()/+-]{0,39}", name):
        raise ValueError(
            f"{name[:80]!r} cannot name a case; use up to 40 letters, digits and spaces"
        )
    return name


class WorkloadUse(Model):
    """How an experiment uses a workload. Every other key is one of its parameters."""

    model_config = ConfigDict(extra="allow")

    kind: str
    """A built-in workload, or the path of [your own](reference/workloads.md)."""
    guest: Annotated[str, one_of(*GUESTS)] = BARE_METAL
    """The [guest](guides/guests.md) that runs it."""

    @property
    def parameters(self) -> Table:
        return self.model_extra or {}


class VictimUse(WorkloadUse):
    core: Plain = 0
    """The core on which it runs."""


class NamedVictimUse(WorkloadUse):
    """One victim of a system. Features add keys, such as its colours."""

    core: Plain | None = None
    """The core on which it runs. Without it, the first that is free."""


class StressorUse(WorkloadUse):
    cores: Annotated[Any, TakesList()] = None
    """How many cores it runs on, or a list of which. Without it, it gets an equal share of the free
    cores, and a DMA stressor takes none."""


class VmUse(WorkloadUse):
    """What each VM of the flows runs."""

    kind: str = "exchanger"
    """The workload of each VM."""
    packets: Annotated[Whole, within(1, 10**6)] = 100
    """How many packets the flow with the longest period sends; the others send for as long. The
    default shrinks if 100 would outlast the timeout. If `timeout` is not given either, it grows
    until 2 packets fit."""


class FreeRtosSettings(Model):
    tick: Annotated[Frequency, within(10, 50_000, printer_of("frequency"))] = 1000
    """The tick rate of every FreeRTOS guest."""


class Experiment(Model):
    format: Format = 1
    """The version of the file's format."""
    title: Annotated[str, Field(max_length=200)] = ""
    """The report's title. Without it, the file's name."""
    study: Annotated[str, one_of(*board_study_names())] = "latency"
    """The [study](guides/experiments.md#studies) that draws conclusions from the results."""
    timeout: Annotated[Duration, within(10**7, MAX_TIMEOUT, printer_of("time"))] = 10**12
    """The time on the board that a point may take for its set-up, and again for its measurement. On
    [the RISC-V board](papers/sva.md) and on Linux boards the default is 60s. It grows if periodic
    victims need longer."""
    repeats: Annotated[RepeatCount | None, Requires("firmware")] = None
    """[How often a point runs](guides/experiments.md#repeats-and-intervals), each time with another
    seed. Without it, 4 for most victims."""
    rounds: Annotated[Whole, within(2, 1000), Requires("processes")] = 10
    """How many times the victim runs beside the stressors, and as many alone, on [a Linux
    board](guides/linux.md)."""
    victim: VictimUse | None = None
    """The workload that is timed. Its other keys are its workload's parameters, and
    [`period` and `deadline`](guides/systems.md#deadlines)."""
    victims: dict[Name, NamedVictimUse] = Field(default_factory=dict, max_length=_MOST_VICTIMS)
    """One of the victims of [a system](guides/systems.md), which all run at once. Its other keys
    are like those of `victim`."""
    stressors: dict[Name, StressorUse] = Field(default_factory=dict)
    """A workload that disturbs the victim. Its other keys are its workload's parameters."""
    scenarios: dict[Name, Annotated[list[str], Field(min_length=1)]] = Field(default_factory=dict)
    """The stressors that run together in the scenario of this name. Without any, each stressor runs
    on its own, but in a file with `victims` they all run at once."""
    flows: Annotated[FlowFile | None, Requires("vsock"), TakesFile(read_flow_keys)] = None
    """[Packets between VMs](guides/broker.md): the path of [a flow file](guides/flows.md), or its
    keys.
    `flows.flow.NAME.KEY` sets or sweeps one flow's."""
    vm: Annotated[VmUse | None, Requires("vsock")] = None
    """What each VM of the flows runs. Its other keys are its workload's parameters."""
    freertos: Annotated[FreeRtosSettings, Requires("freertos")] = FreeRtosSettings()
    virtual_board: Table = Field(default_factory=dict)
    """Board keys that the experiment changes. With any, it can run only on the virtual board."""
    sweep: Table = Field(default_factory=dict)
    """A key to vary, with a list of its values. Several keys give every combination."""
    cases: dict[Annotated[str, AfterValidator(_check_case_name)], Table] = Field(
        default_factory=dict
    )
    """Keys that change together in the case of this name, with their values."""
    full: Table = Field(default_factory=dict)
    """The keys that `--full` sets, with their values."""

    @classmethod
    def keys_without_meaning_on(cls, board: BaseBoard) -> set[str]:
        return {
            name
            for name, each in cls.model_fields.items()
            for mark in each.metadata
            if isinstance(mark, Requires) and mark.capability not in board.capabilities
        }

    @property
    def all_victims(self) -> dict[str, VictimUse | NamedVictimUse]:
        return {**({VICTIM: self.victim} if self.victim else {}), **self.victims}

    @property
    def named_scenarios(self) -> dict[str, list[str]]:
        """The scenarios that are not just one stressor by its own name."""
        if self.victims and len(self.stressors) > 1 and not self.scenarios:
            return {ALL_STRESSORS: list(self.stressors)}
        return self.scenarios

    def stressors_by_scenario(self) -> dict[str, list[str]]:
        """The stressors' names in each scenario, the solo control first."""
        named = self.named_scenarios or {name: [name] for name in self.stressors}
        unstressed = [SOLO, TOGETHER] if len(self.all_victims) > 1 else [SOLO]
        return {name: list[str]() for name in unstressed} | {
            scenario: list(dict.fromkeys(choose(name, self.stressors) for name in names))
            for scenario, names in named.items()
        }

    @model_validator(mode="after")
    def _victims_are_valid(self) -> Self:
        if not self.all_victims:
            raise ValueError("victim: is missing; add it, or [victims.NAME] tables")
        taken = {fold(name) for name in (VICTIM, SOLO, "flow", *self.stressors)}
        for name in self.victims:
            if fold(name) in taken:
                raise ValueError(f"victims.{name}: that name is taken; use another")
            taken.add(fold(name))
        names = [*self.stressors, *self.scenarios]
        if len(self.all_victims) > 1 and any(fold(name) == TOGETHER for name in names):
            raise ValueError(f"{TOGETHER} is the victims with no stressor; use another name")
        if self.victims and any(fold(name) == VICTIM for name in self.stressors):
            raise ValueError(f"stressors.{VICTIM}: that name is taken; use another")
        return self

    @model_validator(mode="after")
    def _scenarios_are_valid(self) -> Self:
        for first, second in combinations(self.stressors, 2):
            if fold(first) == fold(second):
                raise ValueError(
                    f"stressors.{first} and stressors.{second} are one name, since names match "
                    "in any letter case and with - or _ alike; rename one"
                )
        if any(fold(name) == SOLO for name in [*self.stressors, *self.scenarios]):
            raise ValueError(f"{SOLO} is the control that every experiment gets; use another name")
        if self.vm and not self.flows:
            raise ValueError("vm has no meaning without flows; add them, or remove it")
        if self.flows and any(fold(name) == VM for name in self.stressors):
            raise ValueError(f"stressors.{VM} has the name of the flows' VMs; use another")
        try:
            self.stressors_by_scenario()
        except ValueError as error:
            raise ValueError(f"scenarios: {error}") from None
        return self
