"""Axes for a swept key and for times, with their units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import LogLocator, NullFormatter

from jostle_analysis.base.units import dimension_of, parse_quantity
from jostle_analysis.base.wording import time_unit, value_in_words
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import CASE
from jostle_analysis.results.wording import key_in_words

_LEAST_LOG_RANGE = 16
_MOST_FINE_RANGE = 150  # of a logarithmic axis that has room for labels between powers of ten
_MOST_TICKS = 9
_ZERO_IS_OFF = ".budget", ".level"
_LABELS = {"victim.kind": "Victim", "memory.delay": "DRAM delay (cycles)"}


def axis_label(key: str) -> str:
    name = key_in_words(key)
    return _LABELS.get(key, name[0].upper() + name[1:])


@dataclass(frozen=True)
class SweepScale:
    """Where the steps of a swept key stand. Numbers are in rising order."""

    key: str
    steps: list[Any]
    positions: list[float]
    is_numeric: bool

    @classmethod
    def of(cls, result: ExperimentResult, key: str) -> "SweepScale":
        steps = result.steps(key)
        has_off = key.endswith(_ZERO_IS_OFF) and 0 in steps
        others = [step for step in steps if not (has_off and step == 0)]
        found = [_number(step) for step in others]
        units = {unit for unit, _ in found}
        if key == CASE or len(units) != 1 or None in units:
            return cls(key, steps, list(range(len(steps))), False)
        rising = sorted(others, key=lambda step: _number(step)[1])
        if has_off:  # no limit lies beyond every limit, and has no place on a number line
            return cls(key, [*rising, 0], list(range(len(steps))), True)
        return cls(key, rising, [_number(step)[1] for step in rising], True)

    @property
    def labels(self) -> list[str]:
        is_limit = self.key.endswith(_ZERO_IS_OFF)
        return ["off" if is_limit and step == 0 else value_in_words(step) for step in self.steps]

    def index_of(self, point: Point) -> int:
        return list(map(repr, self.steps)).index(repr(point.axes[self.key]))

    def apply(self, panel: Axes) -> None:
        """Makes it the panel's x axis. A step gets a label if it has room for one."""
        along = np.array(self.positions, dtype=float)
        if along[0] > 0 and along[-1] >= _LEAST_LOG_RANGE * along[0]:
            panel.set_xscale("log")
            panel.xaxis.minorticks_off()
            along = np.log(along)
        shown, room = [0], (along[-1] - along[0]) / _MOST_TICKS
        for index in range(1, len(along)):
            shown += [index] * bool(along[index] - along[shown[-1]] >= room)
        labels = [self.labels[index] for index in shown]
        if len(labels) > _MOST_TICKS // 2:
            labels = [label.replace(" ", "\n", 1) for label in labels]
        panel.set_xticks([self.positions[index] for index in shown], labels)
        panel.set_xlabel(axis_label(self.key))


def numeric_scales(result: ExperimentResult) -> list[SweepScale]:
    """Those of the swept keys that have two or more numbers."""
    scales = (SweepScale.of(result, key) for key in result.axes)
    return [scale for scale in scales if scale.is_numeric and len(scale.steps) > 1]


def _number(step: Any) -> tuple[str | None, float]:
    """The kind of quantity and its size. The kind is None for a step that is no number."""
    if type(step) in (int, float):
        return "count", float(step)
    if isinstance(step, str) and re.fullmatch(r"\d{1,15}(\.\d{1,15})?%", step):
        return "share", float(step[:-1])
    if isinstance(step, str) and (dimension := dimension_of(step)):
        return dimension, float(parse_quantity(step, dimension))
    return None, 0


@dataclass(frozen=True)
class TimeScale:
    """A unit for some times. It is logarithmic if the longest would flatten the others."""

    nanoseconds: float
    unit: str
    is_log: bool

    @classmethod
    def of(cls, times: Sequence[float]) -> "TimeScale":
        is_log = 0 < _LEAST_LOG_RANGE * min(times) <= max(times)
        return cls(*time_unit(min(times) if is_log else max(times)), is_log)

    def apply(self, panel: Axes, name: str, title: str = "") -> None:
        """`name` is `x` or `y`."""
        axis: Axis = getattr(panel, f"{name}axis")
        if self.is_log:
            getattr(panel, f"set_{name}scale")("log")
            low, high = axis.get_data_interval()
            write_plainly(axis, (1, 2, 5) if high < _MOST_FINE_RANGE * low else (1,))
        if title:
            axis.set_label_text(f"{title} ({self.unit})")


def write_plainly(axis: Axis, multiples: Sequence[int] = (1,)) -> None:
    """Labels a logarithmic axis with ordinary numbers."""
    axis.set_major_locator(LogLocator(subs=multiples))
    axis.set_major_formatter("{x:,.10g}")
    axis.set_minor_formatter(NullFormatter())
