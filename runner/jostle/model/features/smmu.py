"""The [smmu] table: how an Arm SMMU translates DMA. See docs/guides/smmu-mitigations.md."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Protocol, cast

from pydantic import AfterValidator

from jostle.base.schema import Limit, Model, Plain, Size, one_of
from jostle.base.toml import Table
from jostle.model.board_values import BLOCK, PAGE, as_size
from jostle.model.experiment import Experiment
from jostle.model.feature import Culprit, Feature, Interference, Knob, Trial
from jostle.model.features.colours import COLOURS
from jostle.model.jobs import Scenario
from jostle.model.plan_layout import PointPlan, constant
from jostle_analysis.errors import InputError

_STOPS = {"page_size": ("tbu", "tcu"), "victim_page_size": ("tbu", "tcu"), "victim_sets": ("tcu",)}
_MOST_SETS = 2**15


def _check_page_size(size: int) -> int:
    if size not in (PAGE, BLOCK):
        raise ValueError("the SMMU's tables have no such page; use 4KiB or 2MiB")
    return size


def _check_sets(sets: int) -> int:
    if sets < 0 or sets.bit_count() > 1:
        raise ValueError(f"{sets} is not a power of two; use one such as 64, or 0 for none")
    return sets


_PageSize = Annotated[Size, Limit(_check_page_size, "`4KiB`, `2MiB`")]


class SmmuSettings(Model):
    enabled: bool = True
    """Whether DMA is translated."""
    prefetch: bool = True
    """Whether a miss also fetches the next page's entry."""
    contexts: Annotated[str, one_of("partition", "channel")] = "partition"
    """Whether each partition or each DMA channel gets a context bank of its own. The built-in
    boards have 11 to spare."""
    page_size: _PageSize = PAGE
    """The page size of DMA buffers. Coloured ones need small pages."""
    victim_page_size: _PageSize | None = None
    """The page size for the victim's core alone."""
    victim_sets: Annotated[Plain, AfterValidator(_check_sets)] = 0
    """How many of the macro-TLB's sets the victim's I/O addresses have to themselves: a power of
    two, or 0 for no colouring."""

    @property
    def has_only_small_pages(self) -> bool:
        return self.enabled and BLOCK not in (self.page_size, self.victim_page_size)

    def page_key(self, for_victim: bool) -> str:
        return "victim_page_size" if for_victim and self.victim_page_size else "page_size"

    def has_large_pages(self, for_victim: bool) -> bool:
        return self.enabled and getattr(self, self.page_key(for_victim)) == BLOCK


class _Board(Protocol):
    """What this feature reads of a board."""

    macro_tlb_sets: int


