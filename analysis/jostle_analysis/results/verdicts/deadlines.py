"""Whether each victim was seen to keep its deadline, in every point of an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.slack import SLACK, misses_of, shares_of
from jostle_analysis.results.systems import by_victim
from jostle_analysis.results.terms import FUNCTIONAL, SOLO, VICTIM
from jostle_analysis.results.verdicts.doubts import doubt_about
from jostle_analysis.results.wording import in_brackets


@dataclass(frozen=True)
class DeadlineVerdict:
    victim: str
    deadline_ns: float
    worst: Point | None
    """The point in which it came nearest to a miss, or furthest beyond, as the victim sees it."""
    is_unfinished: bool
    """Whether it did not finish within the timeout in some point."""
    unknown: str | None
    """Why the points cannot show that the deadline holds, with the cure."""

    @property
    def misses(self) -> int:
        return misses_of(self.worst, VICTIM) if self.worst else 0

    @property
    def is_missed(self) -> bool:
        return self.misses > 0 or self.is_unfinished

    @property
    def holds(self) -> bool:
        return self.worst is not None and not self.is_missed and not self.unknown


def judge_deadlines(result: ExperimentResult) -> list[DeadlineVerdict]:
    """A verdict for each victim that has a deadline."""
    if result.label == FUNCTIONAL:
        return []
    verdicts = (judge_victim(name, view) for name, view in by_victim(result).items())
    return [each for each in verdicts if each]


def worst_verdict(verdicts: Sequence[DeadlineVerdict]) -> DeadlineVerdict:
    """One victim's verdicts from several runs, as one. It holds only if all of them do."""
    worst = max(verdicts, key=lambda each: _severity(each.worst) if each.worst else (-1, []))
    return replace(
        worst,
        is_unfinished=any(each.is_unfinished for each in verdicts),
        unknown=next(filter(None, (each.unknown for each in verdicts)), None),
    )


def where(point: Point) -> str:
    return ("alone" if point.scenario == SOLO else point.scenario) + in_brackets(point.axes)


def _named(point: Point) -> str:
    return point.scenario + in_brackets(point.axes)


def _planned(point: Point) -> float | None:
    return point.jobs[VICTIM].deadline_ns if VICTIM in point.jobs else None


def judge_victim(name: str, view: ExperimentResult) -> DeadlineVerdict | None:
    """The verdict on one victim's view of an experiment, or None if it has no deadline."""
    timed = view.having(SLACK)
    points = [point for point in view.points if _planned(point) or SLACK in point.metrics]
    if not points:
        return None
    # On a Linux board, a point's solo turns are jobs of the victim too.
    timed += [view.control_of(point) for point in timed if SLACK in point.control]
    worst = max(timed, key=_severity, default=None)
    deadline = worst.metrics["deadline"].mean if worst else _planned(points[0])
    assert deadline is not None
    is_unfinished = any(_is_unfinished(name, point) for point in points)
    unknown = next(filter(None, map(_unknown, points)), None)
    return DeadlineVerdict(name, deadline, worst, is_unfinished, unknown)


def _severity(point: Point) -> tuple[int, list[float]]:
    # A stream's frames end at nearly the same time in any case, so its FIFO comes first.
    return misses_of(point, VICTIM), shares_of(point, VICTIM)[::-1]


def _is_unfinished(name: str, point: Point) -> bool:
    return point.victim_timed_out and (point.void or "").startswith(f"{name} ")


def _unknown(point: Point) -> str | None:
    if point.void:
        return f"the point {_named(point)} is void: {point.cause}"
    if SLACK not in point.metrics:
        return "it reports no latency; take samples, and report them as `latency`"
    return (doubt := doubt_about([point])) and f"in the point {_named(point)}, {doubt}"
