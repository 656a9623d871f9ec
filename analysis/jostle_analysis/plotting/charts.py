"""Line and bar charts from plain data, in which any value may have published ones beside it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jostle_analysis.plotting.published import Published, mark_beside
from jostle_analysis.plotting.scales import write_plainly
from jostle_analysis.plotting.style import NEAR_BLACK, add_legend, panel_grid, series_style

_LEAST_GROUPED = 1000
_GROUP_WIDTH = 0.8
_MOST_LEVEL_LETTERS = 70  # in the labels along a page's width


@dataclass(frozen=True)
class Value:
    x: float | str
    """Its place on a line chart, or the name of its group of bars."""
    y: float
    published: Sequence[Published] = ()
    margin: float = 0
    """Half of its 95% interval, if that is to be drawn."""


@dataclass(frozen=True)
class Chart:
    """One panel. It has bars if its values' `x` are names."""

    x_label: str
    y_label: str
    series: dict[str, list[Value]]
    title: str = ""
    x_base: int = 0
    """The base of a logarithmic x axis."""
    is_y_log: bool = False
    ticks: dict[float, str] = field(default_factory=dict)
    """The labels along the x axis of lines, or along the y axis of bars."""
    lines: Mapping[str, tuple[Sequence[float], Sequence[float]]] = field(default_factory=dict)
    """Thin lines from theory, each with its name and its x and y values."""


def draw_charts(
    charts: Sequence[Chart], label: str, columns: int = 2, first_style: int = 1
) -> Figure:
    """A series has the same style in each panel. The style of index 0 is for a control."""
    height = 2.7 if len(charts) == 1 else 2.1
    figure, panels = panel_grid(len(charts), columns, height, label, share_y=False)
    names = list(dict.fromkeys(name for chart in charts for name in chart.series))
    styles = {name: index for index, name in enumerate(names, start=first_style)}
    for panel, chart in zip(panels, charts, strict=True):
        if any(isinstance(value.x, str) for each in chart.series.values() for value in each):
            _draw_bars(panel, chart, styles, _MOST_LEVEL_LETTERS // min(columns, len(charts)))
        else:
            _draw_lines(panel, chart, styles)
        panel.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label)
        if chart.is_y_log:
            panel.set_yscale("log")
            panel.set_ylim(bottom=10 ** math.floor(math.log10(panel.dataLim.minposy)))
            write_plainly(panel.yaxis)
        else:
            panel.set_ylim(min(panel.dataLim.ymin, 0), 1.08 * panel.dataLim.ymax or 1)
            if panel.dataLim.ymax >= _LEAST_GROUPED:
                panel.yaxis.set_major_formatter("{x:,.0f}")
    add_legend(figure, panels, columns=4)
    return figure


def _draw_lines(panel: Axes, chart: Chart, styles: dict[str, int]) -> None:
    for name, values in chart.series.items():
        style = series_style(styles[name])
        x, y = zip(*sorted((float(each.x), each.y) for each in values), strict=True)
        style.plot(panel, x, y, name)
        for each in values:
            if each.margin:
                panel.errorbar(float(each.x), each.y, each.margin, color=style.colour, lw=0.6)
            mark_beside(panel, float(each.x), each.y, each.published, style.colour)
    for name, (along, up) in chart.lines.items():
        panel.plot(along, up, color=NEAR_BLACK, linewidth=0.6, label=name)
    if chart.x_base:
        panel.set_xscale("log", base=chart.x_base)
        panel.xaxis.set_major_formatter("{x:,.0f}")
    if chart.ticks:
        panel.set_xticks(list(chart.ticks), list(chart.ticks.values()))


def _draw_bars(panel: Axes, chart: Chart, styles: dict[str, int], room: int) -> None:
    groups = list(dict.fromkeys(str(each.x) for values in chart.series.values() for each in values))
    width = _GROUP_WIDTH / len(chart.series)
    for number, (name, values) in enumerate(chart.series.items()):
        shift = (number - (len(chart.series) - 1) / 2) * width
        x = [groups.index(str(each.x)) + shift for each in values]
        heights = [each.y for each in values]
        colour = series_style(styles[name]).colour
        panel.bar(x, heights, width, color=colour, ec="white", lw=0.5, label=name)
        for at, each in zip(x, values, strict=True):
            mark_beside(panel, at, each.y, each.published)
    longest = max(len(line) for name in groups for line in name.splitlines() or [""])
    if longest * len(groups) > room:
        panel.set_xticks(range(len(groups)), groups, rotation=30, ha="right")
    else:
        panel.set_xticks(range(len(groups)), groups)
    if chart.ticks:
        panel.set_yticks(list(chart.ticks), list(chart.ticks.values()))
