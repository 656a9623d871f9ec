"""The [iommu] table: how a RISC-V IOMMU translates an accelerator's DMA. See docs/papers/sva.md."""

from typing import Annotated

from jostle.base.schema import Limit, Model, Size
from jostle.model.board_values import BLOCK, KIB, PAGE
from jostle.model.experiment import Experiment
from jostle.model.feature import Feature
from jostle.model.jobs import Scenario
from jostle.model.plan_layout import PointPlan, constant
from jostle_analysis.errors import InputError

_PAGE_FLAGS = {PAGE: None, 64 * KIB: "JOSTLE_MEDIUM_PAGES", BLOCK: "JOSTLE_LARGE_PAGES"}


def _check_page_size(size: int) -> int:
    if size not in _PAGE_FLAGS:
        raise ValueError("Sv39 has no such page; use 4KiB, 64KiB or 2MiB")
    return size


class IommuSettings(Model):
    enabled: bool = True
    """Whether the cluster's DMA is translated."""
    page_size: Annotated[Size, Limit(_check_page_size, "`4KiB`, `64KiB`, `2MiB`")] = PAGE
    """The page size of its mappings. 64KiB is Svnapot's."""


class Iommu(Feature[IommuSettings]):
    """The settings of [the RISC-V IOMMU](papers/sva.md)."""

    key = "iommu"
    requires = "riscv-iommu"
    schema = IommuSettings

    def geometry(self, experiment: Experiment) -> dict[str, int]:
        return {"large_victim_pages": self.settings(experiment).page_size != PAGE}

    def check(self, scenario: Scenario) -> None:
        for workload in (job.instance.workload for job in scenario.jobs):
            if workload.declaration.needs.smmu and not self.settings(scenario.experiment).enabled:
                raise InputError(f"iommu.enabled: {workload.name} needs the IOMMU; set it to true")

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        settings = self.settings(scenario.experiment)
        plan.flags |= constant("JOSTLE_TRANSLATE") * settings.enabled
        if flag := _PAGE_FLAGS[settings.page_size]:
            plan.flags |= constant(flag)


IOMMU = Iommu()
