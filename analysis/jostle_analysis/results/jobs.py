"""A victim's samples as jobs in time: when each was released, and whether it missed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jostle_analysis.base.statistics import Floats
from jostle_analysis.base.units import dimension_of, parse_quantity
from jostle_analysis.results.metrics import Metric
from jostle_analysis.results.metrics.deadlines import DEADLINE, WORST
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.slack import FIFO_SIZE


@dataclass(frozen=True)
class Jobs:
    """The timed jobs of one repeat. Times are in nanoseconds from the first one's release."""

    period: float
    releases: Floats
    responses: Floats
    periods: Floats
    """The periods from each release to the next one taken. Over 1, releases were skipped."""
    is_missed: NDArray[np.bool_]

    @property
    def duration(self) -> float:
        return float(self.periods.sum() * self.period)


def deadline_of(point: Point) -> float | None:
    """In nanoseconds. A value that a user's workload reports under this name has no unit."""
    deadline = point.metrics.get(DEADLINE)
    return deadline.mean if deadline and deadline.unit else None


def longest_of(point: Point) -> float:
    """The longest latency. With a deadline, it covers the jobs that came after the samples too."""
    has_response = deadline_of(point) and WORST in point.metrics
    return point.metrics[WORST if has_response else "latency"].statistics.max


def jobs_of(view: ExperimentResult, point: Point) -> list[Jobs]:
    """Those of each repeat. There are none unless the victim has a period and a deadline.

    The firmware sends no release times, so they follow from its rule: a job skips each release
    that it runs past, and a stream's frames queue instead."""
    written, deadline = view.setting(point, "victim.period"), deadline_of(point)
    if not (deadline and dimension_of(str(written)) == "time"):
        return []
    if not (period := parse_quantity(written, "time") / 1000):
        return []
    repeats, is_stream = _repeats(point.metrics["latency"]), "released_frames" in point.metrics
    fills = _repeats(point.metrics["fifo_use"]) if "fifo_use" in point.metrics else []
    found = []
    for index, responses in enumerate(repeats):
        periods = np.ones(len(responses)) if is_stream else 1 + responses // period
        is_missed = responses > deadline
        if is_stream and index < len(fills) and len(fills[index]) == len(responses):
            is_missed |= fills[index] > point.metrics[FIFO_SIZE].mean
        releases = (np.cumsum(periods) - periods) * period
        found.append(Jobs(period, releases, responses, periods, is_missed))
    return [each for each in found if len(each.responses)]


def _repeats(metric: Metric) -> tuple[Floats, ...]:
    return metric.draws or (metric.samples,)
