"""The figures of a user's own experiment: tails first, then the sweep, and a system's timeline."""

from collections.abc import Mapping, Sequence
from functools import partial

from jostle_analysis.base.wording import counted
from jostle_analysis.plotting.curves import curve_drawings
from jostle_analysis.plotting.distributions import MOST_COLUMNS, distribution_drawings
from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.plotting.panels import Group, grouped
from jostle_analysis.plotting.scales import numeric_scales
from jostle_analysis.plotting.sweep_map import draw_sweep_maps
from jostle_analysis.plotting.tails import draw_exceedance, draw_samples
from jostle_analysis.plotting.timeline import Lane, draw_timeline
from jostle_analysis.results.jobs import deadline_of, jobs_of, longest_of
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.slack import misses_of
from jostle_analysis.results.terms import SOLO, VICTIM
from jostle_analysis.results.verdicts.deadlines import judge_victim, where
from jostle_analysis.results.wording import in_brackets
from jostle_analysis.studies.conclusions import captioned

DISTRIBUTION = (
    "Bars show how often each latency occurred, and the line runs from the shortest sample to the "
    "longest. Above it stand the mean and its ratio to solo's."
)
_MOST_PANELS = 6
_MOST_MAPS = 4


def latency_figures(result: ExperimentResult) -> list[LazyFigure]:
    """The figure without a name of its own takes the experiment's."""
    groups = grouped(result.having("latency"), result.axes)
    figures = [_exceedance(result, groups), *_along_the_sweep(result), _samples(result, groups)]
    if result.axes and len(result.steps(result.axes[-1])) > MOST_COLUMNS:
        return figures
    if result.victim == VICTIM:  # a system has several victims, and enough figures
        figures += captioned(DISTRIBUTION, distribution_drawings(result))
    return figures


def _severity(points: Sequence[Point]) -> tuple[int, float]:
    """Misses go first, and then the longest latency, as a share of the deadline if there is one."""
    timed = [point for point in points if "latency" in point.metrics]
    shares = (longest_of(point) / (deadline_of(point) or 1) for point in timed)
    return sum(misses_of(point, VICTIM) for point in timed), max(shares, default=0)


def _worst(groups: Sequence[Group], count: int) -> list[Group]:
    """The worst groups, in the order of the sweep."""
    ranked = sorted(range(len(groups)), key=lambda at: _severity(groups[at][1]), reverse=True)
    return [groups[at] for at in sorted(ranked[:count])]


def _exceedance(result: ExperimentResult, groups: Sequence[Group]) -> LazyFigure:
    caption = (
        "The tail. Each curve gives the share of the samples that took at least so long, and ends "
        "at the longest one."
    )
    if len(groups) > _MOST_PANELS:
        caption += f" These are the worst {_MOST_PANELS} of the sweep's {len(groups)} settings."
    if misses := max(misses_of(point, VICTIM) for point in result.points):
        caption += f" The worst point missed its deadline {counted(misses, 'time')}."
    drawing = partial(draw_exceedance, result, _worst(groups, _MOST_PANELS))
    return LazyFigure(drawing, caption, "exceedance")


def _samples(result: ExperimentResult, groups: Sequence[Group]) -> LazyFigure:
    ((coordinates, points),) = _worst(groups, 1)
    caption = "The samples in the order in which they were taken"
    caption += f", at the worst setting{in_brackets(coordinates)}." if len(groups) > 1 else "."
    if len(points) > _MOST_PANELS:
        caption += f" These are the first scenario and the worst {_MOST_PANELS - 1} of the others."
        others = _worst([({}, [point]) for point in points[1:]], _MOST_PANELS - 1)
        points = [points[0], *(own[0] for _, own in others)]
    return LazyFigure(partial(draw_samples, result, points), caption, "samples")


def _along_the_sweep(result: ExperimentResult) -> list[LazyFigure]:
    scales = numeric_scales(result)
    is_long = bool(result.axes) and len(result.steps(result.axes[-1])) > MOST_COLUMNS
    if not (scales or is_long):
        return []
    key = result.axes[-1] if is_long else max(scales[::-1], key=lambda each: len(each.steps)).key
    caption = "The mean and the longest latency along the sweep."
    name = "" if is_long else "sweep"
    figures = captioned(caption, curve_drawings(result, "latency", key), name)
    if len(scales) < 2:
        return figures
    up, across = sorted(scales, key=lambda each: len(each.steps))[-2:]
    others = [axis for axis in result.axes if axis not in (up.key, across.key)]
    scenarios = [name for name in result.scenarios if name != SOLO] or [SOLO]
    rows = [
        group
        for name in scenarios
        for group in grouped([point for point in result.points if point.scenario == name], others)
        if any("latency" in point.metrics for point in group[1])
    ]
    caption = "The latency over two keys of the sweep. Darker is slower."
    if any(misses_of(point, VICTIM) for point in result.points):
        caption += " A framed cell has a missed deadline."
    if len(rows) > _MOST_MAPS:
        caption += f" These are the worst {_MOST_MAPS} of {len(rows)} such maps."
    drawing = partial(draw_sweep_maps, result, across, up, [p for _, p in _worst(rows, _MOST_MAPS)])
    return [LazyFigure(drawing, caption, "heat-map")] * bool(rows) + figures


def timeline_figures(views: Mapping[str, ExperimentResult], label: str) -> list[LazyFigure]:
    """One figure with a lane for each periodic victim, or none if there is no such victim."""
    lanes = [lane for name, view in views.items() if (lane := _lane(name, view))]
    caption = (
        "Each periodic victim in its worst scenario, round its first miss or else its longest job. "
        "Releases are worked out from the period and the response times. The lanes do not share "
        "a clock, and a release that Jostle postponed is drawn on time."
    )
    return [LazyFigure(partial(draw_timeline, lanes, label), caption, "timeline")] * bool(lanes)


def _lane(name: str, view: ExperimentResult) -> Lane | None:
    verdict = judge_victim(name, view)
    if not (verdict and (point := verdict.worst) and (repeats := jobs_of(view, point))):
        return None
    jobs = max(repeats, key=lambda each: (each.is_missed.any(), each.responses.max()))
    misses = f"{verdict.misses:,} missed in {counted(len(repeats), 'repeat')}"
    return Lane(f"{name} ({where(point)}): {misses}", verdict.deadline_ns, jobs)
