"""The settings that an experiment leaves open, and which of them the blame points at."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jostle.base.toml import Table
from jostle.model.feature import Culprit, Interference, Knob
from jostle.model.features import features_of
from jostle.model.point import Point
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle_analysis.results.blame.explanations import UNKNOWN
from jostle_analysis.results.blame.shares import Cause

_MOST_ALONE = 3
_NEARLY_AS_MUCH = 0.8
_WORTH_TRYING = 0.1  # of the added time


def open_knobs(
    base: BaseExperiment, points: Sequence[Point], victims_interfere: bool
) -> list[Knob]:
    """With `victims_interfere`, one victim of several may be held back for the others."""
    solo = base.solo
    stressors = [job.instance for point in points for job in point.jobs if job.is_stressor]
    victims_masters = {each.master for each in solo.victims}
    interference = Interference(
        solo,
        has_cpu_stressors=any(not each.master and not each.is_on_r5 for each in stressors),
        masters=sorted({each.master for each in stressors if each.master} - victims_masters),
        victims_interfere=victims_interfere and len(solo.victims) > 1,
    )
    return [knob for each in features_of(solo.board) for knob in each.knobs(interference)]


def knobs_against(
    knobs: Sequence[Knob], point: Point, shares: Mapping[Cause, float]
) -> list[list[Knob]]:
    """The sets of knobs to try, the most promising first: those that it takes to aim at all of the
    added time, and then each of the few that aim at most of it."""
    instances = {job.instance.name: job.instance for job in point.jobs}
    culprits = {
        cause: Culprit(
            instances[cause.culprit], None if cause.resource == UNKNOWN else cause.resource
        )
        for cause, share in shares.items()
        if cause.culprit in instances and share > 0
    }
    aims = {k.name: {c for c, culprit in culprits.items() if k.stops(culprit)} for k in knobs}

    def reach(knob: Knob, covered: frozenset[Cause] = frozenset()) -> float:
        return sum(shares[cause] for cause in sorted(aims[knob.name] - covered))

    ranked = sorted((k for k in knobs if reach(k) >= _WORTH_TRYING), key=reach, reverse=True)
    # Of those that aim at nearly as much, the narrowest holds the others back least.
    leaders = sum(reach(knob) >= _NEARLY_AS_MUCH * reach(ranked[0]) for knob in ranked)
    ranked[:leaders] = sorted(ranked[:leaders], key=lambda knob: len(aims[knob.name]))
    together: list[Knob] = []
    covered = frozenset[Cause]()
    for knob in ranked:
        if reach(knob, covered) >= _WORTH_TRYING:
            together.append(knob)
            covered |= aims[knob.name]
    alone = [[knob] for knob in ranked[:_MOST_ALONE]]
    return [together, *alone] if len(together) > 1 else alone


@dataclass(frozen=True)
class _Strictest:
    """A trial that takes a knob's strictest values, and the lowest where it names none."""

    values: Table

    def suggest_int(self, name: str, low: int, high: int, *, log: bool = False) -> int:
        return int(self.values.get(name, low))

    def suggest_categorical(self, name: str, choices: Sequence[str]) -> Any:
        return self.values.get(name, choices[0])


def strictest_keys(knobs: Sequence[Knob]) -> Table:
    settings = (knob.keys(_Strictest(knob.strictest or {})) for knob in knobs)
    return {key: value for keys in settings for key, value in keys.items()}
