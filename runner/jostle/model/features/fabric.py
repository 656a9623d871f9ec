"""The [fabric] table: the clock of the DMA masters in an FPGA."""

import math
from typing import Any, Protocol, TypeGuard, cast

from jostle.base.keys import assign
from jostle.base.schema import Frequency, Model, printer_of, validate
from jostle.base.spelling import value_of
from jostle.base.toml import Table
from jostle.model.board import BaseBoard
from jostle.model.experiment import Experiment
from jostle.model.feature import Feature
from jostle.model.jobs import Scenario
from jostle.model.plan_layout import BEFORE_SET_UP, PointPlan
from jostle_analysis.errors import InputError

_CLOCK_TOLERANCE = 0.01
_ABOUT = "about "
_STEP = 10_000  # hertz, so that a rate is short to write


class _Board(Protocol):
    """What this feature reads of a board."""

    pcie_clocks: dict[str, int]
    """The clock of each master that has its own."""

    def nearest_fabric_clock(self, hertz: int, capped: bool) -> int:
        """The nearest rate that the board can make. `capped` keeps it within the design's limit."""

    max_fabric_clock: int


class FabricSettings(Model):
    clock: Frequency = 100_000_000
    """The rate of PL0, the clock of the fabric's DMA masters. One that the board cannot make is
    refused, but `"about 150MHz"` takes the nearest that it can."""


class Fabric(Feature[FabricSettings]):
    """The settings of [the FPGA](reference/dma-ip.md)."""

    key = "fabric"
    requires = "fabric"
    schema = FabricSettings

    def geometry(self, experiment: Experiment) -> dict[str, int]:
        return {"fabric_clock": self.settings(experiment).clock}

    def with_exact_clock(self, experiment: Table, board: BaseBoard, origin: str) -> Table:
        """The experiment's keys, with a rate that the board can make for an approximate one."""
        own = value_of(experiment, self.key)
        given = value_of(own, "clock") if isinstance(own, dict) else None
        if not is_approximate(given):
            return experiment
        exact = {"clock": given[len(_ABOUT) :]}
        hertz = validate(FabricSettings, exact, origin, self.key).clock
        if self.requires in board.capabilities:
            able = cast(_Board, board)
            nearest = able.nearest_fabric_clock(hertz, True)
            hertz = min(math.ceil(nearest / _STEP) * _STEP, able.max_fabric_clock)
        return assign(experiment, f"{self.key}.clock", printer_of("frequency")(hertz))

    def hertz(self, scenario: Scenario) -> int | None:
        """The fabric's clock, or None if no job uses the fabric."""
        kinds = {
            scenario.board.master_kinds.get(job.instance.master or "") for job in scenario.jobs
        }
        return self.settings(scenario.experiment).clock if kinds & {"fabric", "pcie"} else None

    def check(self, scenario: Scenario) -> None:
        board = cast(_Board, scenario.board)
        if (hertz := self.hertz(scenario)) is not None:
            _check_clock("fabric.clock", hertz, board, capped=True)
        for name, hertz in board.pcie_clocks.items():
            if any(job.instance.master == name for job in scenario.jobs):
                _check_clock(f"board.masters.{name}.clock", hertz, board, capped=False)

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        if hertz := self.hertz(scenario):
            plan.call(BEFORE_SET_UP, "JOSTLE_SET_FABRIC_CLOCK", hertz)


FABRIC = Fabric()


def is_approximate(value: Any) -> TypeGuard[str]:
    return isinstance(value, str) and value.lower().startswith(_ABOUT)


def _check_clock(key: str, wanted: int, board: _Board, capped: bool) -> None:
    nearest = board.nearest_fabric_clock(wanted, capped)
    too_fast = capped and wanted > board.max_fabric_clock
    if too_fast or abs(nearest - wanted) > _CLOCK_TOLERANCE * wanted:
        show = printer_of("frequency")
        raise InputError(
            f"{key}: the board cannot make {show(wanted)}; "
            f"the nearest valid value is {show(round(nearest, -4))}"
        )
