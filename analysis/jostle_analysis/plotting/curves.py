"""A metric along one key of a sweep, with a curve for each scenario."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.panels import Group, batches, grouped
from jostle_analysis.plotting.scales import SweepScale, TimeScale
from jostle_analysis.plotting.style import DEADLINE_LINE, add_legend, new_figure, series_style
from jostle_analysis.results.jobs import deadline_of, longest_of
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.wording import coordinates_in_words

_MOST_ROWS = 4


def curve_drawings(result: ExperimentResult, name: str, key: str = "") -> list[Drawing]:
    """The metric's mean is on the left. On the right is the longest latency, or for another metric
    its ratio to the solo control's. Without `key`, the sweep's last one is the x axis."""
    scale = SweepScale.of(result, key or result.axes[-1])
    rows = grouped(result.points, [axis for axis in result.axes if axis != scale.key])
    return [partial(_draw_figure, result, name, scale, each) for each in batches(rows, _MOST_ROWS)]


def _draw_figure(
    result: ExperimentResult, name: str, scale: SweepScale, rows: Sequence[Group]
) -> Figure:
    figure = new_figure(0.6 + 2.2 * len(rows), result.label)
    grid = figure.subplots(len(rows), 2, sharey="col", squeeze=False)
    for (left, right), (coordinates, points) in zip(grid, rows, strict=True):
        curves = _Curves(result, name, scale, sorted(points, key=scale.index_of))
        if name == "latency":
            curves.draw_times(left, "Mean latency", lambda point: point.metrics[name].mean)
            curves.draw_times(right, "Longest latency", longest_of)
        else:
            curves.draw_with_share(left, right)
        for panel in left, right:
            panel.set_title(coordinates_in_words(coordinates))
            scale.apply(panel)
    for panel in grid[0][: 2 if name == "latency" else 1]:
        if panel.get_yscale() == "linear":
            panel.set_ylim(0, 1.04 * panel.get_ylim()[1])
    add_legend(figure, figure.axes)
    return figure


class _Curves:
    """The curves of one row of panels."""

    def __init__(
        self, result: ExperimentResult, name: str, scale: SweepScale, points: list[Point]
    ) -> None:
        self._result, self._name, self._scale, self._points = result, name, scale, points

    def draw_times(self, panel: Axes, title: str, time_of: Callable[[Point], float]) -> None:
        timed = self._result.having(self._name)
        times = TimeScale.of([*map(time_of, timed), *filter(None, map(deadline_of, timed))])
        self._draw(panel, lambda point: time_of(point) / times.nanoseconds)
        if judged := [point for point in self._points if deadline_of(point)]:
            deadlines = [(deadline_of(point) or 0) / times.nanoseconds for point in judged]
            panel.plot(self._positions(judged), deadlines, **DEADLINE_LINE, label="deadline")
        times.apply(panel, "y", title)

    def draw_with_share(self, absolute: Axes, relative: Axes) -> None:
        title, unit = (
            self._name.capitalize(),
            self._result.having(self._name)[0].metrics[self._name].unit,
        )
        self._draw(absolute, self._mean)
        self._draw(relative, lambda p: 100 * self._mean(p) / self._mean(self._result.control_of(p)))
        absolute.set_ylabel(f"{title} ({unit})")
        relative.set_ylabel(f"{title} (% of solo)")

    def _mean(self, point: Point) -> float:
        return np.float64(point.metrics[self._name].mean if self._name in point.metrics else np.nan)

    def _draw(self, panel: Axes, value_of: Callable[[Point], float]) -> None:
        """A void point leaves a gap in its curve."""
        for index, scenario in enumerate(self._result.scenarios):
            own = [point for point in self._points if point.scenario == scenario]
            values = [value_of(point) if self._name in point.metrics else np.nan for point in own]
            series_style(index).plot(panel, self._positions(own), values, scenario)

    def _positions(self, points: Sequence[Point]) -> list[float]:
        return [self._scale.positions[self._scale.index_of(point)] for point in points]
