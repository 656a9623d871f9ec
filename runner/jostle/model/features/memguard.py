"""The [memguard] table: which cores get what budget, and whether it can be enforced."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Annotated, Any, ClassVar, NoReturn, Protocol, cast

from pydantic import Field

from jostle.base.schema import (
    CoreKey,
    Duration,
    Model,
    Parser,
    one_of,
    parser_of,
    printer_of,
    whole_number,
    within,
)
from jostle.base.toml import Table
from jostle.model.board_values import Block, Count
from jostle.model.feature import (
    Culprit,
    Feature,
    Interference,
    Knob,
    Trial,
    refuse_absent_cores,
    refuse_idle_cores,
)
from jostle.model.jobs import Job, Scenario
from jostle.model.plan_layout import AFTER_RUN, BEFORE_RUN, PointPlan, constant
from jostle_analysis.errors import InputError
from jostle_analysis.results.metrics.traffic import BUS_BEAT

DRAM, L2_ACCESS, CYCLES, _BUS = "dram", "l2-access", "cycles", "bus-access"
EVENTS = {
    DRAM: 0x19,  # no other event sees every read and write that leaves the cluster
    L2_ACCESS: 0x16,
    "l2-refill": 0x17,
    "l1d-refill": 0x03,
    "l2-write-back": 0x18,
    _BUS: 0x19,
    CYCLES: 0x11,
}

FIXED, RECLAIM, GROUP = "fixed", "reclaim", "group"
_SHARINGS = {
    FIXED: "JOSTLE_FIXED_BUDGET",
    RECLAIM: "JOSTLE_RECLAIMED_BUDGET",
    GROUP: "JOSTLE_GROUP_BUDGET",
}

_BUDGET = "budget"
_SECOND = 10**12
_MOST_EVENTS = 2**31 - 1
_LEAST_CYCLES_IN_SECONDS = 1e-6  # about what entering and leaving EL2 takes
_PERIODS_IN_A_TIMEOUT = 10
_WIDEST_SEARCH = 40  # the largest budget that a tuning tries, as a multiple of the least
_PERCENT = re.compile(r"\s*(\d{1,3}(?:\.\d{1,6})?)\s*%\s*")


def _refuse_zero(budget: str) -> NoReturn:
    raise ValueError(
        f"a budget of {budget.strip()} would never let the core run; write 0 with no unit for "
        "no limit, or give a budget above zero"
    )


def _budget(value: Any) -> int | str:
    """A budget in its one spelling: a count, a bandwidth or a percentage."""
    if isinstance(value, str) and (percent := _PERCENT.fullmatch(value)):
        if (share := Decimal(percent[1])) > 100:
            raise ValueError(f"{share}% is more than all cycles; the nearest valid value is 100%")
        return f"{share.normalize():f}%" if share else _refuse_zero(value)
    if isinstance(value, str) and not value.strip().isdecimal():
        rate = parser_of("bandwidth")(value)
        return printer_of("bandwidth")(rate) if rate else _refuse_zero(value)
    return whole_number(value)


Budget = Annotated[int | str, Parser(_budget, words="count, bandwidth or percentage")]
Event = Annotated[str, one_of(*EVENTS)]


class MemGuardLimits(Block):
    """A board file's [memguard]."""

    shortest_period: Annotated[Duration, within(10**6, 10**12, printer_of("time"))]
    """The shortest period that an experiment may ask for."""
    least_budget: Count
    """The least budget that an experiment may ask for, in events."""


class _Board(Protocol):
    """What MemGuard reads of a board."""

    memguard: MemGuardLimits
    geometry: dict[str, int]
    cpu_clock: int


class CoreSettings(Model):
    budget: Budget | None = None
    """This core's budget. Without it, `memguard.budget` applies."""
    period: Duration | None = None
    """This core's period. Without it, `memguard.period` applies."""
    event: Event | None = None
    """This core's event. Without it, `memguard.event` applies."""


class MemGuardSettings(Model):
    budget: Budget = 0
    """The most that a core may use: a bandwidth, a number of events in each period, or 0 for no
    limit. An event is a cache line, or 16 B for `bus-access`. For `cycles`, give a percentage."""
    period: Duration = 30 * 10**6
    """The time after which the budget is refilled: from the board's `memguard.shortest_period` to
    1s, and at most a tenth of `timeout`."""
    event: Event = DRAM
    """What the budget counts. `dram` counts all that the core reads from DRAM or writes to it, and
    `l2-access` what it asks of the LLC. The refills and write-backs are only a part of those."""
    sharing: Annotated[str, one_of(*_SHARINGS)] = FIXED
    """`fixed`: each stressor's core has `budget`, and what it leaves is lost. `reclaim`: each has
    `budget`, and may use what the others leave. `group`: they have one `budget` together. A core
    with a victim's budget, or with an entry in `cores`, never shares."""
    cores: dict[CoreKey, CoreSettings] = Field(default_factory=dict)
    """The settings of the core of this number, which may be the victim's. An entry that has no
    effect in any point is refused."""


