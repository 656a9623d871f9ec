"""The releases, jobs and misses of a system's victims, along time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jostle_analysis.base.wording import time_unit
from jostle_analysis.plotting.style import (
    DARK_RED,
    NEAR_BLACK,
    add_legend,
    new_figure,
    series_style,
)
from jostle_analysis.results.jobs import Jobs

_PERIODS = 24
_BEFORE = 4  # periods shown before the job that matters most
_BAR = 0.4


@dataclass(frozen=True)
class Lane:
    title: str
    deadline: float
    jobs: Jobs


def draw_timeline(lanes: Sequence[Lane], label: str) -> Figure:
    """Each lane has its own time axis, round its first miss or else its longest job."""
    figure = new_figure(0.7 + 1.15 * len(lanes), label)
    panels = figure.subplots(len(lanes), squeeze=False)[:, 0]
    for panel, lane in zip(panels, lanes, strict=True):
        _draw_lane(panel, lane)
    add_legend(figure, figure.axes, columns=6)
    return figure


def _draw_lane(panel: Axes, lane: Lane) -> None:
    jobs = lane.jobs
    focus = jobs.is_missed.argmax() if jobs.is_missed.any() else jobs.responses.argmax()
    start = max(jobs.releases[focus] - _BEFORE * jobs.period, 0)
    end = min(start + _PERIODS * jobs.period, jobs.duration)
    start = max(min(start, end - _PERIODS * jobs.period), 0)
    size, unit = time_unit(end)
    is_shown = (jobs.releases + jobs.responses >= start) & (jobs.releases < end)
    # A stream's frames can overlap, and then each has a row of its own.
    depth = int(
        min(np.ceil((jobs.responses / jobs.periods)[is_shown].max() / jobs.period), _PERIODS)
    )
    height = _BAR / max(depth, 1)
    rows = np.arange(len(jobs.releases)) % max(depth, 1)
    for is_missed, name, index in (False, "job", 1), (True, "job that misses", 3):
        if (own := is_shown & (jobs.is_missed == is_missed)).any():
            panel.barh(
                _BAR - (rows[own] + 0.5) * height, jobs.responses[own] / size, height,
                jobs.releases[own] / size, color=series_style(index).colour, label=name,
                ec="white", lw=0.2,
            )  # fmt: skip

    every = np.arange(round(start / jobs.period), round(end / jobs.period))
    is_taken = np.isin(every, np.round(jobs.releases / jobs.period))
    marks = (
        ("release", every[is_taken] * jobs.period, -0.12, "^", NEAR_BLACK),
        ("skipped release", every[~is_taken] * jobs.period, -0.12, "^", "white"),
        ("deadline", jobs.releases[is_shown & ~jobs.is_missed] + lane.deadline, 0.52, "v", "white"),
        ("miss", jobs.releases[is_shown & jobs.is_missed] + lane.deadline, 0.52, "X", DARK_RED),
    )
    for name, times, y, marker, fill in marks:
        if len(times):
            panel.plot(
                times / size, np.full(len(times), y), marker, color=NEAR_BLACK, mfc=fill, mew=0.5,
                ms=6 if marker == "X" else 4, label=name,
            )  # fmt: skip
    margin = 0.25 * jobs.period
    panel.set(xlim=((start - margin) / size, (end + margin) / size), ylim=(-0.25, 0.65), yticks=[])
    panel.set_xlabel(f"Time since its first timed release ({unit})")
    panel.set_title(lane.title, loc="left")
    panel.spines["left"].set_visible(False)