class Smmu(Feature[SmmuSettings]):
    """The settings of [the Arm SMMU](guides/smmu-mitigations.md)."""

    key = "smmu"
    requires = "smmu"
    schema = SmmuSettings

    def geometry(self, experiment: Experiment) -> dict[str, int]:
        settings = self.settings(experiment)
        return {
            "small_smmu_pages": settings.has_only_small_pages,
            "large_victim_pages": settings.has_large_pages(for_victim=True),
        }

    def isolates_victim(self, experiment: Experiment) -> bool:
        return self.settings(experiment).victim_sets != 0

    def check(self, scenario: Scenario) -> None:
        settings = self.settings(scenario.experiment)
        for workload in (job.instance.workload for job in scenario.jobs):
            if workload.declaration.needs.smmu and not settings.enabled:
                raise InputError(f"smmu.enabled: {workload.name} needs the SMMU; set it to true")
        if settings.victim_sets:
            _check_victim_sets(settings, scenario)
        for core in COLOURS.by_core(scenario):
            _check_coloured_buffers(settings, scenario, core)

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        settings, victims = self.settings(scenario.experiment), _victim_cores(scenario)
        plan.flags |= constant("JOSTLE_TRANSLATE") * settings.enabled
        plan.flags |= constant("JOSTLE_PREFETCH") * settings.prefetch
        plan.flags |= constant("JOSTLE_BANK_PER_CHANNEL") * (settings.contexts == "channel")
        # Pages go by partition, so whatever shares the victim's core has the victim's.
        for job in scenario.jobs:
            if settings.has_large_pages(for_victim=job.core in victims):
                plan.flags |= constant("JOSTLE_LARGE_PAGES") << job.core
        if settings.victim_sets and victims:
            sets = settings.victim_sets, cast(_Board, scenario.board).macro_tlb_sets
            own, every = (count.bit_length() - 1 for count in sets)
            plan.flags |= victims[0] << 16 | own << 20 | every << 24  # JOSTLE_IO_COLOURS

    def knobs(self, interference: Interference) -> Iterator[Knob]:
        solo = interference.solo
        settings, large = self.settings(solo.experiment), as_size(BLOCK)
        dma_victims = [each for each in solo.victims if each.master]
        if not settings.enabled or not (dma_victims or interference.masters):
            return
        values: Table = {"page_size": large, "prefetch": False}
        if dma_victims:
            sets = cast(_Board, solo.board).macro_tlb_sets
            values |= {"victim_page_size": large, "victim_sets": sets // 8}
        for name, value in values.items():
            if name not in settings.model_fields_set:
                stops = partial(_evicts_translations, _STOPS.get(name, ()))
                yield Knob(f"smmu.{name}", partial(_fixed, f"smmu.{name}", value), stops=stops)


SMMU = Smmu()


def _victim_cores(scenario: Scenario) -> list[int]:
    """The cores to which the keys for a victim apply. In a system they are those of its DMA."""
    is_lone = not scenario.experiment.victims
    return [j.core for j in scenario.jobs if j.is_victim and (is_lone or j.instance.master)]


def _evicts_translations(resources: tuple[str, ...], culprit: Culprit) -> bool:
    return bool(resources and culprit.instance.master) and culprit.may_be_at(*resources)


def _fixed(key: str, value: object, _: Trial) -> Table:
    return {key: value}


def _check_victim_sets(settings: SmmuSettings, scenario: Scenario) -> None:
    sets = cast(_Board, scenario.board).macro_tlb_sets
    if not settings.has_only_small_pages:
        problem = "it needs the SMMU on, and 4KiB pages; set it to 0"
    elif scenario.victim.needs.transfers:
        problem = "this victim unmaps its buffers, which coloured ones cannot be; set it to 0"
    elif len(cores := set(_victim_cores(scenario))) > 1:
        problem = "only one victim can have sets of its own, and several use DMA; set it to 0"
    elif any(j.is_stressor and j.instance.master and j.core in cores for j in scenario.jobs):
        problem = "a DMA stressor shares the victim's core, and so its sets; give one other cores"
    elif sets.bit_count() != 1 or sets > _MOST_SETS:
        problem = f"the macro-TLB has {sets} sets, not a power of two to {_MOST_SETS}; set it to 0"
    elif settings.victim_sets >= sets:
        problem = f"the macro-TLB has {sets} sets; the nearest valid value is {sets // 2}"
    else:
        return
    raise InputError(f"smmu.victim_sets: {problem}")


def _check_coloured_buffers(settings: SmmuSettings, scenario: Scenario, core: int) -> None:
    """Refuses coloured DMA buffers without small pages, which a master needs as they are
    scattered."""
    own, is_victim = scenario.jobs_on(core), core in _victim_cores(scenario)
    # The broker's DMA reaches a VM's buffers.
    for job in scenario.jobs[:1] if any(job.is_vm for job in own) else own:
        if job.instance.master and not settings.enabled:
            raise InputError(
                f"smmu.enabled: {job.instance.key} has coloured buffers, which only the SMMU can "
                "join up for a DMA master; set it to true"
            )
    for job in own:
        if job.instance.master and settings.has_large_pages(is_victim):
            raise InputError(
                f"smmu.{settings.page_key(is_victim)}: {job.instance.key} has coloured buffers, "
                "and a large page holds every colour; set it to 4KiB, or remove the colours"
            )
