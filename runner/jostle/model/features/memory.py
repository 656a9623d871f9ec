"""The [memory] table: a delay in front of DRAM, and an LLC switch. See docs/papers/sva.md."""

from typing import Annotated

from jostle.base.schema import Model, Whole, within
from jostle.model.feature import Feature
from jostle.model.jobs import Scenario
from jostle.model.plan_layout import AFTER_RUN, BEFORE_RUN, PointPlan, constant


class MemorySettings(Model):
    delay: Annotated[Whole, within(0, 2**16 - 1)] = 0
    """The host's cycles that the delayer adds to each answer of the DRAM."""
    llc: bool = True
    """Whether the last-level cache is on."""


class Memory(Feature[MemorySettings]):
    """The settings of [the RISC-V board's memory](papers/sva.md)."""

    key = "memory"
    requires = "dram-delayer"
    schema = MemorySettings

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        settings = self.settings(scenario.experiment)
        if settings.delay:
            plan.call(BEFORE_RUN, "JOSTLE_DELAY", settings.delay)
            plan.call(AFTER_RUN, "JOSTLE_DELAY", 0)
        plan.flags |= constant("JOSTLE_NO_LLC") * (not settings.llc)


MEMORY = Memory()
