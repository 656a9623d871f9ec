"""The tail of a victim's latency, and its samples in the order in which they were taken."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jostle_analysis.base.statistics import Floats
from jostle_analysis.base.wording import time_in_words
from jostle_analysis.plotting.panels import Group
from jostle_analysis.plotting.scales import TimeScale, write_plainly
from jostle_analysis.plotting.style import (
    DEADLINE_LINE,
    LIGHT_GREY,
    add_legend,
    new_figure,
    panel_grid,
    series_style,
)
from jostle_analysis.results.jobs import deadline_of, jobs_of, longest_of
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.wording import coordinates_in_words

_COLUMNS = 3
_MOST_DOTS = 4000
_TITLE_LETTERS = 105  # across a page


def exceedance(samples: Floats) -> tuple[Floats, Floats]:
    """Each distinct value, and the percentage of the samples that are at least that long."""
    values, counts = np.unique(samples, return_counts=True)
    return values, 100 * np.cumsum(counts[::-1])[::-1] / len(samples)


def draw_exceedance(result: ExperimentResult, groups: Sequence[Group]) -> Figure:
    """A panel for each group, with a curve for each of its points."""
    points = [point for _, own in groups for point in own]
    scale = _scale_of(points)
    height = 2.4 if len(groups) == 1 else 2.1
    figure, panels = panel_grid(len(groups), _COLUMNS, height, result.label, share_x=True)
    for panel, (coordinates, own) in zip(panels, groups, strict=True):
        for point in own:
            _draw_tail(panel, point, result.scenarios.index(point.scenario), scale)
        for deadline in sorted(set(filter(None, map(deadline_of, own)))):
            panel.axvline(deadline / scale.nanoseconds, **DEADLINE_LINE, label=_named(deadline))
        panel.set_yscale("log")
        panel.set_title(
            fill(coordinates_in_words(coordinates), _TITLE_LETTERS // min(len(groups), _COLUMNS))
        )
        panel.grid(axis="x")
        scale.apply(panel, "x", _quantity(points))
        write_plainly(panel.yaxis)
    most = max(point.metrics["latency"].statistics.count for point in points)
    panels[0].set_ylim(min(50 / most, 8), 130)
    for panel in panels[::_COLUMNS]:
        panel.set_ylabel("Samples at least this long (%)")
    add_legend(figure, panels)
    return figure


def _draw_tail(panel: Axes, point: Point, index: int, scale: TimeScale) -> None:
    style = series_style(index)
    values, shares = exceedance(point.metrics["latency"].samples)
    # No sample is longer than the last value, so there the curve falls off the axis.
    x, y = np.append(values, values[-1]), np.append(shares, shares[-1] / 1e6)
    panel.plot(
        x / scale.nanoseconds, y, style.marker + style.dashes, color=style.colour,
        drawstyle="steps-pre", markevery=[-2], mfc="none", label=point.scenario,
    )  # fmt: skip
    if (worst := longest_of(point)) > values[-1]:  # or a missed deadline could look kept
        label = f"{point.scenario}: worst job after the samples"
        panel.plot(worst / scale.nanoseconds, shares[-1], "X", color=style.colour, label=label)


def draw_samples(result: ExperimentResult, points: Sequence[Point]) -> Figure:
    """A panel for each point. The repeats stand one after the other."""
    scale = _scale_of(points)
    is_periodic = all(jobs_of(result, point) for point in points)
    figure = new_figure(0.9 + 0.95 * len(points), result.label)
    panels = figure.subplots(len(points), sharex=True, sharey=True, squeeze=False)[:, 0]
    timed = [_times(result, point) if is_periodic else _numbers(point) for point in points]
    along = TimeScale.of([max(float(x[-1]) for x, _ in timed)])
    step = along.nanoseconds if is_periodic else 1
    for panel, point, (x, starts) in zip(panels, points, timed, strict=True):
        latency = point.metrics["latency"].samples
        shown = _extremes(latency)
        colour = series_style(result.scenarios.index(point.scenario)).colour
        panel.plot(x[shown] / step, latency[shown] / scale.nanoseconds, ".", color=colour, ms=2.5)
        for start in starts[1:]:
            panel.axvline(
                start / step, color=LIGHT_GREY, linewidth=0.8, zorder=1, label="next repeat"
            )
        if deadline := deadline_of(point):
            panel.axhline(deadline / scale.nanoseconds, **DEADLINE_LINE, label=_named(deadline))
        panel.set_title(point.scenario, loc="left")
        scale.apply(panel, "y")
    figure.supylabel(f"{_quantity(points)} ({scale.unit})", fontsize="medium")
    panels[-1].set_xlabel(f"Time of release ({along.unit})" if is_periodic else "Sample number")
    add_legend(figure, figure.axes)
    return figure


def _numbers(point: Point) -> tuple[Floats, Floats]:
    """The number of each sample, and of each repeat's first."""
    latency = point.metrics["latency"]
    starts = np.cumsum([0, *map(len, latency.draws[:-1])], dtype=np.float64)
    return np.arange(len(latency.samples), dtype=np.float64), starts


def _times(result: ExperimentResult, point: Point) -> tuple[Floats, Floats]:
    """The release of each job, and of each repeat's first."""
    repeats = jobs_of(result, point)
    starts = np.cumsum([0.0, *(each.duration for each in repeats[:-1])])
    pairs = zip(repeats, starts, strict=True)
    return np.concatenate([each.releases + start for each, start in pairs]), starts


def _extremes(samples: Floats) -> list[int]:
    """The indices to draw. A long series keeps the least and the greatest of each stretch."""
    stretch = -(-2 * len(samples) // _MOST_DOTS)
    parts = ((at, samples[at : at + stretch]) for at in range(0, len(samples), stretch))
    return sorted({at + int(end) for at, part in parts for end in (part.argmin(), part.argmax())})


def _scale_of(points: Sequence[Point]) -> TimeScale:
    least = (point.metrics["latency"].statistics.min for point in points)
    return TimeScale.of([*least, *map(longest_of, points), *filter(None, map(deadline_of, points))])


def _quantity(points: Sequence[Point]) -> str:
    return "Response time" if any(map(deadline_of, points)) else "Latency"


def _named(deadline: float) -> str:
    return f"deadline, {time_in_words(deadline)}"
