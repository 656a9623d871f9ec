"""Callbacks through which long work tells its caller how far it has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SECONDS_BETWEEN_LINES = 30
_LEAST_SECONDS_FOR_AN_ESTIMATE = 2

Progress = Callable[[str, int, int], None]
"""Takes the name of a stage, how many of its steps are finished, and how many there are."""

Say = Callable[[str], None]
"""Takes one line for the user."""


def no_progress(stage: str, finished: int, total: int) -> None:
    """The callback for a caller that shows no progress."""


_build_progress: ContextVar[Progress] = ContextVar("build_progress", default=no_progress)


@contextmanager
def reporting_builds(progress: Progress) -> Iterator[None]:
    """Any build in the block reports there. Only a build can tell whether it has work to do."""
    token = _build_progress.set(progress)
    try:
        yield
    finally:
        _build_progress.reset(token)


def report_build(what: str, finished: int, total: int) -> None:
    _build_progress.get()(f"Building {what}", finished, total)


class Stage:
    """One stage's steps. Those finished before it began, as in a resumed run, set no pace."""

    def __init__(self, name: str, finished: int, now: float) -> None:
        self.name, self._first, self._start, self._last_line = name, finished, now, now

    def status(self, finished: int, total: int, now: float) -> str:
        if total <= 1:
            return ""
        done, elapsed = finished - self._first, now - self._start
        if done <= 0 or finished >= total or elapsed < _LEAST_SECONDS_FOR_AN_ESTIMATE:
            return f"{finished} of {total}"
        return f"{finished} of {total}, about {_in_words(elapsed * (total - finished) / done)} left"

    def is_line_due(self, now: float) -> bool:
        is_due = now - self._last_line >= _SECONDS_BETWEEN_LINES
        self._last_line = now if is_due else self._last_line
        return is_due


def _in_words(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
