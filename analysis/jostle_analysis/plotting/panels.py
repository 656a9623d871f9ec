"""Lays a sweep out as panels, on as many figures as they need."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from matplotlib.axes import Axes

from jostle_analysis.base.wording import value_in_words
from jostle_analysis.plotting.scales import axis_label
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import CASE, Table
from jostle_analysis.results.wording import variant_in_words

MOST_FIGURES = 12  # of one kind, for one experiment; summary.csv has every point

_MOST_TICKS, _MOST_WIDE_TICKS = 12, 6
Item = TypeVar("Item")
Group = tuple[Table, list[Point]]
"""Some coordinates, and the points that have them."""


def grouped(points: Sequence[Point], keys: Sequence[str]) -> list[Group]:
    """Groups the points that agree in those axes, in the order of the sweep."""
    groups: dict[str, Group] = {}
    for point in points:
        coordinates = {key: point.axes[key] for key in keys}
        groups.setdefault(repr(coordinates), (coordinates, []))[1].append(point)
    return list(groups.values())


def grouped_by_sweep_step(result: ExperimentResult, points: Sequence[Point]) -> list[Group]:
    """A group for each step of the sweep, with all its cases and scenarios."""
    return grouped(points, [axis for axis in result.axes if axis != CASE])


def by_variant(points: Sequence[Point]) -> dict[str, list[Point]]:
    """Groups the points by their case and scenario, in words."""
    variants: dict[str, list[Point]] = {}
    for point in points:
        variants.setdefault(variant_in_words(point), []).append(point)
    return variants


def batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    """The items of each figure, `size` at a time. Those beyond the last figure are left out."""
    for first in range(0, min(len(items), MOST_FIGURES * size), size):
        yield items[first : first + size]


def label_steps(panel: Axes, axis: str, steps: Sequence[Any]) -> None:
    """Labels an x axis on which the steps of a swept key stand at 0, 1 and so on."""
    shown = range(0, len(steps), -(-len(steps) // _MOST_TICKS))
    labels = [value_in_words(steps[index]) for index in shown]
    if len(labels) > _MOST_WIDE_TICKS:
        labels = [label.replace(" ", "\n", 1) for label in labels]
    panel.set_xticks(shown, labels)
    panel.set_xlabel(axis_label(axis))
