"""The one baseline of every slowdown in the evidence: the victim alone, with no mitigation."""

from dataclasses import dataclass, field

from jostle_analysis.report.evidence.observations import Observation

BASELINE = (
    "Every slowdown is the victim's mean latency divided by its baseline: its mean latency when it "
    "runs alone on the same board, with no mitigation. So a slowdown includes what the mitigation "
    "itself costs the victim."
)
NO_BASELINE = "no baseline"
"""Stands for a slowdown if no folder has its victim alone and unmitigated."""


@dataclass
class Baselines:
    _alone: dict[str, list[Observation]] = field(default_factory=dict)

    def add(self, solo: Observation) -> None:
        if not solo.mitigation and "latency" in solo.point.metrics:
            self._alone.setdefault(solo.victim_set_up, []).append(solo)

    def of(self, seen: Observation) -> float | None:
        """In nanoseconds. A point's own control serves if its mitigation cannot have changed it."""
        own = seen.mean / seen.slowdown
        if not seen.mitigation:
            return own
        known = self._alone.get(seen.victim_set_up, [])
        if nearest := [each for each in known if each.source == seen.source] or known:
            return nearest[0].mean
        return own if seen.limits_only_others else None

    def slowdown(self, seen: Observation) -> float | str:
        return seen.mean / baseline if (baseline := self.of(seen)) else NO_BASELINE
