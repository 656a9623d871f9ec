"""Lays a sweep out as panels, on as many figures as they need."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jostle_analysis.result import CASE, ExperimentResult, Point, Table
from jostle_analysis.wording import variant_in_words

MOST_FIGURES = 12  # of one experiment; summary.csv has every point

Item = TypeVar("Item")
Group = tuple[Table, list[Point]]

_HIDDEN = re.compile(r"_(?!(child|container)\d+$|nolegend_$)")


def grouped(points: Sequence[Point], keys: Sequence[str]) -> list[Group]:
    """The points that agree in those axes, in the order of the sweep."""
    groups: dict[str, Group] = {}
    for point in points:
        place = {key: point.axes[key] for key in keys}
        groups.setdefault(repr(place), (place, []))[1].append(point)
    return list(groups.values())


def variants_by_place(result: ExperimentResult, points: Sequence[Point]) -> list[Group]:
    """Every case and scenario at each step of the sweep."""
    return grouped(points, [axis for axis in result.axes if axis != CASE])


def by_variant(points: Sequence[Point]) -> dict[str, list[Point]]:
    variants: dict[str, list[Point]] = {}
    for point in points:
        variants.setdefault(variant_in_words(point), []).append(point)
    return variants


def pages(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    for first in range(0, min(len(items), MOST_FIGURES * size), size):
        yield items[first : first + size]


def add_legend(figure: Figure, panels: Sequence[Axes], columns: int = 5) -> None:
    """One legend for all the panels, below them."""
    entries = {
        label: handle
        for panel in panels
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    # Matplotlib passes over a label that starts with an underscore, as a case's name may.
    drawn: list[Any] = [each for panel in panels for each in (*panel.lines, *panel.containers)]
    entries |= {
        f" {each.get_label()}": each for each in drawn if _HIDDEN.match(str(each.get_label()))
    }
    columns = min(len(entries), columns)
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