@dataclass(frozen=True)
class Regulation:
    """One core's budget, as the host enforces it."""

    event: str
    budget: int
    """The counts of the PMU in a period."""
    period: int
    """The period in picoseconds."""
    unit: int = 1
    """What the PMU counts for one event of the experiment's."""
    sharing: str = FIXED


class MemGuard(Feature[MemGuardSettings]):
    """Memory bandwidth [budgets](guides/regulators.md) for every core that runs a stressor."""

    key = "memguard"
    requires = "memguard"
    schema = MemGuardSettings
    victim_keys: ClassVar = {
        _BUDGET: (Budget, "A budget for its core, as in `memguard.budget`. Without it, none.")
    }

    def by_core(self, scenario: Scenario) -> dict[int, Regulation]:
        """The budget of each core that has one."""
        settings, board = self.settings(scenario.experiment), cast(_Board, scenario.board)
        jobs = [job for job in scenario.jobs if not (job.instance.is_on_r5 or job.is_hosted)]
        own = self.of_victims(scenario.experiment, _BUDGET)
        budgets = {
            job.core: ("memguard.budget", settings.budget) for job in jobs if job.is_stressor
        }
        budgets |= {
            job.core: (f"{job.instance.key}.budget", own[job.label])
            for job in jobs
            if job.is_victim and job.label in own
        }
        sharers = [
            core
            for core, (key, _) in budgets.items()
            if key == "memguard.budget" and str(core) not in settings.cores
        ]
        found = {}
        for core in sorted({job.core for job in jobs}):
            parts = len(sharers) if core in sharers and settings.sharing == GROUP else 1
            usual = budgets.get(core, ("", 0))
            if regulation := _regulation_of(core, settings, usual, board, parts):
                # A lone core has nobody to share with, and is spared the interrupts.
                shares = core in sharers and len(sharers) > 1
                found[core] = replace(regulation, sharing=settings.sharing if shares else FIXED)
        return found

    def check(self, scenario: Scenario) -> None:
        settings = self.settings(scenario.experiment)
        refuse_absent_cores(self.key, settings.cores, scenario.board)
        own = self.of_victims(scenario.experiment, _BUDGET)
        for job in scenario.jobs:
            if job.is_victim and job.label in own:
                _check_own_budget(job, settings)
            if job.instance.is_on_r5 and not job.is_victim and settings.budget != 0:
                raise InputError(
                    f"memguard.budget: {job.instance.key} runs on the R5, which has no EL2 to hold "
                    "it; give the A53s budgets under memguard.cores, or give it another guest"
                )
        for core, regulation in self.by_core(scenario).items():
            if (least := regulation.period * _PERIODS_IN_A_TIMEOUT) > scenario.experiment.timeout:
                raise InputError(
                    f"timeout: core {core} could spend it stalled by MemGuard; "
                    f"set it to {printer_of('time')(least)} or more, or shorten the period"
                )

    def check_sweep(self, scenarios: Sequence[Scenario]) -> None:
        given, used = set(), set()
        for scenario in scenarios:
            settings = self.settings(scenario.experiment)
            of_victims = self.of_victims(scenario.experiment, _BUDGET)
            for core, own in settings.cores.items():
                given.add(core)
                for job in scenario.jobs_on(int(core)):
                    has_budget = settings.budget if job.is_stressor else job.label in of_victims
                    if not job.is_hosted and (own.budget is not None or has_budget):
                        used.add(core)
        refuse_idle_cores(self.key, given - used)
        each = [self.settings(scenario.experiment) for scenario in scenarios]
        sharing = [settings for settings in each if settings.sharing != FIXED]
        if sharing and not any(settings.budget for settings in sharing):
            raise InputError(
                "memguard.sharing has no effect, as only cores under memguard.budget share; "
                "set that, or remove the key"
            )

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        for core, regulation in self.by_core(scenario).items():
            event, period = EVENTS[regulation.event], regulation.period // 1000
            # JOSTLE_REGULATED
            regulated = core | event << 8 | constant(_SHARINGS[regulation.sharing]) << 32
            plan.call(BEFORE_RUN, "JOSTLE_REGULATE", regulated, regulation.budget, period)
            plan.call(AFTER_RUN, "JOSTLE_REGULATE", regulated, 0, period)
            # The guest reports against the budget, and allows for the stalls.
            plan.cores[core] |= {
                "budget": regulation.budget,
                "period_ns": period,
                "event": event,
                "unit": regulation.unit,
            }

    def knobs(self, interference: Interference) -> Iterator[Knob]:
        least = cast(_Board, interference.solo.board).memguard.least_budget
        event, budget, sharing = "memguard.event", "memguard.budget", "memguard.sharing"
        busy = {job.core for job in interference.solo.jobs if not job.instance.is_offloaded}
        rivals = max(interference.solo.board.cores - len(busy), 1)

        def keys(trial: Trial) -> Table:
            counted = trial.suggest_categorical(event, [DRAM, L2_ACCESS])
            each = trial.suggest_int(budget, least, least * _WIDEST_SEARCH, log=True)
            how = trial.suggest_categorical(sharing, list(_SHARINGS) if rivals > 1 else [FIXED])
            # The search's number is for one core, so that it means as much in each kind.
            chosen = {event: counted, budget: each * (rivals if how == GROUP else 1)}
            return chosen if how == FIXED else chosen | {sharing: how}

        if interference.has_cpu_stressors and not self.is_set(interference.solo.experiment):
            yield Knob(
                self.key, keys, {event: L2_ACCESS, budget: least, sharing: FIXED}, _is_cpu_stressor
            )

        def own_budget(key: str, trial: Trial) -> Table:
            return {
                key: trial.suggest_int(f"{key}.events", least, least * _WIDEST_SEARCH, log=True)
            }

        given = self.of_victims(interference.solo.experiment, _BUDGET)
        for victim in interference.solo.victims if interference.victims_interfere else ():
            is_open = victim.name in interference.solo.experiment.victims.keys() - given.keys()
            if is_open and not (victim.is_offloaded or victim.is_on_r5):
                key = f"{victim.key}.budget"
                yield Knob(key, partial(own_budget, key), stops=partial(_is_victim, victim.name))


