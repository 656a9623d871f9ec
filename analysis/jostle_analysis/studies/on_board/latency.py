"""Which stressors slow the victim, by how much, and where in the sweep."""

import math

from jostle_analysis.base.wording import number
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.verdicts.doubts import FEWEST_SAMPLES, doubt_about
from jostle_analysis.results.wording import (
    NO_EFFECT,
    in_brackets,
    interval_in_words,
    scenario_in_words,
    victim_in_words,
)
from jostle_analysis.studies.conclusions import Conclusions
from jostle_analysis.studies.study import Study
from jostle_analysis.studies.victim_figures import latency_figures

_MOST_UNDETECTED_SLOWDOWN = 1.05  # the greatest slowdown that "does not slow" may leave open


def conclude(result: ExperimentResult) -> Conclusions:
    timed = result.having("latency")
    if not timed:
        return Conclusions(["The victim reports no latency; summary.csv has what it does report."])
    contended = result.contended()
    if not contended:
        return Conclusions([_without_stressors(result, timed)], {}, latency_figures(result))

    ranked = sorted(contended, key=lambda point: point.slowdown, reverse=True)
    answer = [
        _effect(result, [point for point in ranked if point.scenario == scenario])
        for scenario in dict.fromkeys(point.scenario for point in ranked)
    ]
    worst = ranked[0]
    findings = {
        "worst_slowdown": round(worst.slowdown, 4),
        "worst_scenario": worst.scenario,
        "worst_at": worst.axes,
    }
    if worst.slowdown_interval:
        findings["effect_shown"] = any(_is_slowed(result, point) for point in ranked)
    return Conclusions(answer, findings, latency_figures(result))


def _without_stressors(result: ExperimentResult, points: list[Point]) -> str:
    slowest = max(points, key=lambda point: point.metrics["latency"].mean)
    latency = slowest.metrics["latency"].statistics
    return (
        f"With no comparison to make: {victim_in_words(result, slowest)} takes "
        f"{number(latency.mean)} ns on average and {number(latency.max)} ns at most"
        f"{in_brackets(slowest.axes)}."
    )


def _effect(result: ExperimentResult, ranked: list[Point]) -> str:
    """One scenario's effect: first at the experiment's unswept settings, then at the extremes."""
    worst, mildest = ranked[0], ranked[-1]
    slowed = [point for point in ranked if _is_slowed(result, point)]
    lead = next((point for point in slowed if result.is_nominal(point)), (slowed or ranked)[0])
    stressors, victim = scenario_in_words(result, lead), victim_in_words(result, lead)
    if not slowed and (ratio := lead.paired_slowdown):
        verdict = "the victim is faster than alone" if ratio.differs_from_one else NO_EFFECT
        return f"{stressors} beside {victim}: {verdict}, at {_slowdown_in_words(lead)}."
    if not slowed:
        return _no_effect(result, ranked, stressors, victim)
    alone = result.control_of(lead).metrics["latency"].statistics
    beside = lead.metrics["latency"].statistics
    sentence = (
        f"{stressors} slows {victim} {_slowdown_in_words(lead)}: "
        f"the mean latency goes from {number(alone.mean)} to {number(beside.mean)} ns, "
        f"and the longest from {number(alone.max)} to {number(beside.max)} ns."
    )
    for word, point in ("greatest", worst), ("least", mildest):
        ratio = point.slowdown_interval
        if point is not lead and ratio and not ratio.differs_from_one:
            sentence += f" At its {word}, {NO_EFFECT}{in_brackets(point.axes)}."
        elif point is not lead:
            sentence += f" Its {word} effect is {_slowdown_in_words(point)}."
    return sentence


def _no_effect(result: ExperimentResult, points: list[Point], stressors: str, victim: str) -> str:
    """Says how large an effect may be, since one that was not shown may still be there."""
    worst = max(points, key=_upper_slowdown)
    alone, beside = (p.metrics["latency"].statistics for p in (result.control_of(worst), worst))
    longest = f"The longest latency goes from {number(alone.max)} to {number(beside.max)} ns."
    if doubt := _doubt(result, points):
        effect = f"{stressors} beside {victim} gives {_slowdown_in_words(worst)}"
        return f"{effect}, which shows little: {doubt}. {longest}"
    most = max(math.ceil(1000 * (_upper_slowdown(worst) - 1)), 1) / 1000
    return f"{stressors} does not slow {victim} by more than {most:.1%} on average. {longest}"


def _upper_slowdown(point: Point) -> float:
    return point.slowdown_interval.high if point.slowdown_interval else point.slowdown


def _doubt(result: ExperimentResult, points: list[Point]) -> str | None:
    if len(points) < sum(point.scenario == points[0].scenario for point in result.points):
        return "other points of it, or their controls, are void"
    if not all(point.slowdown_interval for point in points):
        return "one repeat has no interval; take more repeats"
    if min(len(point.metrics["latency"].samples) for point in points) < FEWEST_SAMPLES:
        return f"it has under {FEWEST_SAMPLES} samples; take more"
    if max(map(_upper_slowdown, points)) > _MOST_UNDETECTED_SLOWDOWN:
        return "the interval is wide; take more samples or repeats"
    return next(filter(None, (doubt_about([point]) for point in points)), None)


def _is_slowed(result: ExperimentResult, point: Point) -> bool:
    if ratio := point.slowdown_interval:
        return ratio.low > 1
    alone, beside = result.control_of(point).metrics["latency"], point.metrics["latency"]
    return beside.mean - alone.mean > alone.least_spread + beside.least_spread


def _slowdown_in_words(point: Point) -> str:
    return f"{point.slowdown:.2f} times{interval_in_words(point)}{in_brackets(point.axes)}"


STUDY = Study(
    "What each scenario does to the victim's latency", conclude, compares_across_sweep=False
)
