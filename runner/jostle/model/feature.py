"""What a feature is: an optional table of an experiment, with its checks and its part of the plan.

Each file of `features/` defines one, and is found by itself.
docs/internals/new-mitigation.md is the guide.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, TypeVar, cast

from jostle.base.toml import Table
from jostle.model.board import BaseBoard
from jostle.model.experiment import Experiment
from jostle.model.jobs import Instance, Scenario
from jostle.model.plan_layout import PointPlan
from jostle_analysis.errors import InputError

_Settings = TypeVar("_Settings")


class Trial(Protocol):
    """A trial of `jostle tune`, from which a knob gets its values."""

    def suggest_int(self, name: str, low: int, high: int, *, log: bool = False) -> int: ...

    def suggest_categorical(self, name: str, choices: Sequence[str]) -> Any: ...


@dataclass(frozen=True)
class Culprit:
    """A stressor or a victim that takes some of a victim's time."""

    instance: Instance
    resource: str | None
    """Where, as `jostle explain` names it. None if that is not known."""

    @property
    def is_on_a_core(self) -> bool:
        """Whether its traffic comes from an application core."""
        return not (self.instance.master or self.instance.is_on_r5)

    def may_be_at(self, *resources: str) -> bool:
        return self.resource is None or self.resource in resources


@dataclass(frozen=True)
class Knob:
    """A setting that `jostle tune` may switch on."""

    name: str
    """The dotted key, or the table, that it sets."""
    keys: Callable[[Trial], Table]
    """Gives the experiment's keys for one trial."""
    strictest: Table | None = None
    """The trial's values that protect the victim most. A search starts from them. A knob without
    them starts switched off, and is left out wherever it does not go with the others."""
    stops: Callable[[Culprit], bool] = lambda _: False
    """Whether it acts on this culprit. If so, `jostle explain` and `jostle tune` try it first."""


@dataclass(frozen=True)
class Interference:
    """What disturbs a victim, over all of an experiment's scenarios."""

    solo: Scenario
    """The victims, with no stressor."""
    has_cpu_stressors: bool
    masters: list[str]
    """The DMA masters that stressors use, and no victim does."""
    victims_interfere: bool = False
    """Whether the victims of a system disturb each other too much."""


class Feature(Generic[_Settings]):
    """The base of all features. A subclass's docstring describes its table in the reference, and
    its errors name the key."""

    key: ClassVar[str]
    """The table's name, which is also the name of the file."""
    requires: ClassVar[str]
    """The capability that a board must have for the table to mean anything."""
    schema: ClassVar[Any]
    """The table's type. Called with no argument, it gives the defaults."""
    victim_keys: ClassVar[dict[str, tuple[Any, str]]] = {}
    """The keys that it adds to each `[victims.NAME]` table, with their types and meanings."""

    def settings(self, experiment: Experiment) -> _Settings:
        return cast(_Settings, getattr(experiment, self.key))

    def of_victims(self, experiment: Experiment, key: str) -> dict[str, Any]:
        """The value of one of its `victim_keys`, for each victim that gives one."""
        values = {name: getattr(use, key) for name, use in experiment.victims.items()}
        return {name: value for name, value in values.items() if value is not None}

    def is_set(self, experiment: Experiment) -> bool:
        """Whether the experiment has the table at all."""
        return self.key in experiment.model_fields_set

    def geometry(self, experiment: Experiment) -> dict[str, int]:
        """Further names with which a workload's declaration may compute."""
        return {}

    def isolates_victim(self, experiment: Experiment) -> bool:
        """Whether no stressor may share the victim's core, even while the victim is offloaded."""
        return False

    def check(self, scenario: Scenario) -> None:
        """Refuses settings that cannot be enforced in this scenario."""

    def check_sweep(self, scenarios: Sequence[Scenario]) -> None:
        """Refuses settings that are wrong only if they are wrong in every point."""

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        """Adds the hypercalls that make its settings, and whatever else the guests must know."""

    def knobs(self, interference: Interference) -> Iterable[Knob]:
        """What `jostle tune` may set. It leaves alone what the experiment sets itself."""
        return ()


def refuse_absent_cores(key: str, cores: Iterable[str], board: BaseBoard) -> None:
    """Refuses an entry of a table's `cores` for a core that the board lacks."""
    if absent := [core for core in cores if int(core) not in range(board.cores)]:
        raise InputError(
            f"{key}.cores.{absent[0]}: the board has no such core; use 0 to {board.cores - 1}"
        )


def refuse_idle_cores(key: str, idle: Collection[str]) -> None:
    """Refuses a core's own settings if they matter in no point, as they would seem applied."""
    if idle:
        raise InputError(
            f"{key}.cores.{min(idle)} has no effect, as that core runs nothing or has no budget in "
            "any point; give it one, or remove the key"
        )
