"""A victim's latency over two swept keys, as heat maps."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from jostle_analysis.base.wording import number
from jostle_analysis.plotting.panels import label_steps
from jostle_analysis.plotting.scales import SweepScale, TimeScale, axis_label
from jostle_analysis.plotting.style import NEAR_BLACK, new_figure
from jostle_analysis.results.jobs import longest_of
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.slack import misses_of
from jostle_analysis.results.terms import SOLO, VICTIM
from jostle_analysis.results.wording import in_brackets

_MOST_NUMBERED = 8  # columns or rows, beyond which a cell has no room for its number
_MOST_ROW_LABELS = 10
_SHADES = "YlOrBr"  # one ramp from light to dark, which grey print keeps


def draw_sweep_maps(
    result: ExperimentResult, across: SweepScale, up: SweepScale, rows: Sequence[list[Point]]
) -> Figure:
    """A row of two maps for each list of points, which differ only in the two keys."""
    timed = [point for points in rows for point in points if "latency" in point.metrics]
    figure = new_figure(0.3 + 2.1 * len(rows), result.label)
    grid = figure.subplots(len(rows), 2, squeeze=False)
    times = TimeScale.of([*map(longest_of, timed)])
    if all(point.scenario == SOLO for point in timed):
        left = f"Mean latency ({times.unit})", lambda p: _mean(p, "latency") / times.nanoseconds
    else:
        left = "Mean latency (times solo)", lambda p: _mean(p, "slowdown")
    right = f"Longest latency ({times.unit})", lambda p: longest_of(p) / times.nanoseconds
    for panels, (title, value_of) in zip(grid.T, (left, right), strict=True):
        values = [value for value in map(value_of, timed) if value > 0] or [1]
        is_log = TimeScale.of(values).is_log
        shades = (LogNorm if is_log else Normalize)(min(values), 1.01 * max(values))
        for panel, points in zip(panels, rows, strict=True):
            _draw_map(panel, across, up, points, value_of, shades)
        figure.colorbar(panels[0].images[0], ax=list(panels), label=title, format="{x:,.4g}")
    return figure


def _mean(point: Point, name: str) -> float:
    return point.metrics[name].mean if name in point.metrics else np.nan


def _draw_map(
    panel: Axes,
    across: SweepScale,
    up: SweepScale,
    points: list[Point],
    value_of: Callable[[Point], float],
    shades: Normalize,
) -> None:
    cells = np.full((len(up.steps), len(across.steps)), np.nan)
    for point in points:
        x, y = across.index_of(point), up.index_of(point)
        cells[y, x] = value = value_of(point) if "latency" in point.metrics else np.nan
        colour = "white" if value > 0 and shades(value) > 0.6 else NEAR_BLACK
        if max(cells.shape) <= _MOST_NUMBERED:
            text = "void" if np.isnan(value) else number(value)
            panel.text(x, y, text, ha="center", va="center", fontsize=6.5, color=colour)
        if misses_of(point, VICTIM):
            panel.add_patch(Rectangle((x - 0.44, y - 0.44), 0.88, 0.88, fill=False, ec=colour))
    panel.imshow(cells, cmap=_SHADES, norm=shades, aspect="auto", origin="lower")
    label_steps(panel, across.key, across.labels)
    shown = range(0, len(up.steps), -(-len(up.steps) // _MOST_ROW_LABELS))
    panel.set_yticks(shown, [up.labels[index] for index in shown])
    others = {k: v for k, v in points[0].axes.items() if k not in (across.key, up.key)}
    panel.set(ylabel=axis_label(up.key), title=points[0].scenario + in_brackets(others))
    panel.grid(False)
