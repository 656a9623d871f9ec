"""Which metrics say that a system got worse, and in which direction."""

from enum import Enum, auto

from jostle_analysis.results.comparison import Comparison, Pair
from jostle_analysis.results.metrics import FAULTS, kind_of
from jostle_analysis.results.metrics.repeats import COUNTERS


class Direction(Enum):
    MORE = auto()
    """More is worse."""
    LESS = auto()
    """Less is worse."""
    FAULT = auto()
    """A count of things that should not happen."""
    EITHER = auto()
    """What a user's own victim reports, whose meaning Jostle cannot know."""
    NOT_JUDGED = auto()
    """The throughput of a stressor that was changed, or held back on purpose."""


_DIRECTIONS = (
    dict.fromkeys(FAULTS, Direction.FAULT)
    | dict.fromkeys(("latency", "latency_ticks", "cpu_time", "fifo_use"), Direction.MORE)
    | dict.fromkeys(("read_allocations", "write_allocations"), Direction.MORE)
    | dict.fromkeys(("throughput", "sustained_throughput"), Direction.LESS)
)
# What the runtime and the analysis add to any victim's metrics. These explain a change.
_DIAGNOSTIC = {
    *COUNTERS,
    *("latency_cycles", "latency_outside_refresh", "slowdown", "slowdown_low", "slowdown_high"),
    *("clock", "cpu_use", "active", "llc_bandwidth", "dram_bandwidth", "pages_by_colour"),
    *("memguard_budget", "memguard_worst_period", "budget_used", "worst_period"),
    *("stalled_periods", "stalled_time", "budget_borrowed"),
}
_MITIGATIONS = ("qos.", "colours.", "smmu.")


def judged_metrics(comparison: Comparison, pair: Pair) -> dict[str, Direction]:
    """The baseline's metrics that a gate judges, each with the direction in which it gets worse."""
    point = pair.before
    kinds = {name: kind_of(name) for name in point.metrics}
    directions = {name: _DIRECTIONS[kind] for name, kind in kinds.items() if kind in _DIRECTIONS}
    if str(comparison.baseline.setting(point, "victim.kind")).endswith(".c"):
        own = (name for name in kinds if "." not in name and name not in _DIAGNOSTIC)
        directions |= {name: Direction.EITHER for name in own if name not in directions}
    is_about_stressors = not directions
    for stressor in comparison.baseline.stressors_of(point):
        has_budget = f"{stressor}.0.memguard_budget" in point.metrics | pair.after.metrics
        own_keys = f"stressors.{stressor}.", *_MITIGATIONS, *["memguard."] * has_budget
        is_changed = any(key.startswith(own_keys) for key in comparison.settings)
        names = (f"{stressor}.{kind}" for kind in ("bandwidth", "rate"))
        if name := next((name for name in names if name in kinds), None):
            directions[name] = (
                Direction.NOT_JUDGED if is_changed and not is_about_stressors else Direction.LESS
            )
    return directions
