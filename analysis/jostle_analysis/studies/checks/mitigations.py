"""Whether MemGuard and colouring did what they were set to, in any study that uses them."""

from functools import partial
from typing import Any

import numpy as np

from jostle_analysis.base.statistics import Floats
from jostle_analysis.base.wording import number
from jostle_analysis.plotting.page_map import Layout, draw_page_maps
from jostle_analysis.results.metrics import VICTIM, Metric, kind_of
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import SOLO
from jostle_analysis.results.wording import in_brackets
from jostle_analysis.studies.conclusions import Conclusions, captioned

_PAGES = "pages_by_colour"
_REFILLS = "l2_refills"
_PERIODS = "memguard_periods"
_MOST_LAYOUTS = 4
_MOST_NAMED = 3


def check(result: ExperimentResult) -> list[Conclusions]:
    return [each for each in (_memguard(result), _never_bound(result), _colouring(result)) if each]


def _samples(result: ExperimentResult, name: str) -> list[float]:
    """The samples of that metric, from every job in every point."""
    return [
        float(sample)
        for point in result.points
        for key, metric in point.metrics.items()
        if kind_of(key) == name
        for sample in metric.samples
    ]


def _memguard(result: ExperimentResult) -> Conclusions | None:
    if not (uses := _samples(result, "budget_used")):
        return None
    used, worst = max(uses), max(_samples(result, "worst_period"))
    sentence = (
        f"No regulated core spent more than {worst:.0f}% of its budget in one period, or "
        f"{used:.1f}% over a point."
    )
    if _samples(result, "budget_borrowed"):
        sentence += " Cores that share their budgets pass 100% with what the others leave."
    findings = {
        "memguard_most_budget_used_pct": round(used, 2),
        "memguard_worst_period_pct": round(worst, 2),
    }
    return Conclusions([sentence], findings)


def _never_bound(result: ExperimentResult) -> Conclusions | None:
    if not _samples(result, _PERIODS):
        return None
    unthrottled = [
        (p, names) for p in result.points if (names := _workloads_with_zero(p, "stalled_periods"))
    ]
    unmeasured = [(p, names) for p in result.points if (names := _workloads_with_zero(p, _PERIODS))]
    answer = []
    if unthrottled:
        answer.append(
            f"MemGuard's budget never bound {_cores_in_words(unthrottled)}. A core that is never "
            "stalled runs as it would with no budget."
        )
    if unmeasured:
        answer.append(
            f"None of MemGuard's periods ended while the victim was measured, so the run does not "
            f"show whether the budget bound {_cores_in_words(unmeasured)}."
        )
    points = {point.number for point, _ in unthrottled}
    return Conclusions(answer, {"memguard_never_bound_points": len(points)})


def _workloads_with_zero(point: Point, name: str) -> list[str]:
    """The workloads that have a core whose metric of this name is zero in every repeat."""
    found = (
        key.partition(".")[0] if "." in key else "the victim"
        for key, metric in point.metrics.items()
        if kind_of(key) == name and not np.sum(_by_repeat(metric), axis=0).all()
    )
    return list(dict.fromkeys(found))


def _by_repeat(metric: Metric) -> list[Floats]:
    """The samples of each whole repeat. One in which no period ended has none."""
    draws = metric.draws or (metric.samples,)
    return [each for each in draws if len(each) == max(map(len, draws))]


def _cores_in_words(found: list[tuple[Point, list[str]]]) -> str:
    cores = [f"{' or '.join(names)}{in_brackets(point.axes)}" for point, names in found]
    cores = list(dict.fromkeys(cores))
    more = len(cores) - _MOST_NAMED
    rest = f", and {more} more" if more > 0 else ""
    return f"a core of {', or of '.join(cores[:_MOST_NAMED])}{rest}"


def _pages_of(point: Point) -> dict[str, Floats]:
    return {
        key.removesuffix(_PAGES).rstrip(".") or VICTIM: metric.samples
        for key, metric in point.metrics.items()
        if key.endswith(_PAGES)
    }


def _is_coloured(point: Point) -> bool:
    return any(not pages.all() for pages in _pages_of(point).values())


def _colouring(result: ExperimentResult) -> Conclusions | None:
    contended = [point for point in result.points if point.scenario != SOLO and _pages_of(point)]
    coloured = [point for point in contended if _is_coloured(point)]
    if not coloured:
        return None
    answer = []
    findings: dict[str, Any] = {}
    if judged := [point for point in coloured if {VICTIM} < _pages_of(point).keys()]:
        shared = max(map(_colours_shared, judged))
        answer = [f"When coloured, the victim shares {shared or 'no'} colours with the stressors."]
        findings = {"colours_shared": shared}
        shared_l2 = [point for point in contended if not _is_coloured(point)]
        for name, points in ("coloured", judged), ("uncoloured", shared_l2):
            if (extra := _most_extra_refills(result, points)) is not None:
                most = f"up to {number(extra)}" if extra else "no"
                answer.append(
                    f"{name.capitalize()}, it refills {most} more lines of the L2 than alone."
                )
                findings[f"{name}_extra_l2_refills"] = extra

    layouts: dict[bytes, Layout] = {}
    for point in contended:
        pages = _pages_of(point)
        shape = np.packbits(np.concatenate(list(pages.values())) > 0).tobytes()
        layouts.setdefault(shape, (point.scenario + in_brackets(point.axes), pages))
    figure = partial(draw_page_maps, list(layouts.values())[:_MOST_LAYOUTS], result.label)
    scope = "in its buffers" if "rounds" in result.experiment else "its code and stack included"
    caption = f"The pages that each job uses, {scope}, by their L2 colour."
    return Conclusions(answer, findings, captioned(caption, [figure]))


def _colours_shared(point: Point) -> int:
    pages = _pages_of(point)
    victim = pages.pop(VICTIM)
    return int(np.count_nonzero(victim * sum(pages.values())))


def _most_extra_refills(result: ExperimentResult, points: list[Point]) -> float | None:
    pairs = ((point.metrics, result.control_of(point).metrics) for point in points)
    extra = (
        max(beside[_REFILLS].mean - alone[_REFILLS].mean, 0)
        for beside, alone in pairs
        if _REFILLS in beside and _REFILLS in alone
    )
    return max(extra, default=None)
