"""An experiment's [qos] tables, and their register values. See docs/guides/qos.md."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Annotated, Protocol, Self, cast

from pydantic import AfterValidator, model_validator

from jostle.base.schema import Bandwidth, Model, Name, Whole, printer_of, within
from jostle.base.spelling import choose, spelt_as
from jostle.base.toml import Table
from jostle.model.board_values import GIB, IN_HEX, Clock, Width
from jostle.model.feature import Culprit, Feature, Interference, Knob, Trial
from jostle.model.jobs import Scenario
from jostle.model.plan_layout import BEFORE_SET_UP, PointPlan
from jostle_analysis.errors import InputError

# The average and the peak count in these parts of one transaction a cycle.
_LEVELS, _PEAKS = 4096, 256
# A limit is rounded down, so that it holds, but not by more than this.
_MOST_LOST = Fraction(1, 10)
_SEARCHED_LEVELS = 2, 1024  # above that, no master is held back
_STRICTEST_LEVEL = 16  # below that, a master may make no progress in a short run


def _above_zero(bandwidth: int) -> int:
    if bandwidth == 0:
        raise ValueError(
            "a regulator cannot stop a master, and would take zero for no limit; for no limit "
            "leave the key out or write level = 0, and for the lowest rate write level = 1"
        )
    return bandwidth


_Rate = Annotated[Bandwidth, AfterValidator(_above_zero)]


class Regulator(Model):
    """A master's QoS-400 regulator, in a board file."""

    base: Annotated[Whole, within(0, 4 * GIB - 0x100, hex, 0x100), IN_HEX]
    """The address of its QoS-400 registers."""
    clock: Clock
    """The clock in which its rates count."""
    burst: Width
    """The master's longest burst, by which a bandwidth becomes a rate of transactions."""


class _Board(Protocol):
    """What QoS reads of a board."""

    qos_regulators: dict[str, Regulator]


class QosSettings(Model):
    alternatives = "rate", "level"

    rate: _Rate | None = None
    """The limit on the average rate, as a bandwidth. Give this or `level`."""
    level: Annotated[Whole, within(0, _LEVELS - 1)] | None = None
    """The limit on the average rate, in 4096ths of a transaction a cycle; 0 for no limit."""
    burstiness: Annotated[Whole, within(1, 0xFFFF)] = 1
    """How many transactions the master can save up in a pause. With 1, lost time is never made
    up."""
    peak: _Rate | None = None
    """The highest bandwidth within such a burst, in steps of a 256th of a transaction a cycle."""

    @model_validator(mode="after")
    def _has_one_average(self) -> Self:
        if self.rate is not None and self.level is not None:
            raise ValueError("rate and level set the same limit; remove one")
        return self


@dataclass(frozen=True)
class QosLimit:
    """What one regulator's registers get. A level or a peak of zero sets no limit."""

    master: str
    level: int
    burstiness: int
    peak: int


class Qos(Feature[dict[str, QosSettings]]):
    """[A limit](guides/qos.md) on the DMA master of this name."""

    key = "qos"
    requires = "qos"
    schema = dict[Name, QosSettings]

    def limits(self, scenario: Scenario) -> list[QosLimit]:
        """The limit of each master that has one."""
        by_master: dict[str, QosLimit] = {}
        for name, settings in self.settings(scenario.experiment).items():
            regulators = cast(_Board, scenario.board).qos_regulators
            try:
                master = choose(name, regulators)
            except ValueError as error:
                raise InputError(f"qos.{name}: {error}") from None
            if master in by_master:
                raise InputError(f"qos.{master} is given twice, in two spellings; remove one")
            by_master[master] = _limit(master, settings, regulators[master])
        return [each for each in by_master.values() if each.level or each.peak]

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        masters = list(scenario.board.master_kinds)
        for each in self.limits(scenario):
            index, rates = masters.index(each.master), each.level | each.peak << 32
            plan.call(BEFORE_SET_UP, "JOSTLE_QOS", index, rates, each.burstiness)

    def check(self, scenario: Scenario) -> None:
        self.limits(scenario)

    def knobs(self, interference: Interference) -> Iterator[Knob]:
        for master in interference.masters:
            if spelt_as(master, self.settings(interference.solo.experiment)) is None:
                key = f"qos.{master}.level"
                keys, stops = partial(_some_level, key), partial(_uses, master)
                yield Knob(f"qos.{master}", keys, {key: _STRICTEST_LEVEL}, stops)


QOS = Qos()


def _uses(master: str, culprit: Culprit) -> bool:
    return culprit.instance.master == master


def _some_level(key: str, trial: Trial) -> Table:
    return {key: trial.suggest_int(key, *_SEARCHED_LEVELS, log=True)}


def _limit(master: str, settings: QosSettings, regulator: Regulator) -> QosLimit:
    key = f"qos.{master}"
    level = settings.level or _steps(settings.rate, _LEVELS, regulator, f"{key}.rate")
    peak = _steps(settings.peak, _PEAKS, regulator, f"{key}.peak")
    if 0 < peak < (least := math.ceil(level * _PEAKS / _LEVELS)):
        raise InputError(
            f"{key}.peak: it is below the average rate; "
            f"the nearest valid value is {_shown(least * _step(_PEAKS, regulator))}"
        )
    return QosLimit(master, level, settings.burstiness, peak)


def _step(parts: int, regulator: Regulator) -> Fraction:
    return Fraction(regulator.burst * regulator.clock, parts)


def _steps(bandwidth: int | None, parts: int, regulator: Regulator, key: str) -> int:
    if bandwidth is None:
        return 0
    step = _step(parts, regulator)
    wanted = bandwidth / step
    if wanted < parts and math.floor(wanted) >= wanted * (1 - _MOST_LOST):
        return math.floor(wanted)
    nearest = min(max(round(wanted), 1), parts - 1)
    raise InputError(
        f"{key}: the regulator cannot make {printer_of('bandwidth')(bandwidth)}, as it has "
        f"{parts - 1} steps of {_shown(step)}; the nearest valid value is {_shown(nearest * step)}"
    )


def _shown(bandwidth: Fraction) -> str:
    """The bandwidth in words, rounded up so that it gives the same step when it is typed in."""
    return printer_of("bandwidth")(math.ceil(bandwidth / 1000) * 1000)