MEMGUARD = MemGuard()


def _is_cpu_stressor(culprit: Culprit) -> bool:
    return culprit.is_on_a_core and culprit.instance.role == "stressor"


def _is_victim(name: str, culprit: Culprit) -> bool:
    return culprit.instance.name == name


def _check_own_budget(job: Job, settings: MemGuardSettings) -> None:
    key = f"{job.instance.key}.budget"
    if job.instance.is_offloaded:
        cure = f"limit it under qos.{job.instance.master}"
        raise InputError(f"{key}: a budget holds a core, and this victim is a DMA master; {cure}")
    if job.instance.is_on_r5:
        raise InputError(f"{key}: the R5 has no EL2 to hold it; remove the key")
    if settings.cores.get(str(job.core), CoreSettings()).budget is not None:
        raise InputError(f"{key} and memguard.cores.{job.core}.budget set the same; remove one")


def _regulation_of(
    core: int, settings: MemGuardSettings, usual: tuple[str, int | str], board: _Board, parts: int
) -> Regulation | None:
    """`usual` is the key and the budget that apply unless the core has its own. The core gets
    one of its `parts`."""
    own = settings.cores.get(str(core), CoreSettings())

    def chosen(name: str) -> tuple[str, Any]:
        if (value := getattr(own, name)) is not None:
            return f"memguard.cores.{core}.{name}", value
        return f"memguard.{name}", getattr(settings, name)

    budget_key, budget = usual if own.budget is None else chosen(_BUDGET)
    (period_key, period), event = chosen("period"), chosen("event")[1]
    if budget == 0:
        return None
    _check_period(period_key, period, board)
    count = _count(budget_key, budget, event, period, board)
    least = board.memguard.least_budget
    if event == CYCLES:
        least = round(board.cpu_clock * _LEAST_CYCLES_IN_SECONDS)
    unit = max(board.geometry["line"] // BUS_BEAT, 1) if event == DRAM else 1
    most = _MOST_EVENTS // unit
    least *= parts
    if not least <= count <= most:
        reason = (
            "the overflow interrupt would let too many more through"
            if count < least
            else "the counter is too narrow"
        )
        raise InputError(
            f"{budget_key}: {count} events in {printer_of('time')(period)}"
            f"{f' for {parts} cores' if parts > 1 else ''} cannot be enforced, as "
            f"{reason}; the nearest valid budget is {min(max(count, least), most)}, "
            "or change the period"
        )
    return Regulation(event, count * unit // parts, period, unit)


def _check_period(key: str, period: int, board: _Board) -> None:
    shortest = board.memguard.shortest_period
    if not shortest <= period <= _SECOND:
        show = printer_of("time")
        reason = "its interrupts would take the core over" if period < shortest else "it is over 1s"
        raise InputError(
            f"{key}: {show(period)} cannot be enforced, as {reason}; "
            f"the nearest valid value is {show(min(max(period, shortest), _SECOND))}"
        )


def _count(key: str, budget: int | str, event: str, period: int, board: _Board) -> int:
    if isinstance(budget, int):
        return budget
    if budget.endswith("%") != (event == CYCLES):
        right = "a percentage" if event == CYCLES else "a bandwidth"
        raise InputError(f"{key}: {budget} is no budget of {event}; give a count or {right}")
    if event == CYCLES:
        return round(Decimal(budget[:-1]) / 100 * board.cpu_clock * period / _SECOND)
    return (
        parser_of("bandwidth")(budget)
        * period
        // (_SECOND * (BUS_BEAT if event == _BUS else board.geometry["line"]))
    )
