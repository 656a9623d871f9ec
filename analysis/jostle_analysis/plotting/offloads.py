"""Offloaded kernels: the phases of a run, the cluster's time, and the IOMMU's walks."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.panels import Group, batches, by_variant, grouped, label_steps
from jostle_analysis.plotting.published import Published, mark
from jostle_analysis.plotting.style import (
    LIGHT_GREY,
    NEAR_BLACK,
    add_legend,
    panel_grid,
    series_style,
)
from jostle_analysis.results.metrics.offloads import PHASES
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import CASE
from jostle_analysis.results.wording import coordinates_in_words, variant_in_words

SIZE = "victim.size"
_MILLION = 1e6
_MOST_ROWS, _COLUMNS, _KERNEL_COLUMNS = 3, 3, 2
_PHASE_FILLS = (
    (series_style(3).colour, ""),
    (series_style(1).colour, ""),
    (NEAR_BLACK, ""),
    (LIGHT_GREY, ""),
    ("white", "////"),
)


def _new_grid(
    result: ExperimentResult, groups: Sequence[Group], columns: int, share_y: bool = True
) -> tuple[Figure, list[tuple[Axes, list[Point]]]]:
    """A figure with a titled panel for each group, for the caller to draw in."""
    figure, panels = panel_grid(len(groups), columns, 2.2, result.label, share_y=share_y)
    for panel, (coordinates, _) in zip(panels, groups, strict=True):
        panel.set_title(coordinates_in_words(coordinates))
    return figure, [(panel, points) for panel, (_, points) in zip(panels, groups, strict=True)]


def _last_axis(result: ExperimentResult) -> str | None:
    return next((axis for axis in reversed(result.axes) if axis != CASE), None)


def _other_axes(result: ExperimentResult, axis: str | None) -> list[str]:
    return [each for each in result.axes if each not in (CASE, axis)]


def _label_x(panel: Axes, axis: str | None, steps: Sequence[Any]) -> None:
    if axis is None:
        panel.set_xticks([])
    else:
        label_steps(panel, axis, steps)


def phase_drawings(
    result: ExperimentResult,
    groups: Sequence[Group],
    marks: Mapping[int, Sequence[Published]] | None = None,
) -> list[Drawing]:
    """`marks` has published heights of the bars, in cycles, by the point's number."""
    per_figure = batches(groups, _MOST_ROWS * _COLUMNS)
    return [partial(_draw_phases, result, batch, marks or {}) for batch in per_figure]


def _draw_phases(
    result: ExperimentResult, groups: Sequence[Group], marks: Mapping[int, Sequence[Published]]
) -> Figure:
    figure, panels = _new_grid(result, groups, _COLUMNS, share_y=False)
    for panel, points in panels:
        names, bottom = [variant_in_words(point) for point in points], np.zeros(len(points))
        for (phase, label), (fill, hatch) in zip(PHASES.items(), _PHASE_FILLS, strict=True):
            heights = np.array([point.metrics[phase].mean / _MILLION for point in points])
            panel.bar(
                names,
                heights,
                0.6,
                bottom,
                label=label,
                fc=fill,
                hatch=hatch,
                ec=NEAR_BLACK,
                lw=0.4,
            )
            bottom = bottom + heights
        for position, point in enumerate(points):
            for each in marks.get(point.number, ()):
                mark(panel, position, each.value / _MILLION, each)
        panel.set(ylabel="Million host cycles", ylim=(0, 1.05 * bottom.max()))
    add_legend(figure, figure.axes)
    return figure


def sharing_drawings(result: ExperimentResult) -> list[Drawing]:
    """The time to copy or map a kernel's inputs. There are none unless its size is swept."""
    shared = result.having("cluster_cycles")
    if SIZE not in result.axes:
        return []
    return _curve_drawings(result, shared, SIZE, "share_cycles", "Host cycles to copy or map")


def walk_drawings(result: ExperimentResult, points: Sequence[Point]) -> list[Drawing]:
    axis = _last_axis(result)
    return _curve_drawings(result, points, axis, "walk_time", "Host cycles for a walk")


def _curve_drawings(
    result: ExperimentResult, points: Sequence[Point], axis: str | None, name: str, label: str
) -> list[Drawing]:
    variants = list(by_variant(points))
    per_figure = batches(grouped(points, _other_axes(result, axis)), _MOST_ROWS * _COLUMNS)
    return [partial(_draw_curves, result, each, variants, axis, name, label) for each in per_figure]


def _draw_curves(
    result: ExperimentResult,
    groups: Sequence[Group],
    variants: list[str],
    axis: str | None,
    name: str,
    label: str,
) -> Figure:
    steps = result.steps(axis) if axis else []
    figure, panels = _new_grid(result, groups, _COLUMNS)
    for panel, own in panels:
        for variant, line in by_variant(own).items():
            x = [steps.index(point.axes[axis]) if axis else 0 for point in line]
            means = [point.metrics[name].mean for point in line]
            series_style(variants.index(variant)).plot(panel, x, means, variant)
        _label_x(panel, axis, steps)
        panel.set_yscale("log")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        panel.yaxis.set_major_formatter("{x:,.0f}")
        panel.yaxis.set_minor_formatter(NullFormatter())
    panels[0][0].set_ylabel(label)
    add_legend(figure, figure.axes)
    return figure


def kernel_drawings(result: ExperimentResult, groups: Sequence[Group]) -> list[Drawing]:
    """The first point of each group is the reference for the others."""
    by_reference = {points[0].number: points for _, points in groups}
    references = [points[0] for _, points in groups]
    panels = grouped(references, _other_axes(result, _last_axis(result)))
    per_figure = batches(panels, _MOST_ROWS * _KERNEL_COLUMNS)
    return [partial(_draw_kernels, result, batch, by_reference) for batch in per_figure]


def _draw_kernels(
    result: ExperimentResult, groups: Sequence[Group], by_reference: dict[int, list[Point]]
) -> Figure:
    axis = _last_axis(result)
    steps = result.steps(axis) if axis else []
    variants = list(by_variant(result.points))
    figure, panels = _new_grid(result, groups, _KERNEL_COLUMNS)
    for panel, references in panels:
        for reference in references:
            middle = steps.index(reference.axes[axis]) if axis else 0
            for point in by_reference[reference.number]:
                _draw_bar(panel, middle, variants, point, reference)
        _label_x(panel, axis, steps)
        panel.margins(y=0.18)
    for panel, _ in panels[::_KERNEL_COLUMNS]:
        panel.set_ylabel("Relative time")
    add_legend(figure, figure.axes)
    return figure


def _draw_bar(
    panel: Axes, middle: int, variants: list[str], point: Point, reference: Point
) -> None:
    index, width = variants.index(variant_in_words(point)), 0.84 / len(variants)
    x = middle + (index - (len(variants) - 1) / 2) * width
    height = point.metrics["cluster_cycles"].mean / reference.metrics["cluster_cycles"].mean
    waiting = height * point.metrics["dma_share"].mean / 100
    bar = panel.bar(x, height, width, color=series_style(index).colour, label=variants[index])
    panel.bar(x, waiting, width, height - waiting, fill=False, hatch="////", ec="white", lw=0)
    if point is not reference:
        turn = 90 if len(variants) > 3 else 0
        panel.bar_label(bar, [f"{100 * (height - 1):z.1f}%"], fontsize=6, padding=1, rotation=turn)
