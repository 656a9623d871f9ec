"""What the settings that `jostle explain` tried did for the victim, and cost the others."""

from dataclasses import dataclass
from pathlib import Path

from jostle_analysis.results.blame.explanations import Explanation, only_experiment, settings_folder
from jostle_analysis.results.effects import LEAST_REMOVED, share_left
from jostle_analysis.results.paths import MANIFEST
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.search.runs import point_of
from jostle_analysis.results.slack import misses_of
from jostle_analysis.results.systems import by_victim
from jostle_analysis.results.terms import Table

_NEARLY_AS_GOOD = 0.9


@dataclass(frozen=True)
class TriedSetting:
    keys: Table
    gain: float
    """The share of the added time that it removes, against the unmitigated solo run."""
    throughput_left: float | None
    misses: dict[str, int]
    """Of each victim that has any."""
    harmed: list[str]
    """The victims that miss more deadlines with it than without."""


def tried_settings(
    raw: Path, given: ExperimentResult, explanation: Explanation
) -> list[TriedSetting]:
    if not (settings_folder(raw) / MANIFEST).exists():
        return []
    result, before = (
        only_experiment(settings_folder(raw)),
        point_of(given, explanation.point.scenario),
    )
    view = by_victim(result)[explanation.victim]

    def tried(point: Point) -> TriedSetting:
        whole = result.points[point.number]
        misses = {name: count for name in result.victims if (count := misses_of(whole, name))}
        harmed = [name for name, count in misses.items() if count > misses_of(before, name)]
        gain = (explanation.mean - point.metrics["latency"].mean) / explanation.added
        return TriedSetting(whole.settings, gain, share_left(whole, before), misses, harmed)

    return [tried(each) for each in view.having("latency") if each.scenario == before.scenario]


def best_setting(tried: list[TriedSetting]) -> TriedSetting | None:
    """Of those that help nearly as much as any, the one that leaves the stressors most. One that
    makes a victim miss more deadlines is a last resort."""
    helpful = [each for each in tried if each.gain >= LEAST_REMOVED]
    if not (helpful := [each for each in helpful if not each.harmed] or helpful):
        return None
    enough = _NEARLY_AS_GOOD * min(max(each.gain for each in helpful), 1)
    return max(
        (each for each in helpful if each.gain >= enough),
        key=lambda each: (-sum(each.misses.values()), each.throughput_left or 0, -len(each.keys)),
    )
