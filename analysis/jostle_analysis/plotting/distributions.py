"""The whole distribution of a latency, scenario beside scenario."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jostle_analysis.base.wording import number
from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.panels import Group, batches, grouped
from jostle_analysis.plotting.published import Published, mark
from jostle_analysis.plotting.style import (
    NEAR_BLACK,
    PAGE_WIDTH,
    add_legend,
    new_figure,
    series_style,
)
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import SOLO
from jostle_analysis.results.wording import coordinates_in_words

MOST_COLUMNS = 4
_MOST_ROWS = 4
_MOST_BARS = 60
_MOST_WIDE_LABELS = 12  # across a page
_LONGEST_BAR = 0.55  # of the space between two scenarios
_BESIDE = 0.2
_HEADROOM = 1.22  # for the label above the longest sample


Marks = Mapping[tuple[int, str], Sequence[Published]]
"""Published values, by the point's number and the statistic: `mean` or `max`."""


def distribution_drawings(result: ExperimentResult, marks: Marks | None = None) -> list[Drawing]:
    """A column for each step of the sweep's last axis, and a row for each step of the others."""
    per_figure = batches(grouped(result.points, result.axes[:-1]), _MOST_ROWS)
    return [partial(_draw_figure, result, rows, marks or {}) for rows in per_figure]


def _draw_figure(result: ExperimentResult, rows: Sequence[Group], marks: Marks) -> Figure:
    columns = [coordinates for coordinates, _ in grouped(result.points, result.axes[-1:])]
    longest = max(p.metrics["latency"].statistics.max for p in result.having("latency"))
    width = min(PAGE_WIDTH, 1.2 + 0.95 * len(columns) * max(len(result.scenarios), 3))
    figure = new_figure(0.6 + 2.0 * len(rows), result.label, width)
    grid = figure.subplots(len(rows), len(columns), sharex=True, sharey=True, squeeze=False)
    for panels, (row, points) in zip(grid, rows, strict=True):
        panels[0].set(ylabel="Latency (ns)", ylim=(0, _HEADROOM * longest or 1))
        for panel, column in zip(panels, columns, strict=True):
            panel.set_title(coordinates_in_words(row | column), wrap=True)
            own = [point for point in points if point.axes == row | column]
            _draw_panel(panel, own, len(columns))
            for position, point in enumerate(own):
                for statistic, shift in ("mean", -_BESIDE), ("max", 0):
                    for each in marks.get((point.number, statistic), ()):
                        mark(panel, position + shift, each.value, each)
    add_legend(figure, figure.axes)
    return figure


def _draw_panel(panel: Axes, points: list[Point], columns: int) -> None:
    crowded = len(points) > 4
    panel.set_xticks(range(len(points)), [point.scenario for point in points])
    panel.tick_params(axis="x", labelrotation=60 if crowded else 0, labelsize=7)
    panel.set_xlim(-0.5, len(points) - 0.35)
    for position, point in enumerate(points):
        if "latency" in point.metrics:
            _draw_point(panel, position, point)
            _label_point(panel, position, point, columns * len(points) <= _MOST_WIDE_LABELS)
        else:
            text = "not run" if point.is_skipped else "void"
            panel.text(position, 0.5, text, ha="center", transform=panel.get_xaxis_transform())


def _draw_point(panel: Axes, position: int, point: Point) -> None:
    latency = point.metrics["latency"]
    statistics = latency.statistics
    # A latency is a whole number of cycles, so each bar must cover a whole number of them too.
    if cycles := point.metrics.get("latency_cycles"):
        clock = statistics.max / (cycles.statistics.max or 1) or 1
    else:
        clock = min(np.diff(np.unique(latency.samples)), default=1)
    step = clock * np.ceil((statistics.max - statistics.min + clock) / clock / _MOST_BARS)
    edges = np.arange(statistics.min - clock / 2, statistics.max + step, step)
    shares = np.histogram(latency.samples, edges)[0] / statistics.count
    panel.stairs(
        position + shares * _LONGEST_BAR / shares.max(), edges, baseline=position,
        orientation="horizontal", fill=True, color=series_style(position).colour, linewidth=0,
    )  # fmt: skip

    panel.plot([position] * 2, [statistics.min, statistics.max], color=NEAR_BLACK, linewidth=0.6)
    marks = [
        ("mean", statistics.mean, "D", NEAR_BLACK),
        ("longest", statistics.max, "v", NEAR_BLACK),
    ]
    if quiet := point.metrics.get("latency_outside_refresh"):
        marks.append(("longest outside DRAM refresh", quiet.statistics.max, "v", "white"))
    for label, value, marker, fill in marks:
        panel.plot(
            position, value, marker, color=NEAR_BLACK, mfc=fill, mew=0.6, ms=3.5, label=label
        )


def _label_point(panel: Axes, position: int, point: Point, has_room: bool) -> None:
    """Writes the mean and the slowdown above the longest sample, where no bar can be."""
    statistics = point.metrics["latency"].statistics
    text = ("mean " if has_room else "") + number(statistics.mean)
    if (ratio := point.paired_slowdown) and not ratio.differs_from_one:
        text += "\nno effect\nshown"
    elif point.scenario != SOLO and "slowdown" in point.metrics:
        text += f"\n{point.slowdown:.2f}\N{MULTIPLICATION SIGN}"
    panel.annotate(
        text, (position, statistics.max), (0, 4), textcoords="offset points",
        ha="center", va="bottom", fontsize=6.5, bbox={"color": "white", "pad": 0},
    )  # fmt: skip
