"""The runs that `jostle explain` makes, and what they show for each victim and scenario."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from jostle_analysis.results.blame.shares import Cause, PointBlame, blame_of
from jostle_analysis.results.loading import load_result
from jostle_analysis.results.paths import MANIFEST
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.slack import misses_of, shares_of
from jostle_analysis.results.systems import by_victim
from jostle_analysis.results.terms import SOLO, VICTIM

UNKNOWN = "unknown"
"""The resource of a share that comes from a removal."""
LEAST_SHARE = 0.05
"""A culprit with less of the added time is a bystander."""

_LEAST_SLOWDOWN = 0.0002  # a stream's frame is long beside the delay that fills its FIFO
_LEAST_WITHOUT_INTERVAL = 0.01


def given_folder(raw: Path) -> Path:
    return raw / "as-given"


def removal_folder(raw: Path, scenario: str, culprit: str) -> Path:
    return raw / "without" / scenario / culprit


def settings_folder(raw: Path) -> Path:
    return raw / "settings"


def only_experiment(folder: Path) -> ExperimentResult:
    return next(iter(load_result(folder).experiments.values()))


@dataclass(frozen=True)
class Explanation:
    """One victim in one scenario. `view` is that victim's."""

    view: ExperimentResult
    point: Point

    @property
    def victim(self) -> str:
        return self.view.victim

    @property
    def rivals(self) -> list[str]:
        """The stressors and the other victims."""
        return self.view.stressors_of(self.point)

    @property
    def mean(self) -> float:
        return self.point.metrics["latency"].mean

    @property
    def alone(self) -> float:
        return self.view.control_of(self.point).metrics["latency"].mean

    @property
    def added(self) -> float:
        return self.mean - self.alone

    @property
    def is_slowed(self) -> bool:
        """Whether the added time is more than noise. If not, shares of it mean nothing."""
        if (ratio := self.point.slowdown_interval) is None:
            return self.added > _LEAST_WITHOUT_INTERVAL * self.alone
        return ratio.differs_from_one and self.added > _LEAST_SLOWDOWN * self.alone

    @property
    def misses(self) -> int:
        return misses_of(self.point, VICTIM)

    @cached_property
    def _blame(self) -> PointBlame | str | None:
        return blame_of(self.view, self.point)

    @property
    def blame(self) -> PointBlame | None:
        """None if its waits were not counted, or it is not slowed."""
        return self._blame if isinstance(self._blame, PointBlame) and self.is_slowed else None

    @property
    def why_not_counted(self) -> str | None:
        """Set if the virtual board counted waits, but could not tell this victim's."""
        return self._blame if isinstance(self._blame, str) else None

    def given_back(self, raw: Path) -> dict[str, float]:
        """The share of the added time that goes with each rival that was removed."""
        if not self.is_slowed:
            return {}
        if len(self.rivals) == 1:
            return {self.rivals[0]: 1.0}  # the control is the run without it
        found = {}
        for name in self.rivals:
            if ((folder := removal_folder(raw, self.point.scenario, name)) / MANIFEST).exists():
                view = by_victim(only_experiment(folder))[self.victim]
                if "slowdown" in view.points[-1].metrics:
                    found[name] = 1 - Explanation(view, view.points[-1]).added / self.added
        return found

    def shares(self, raw: Path | None = None) -> dict[Cause, float]:
        """Of the added time, the largest first: by the waits, or else by the removals in `raw`."""
        if self.blame:
            return {cause: time / self.added for cause, time in self.blame.mean.causes.items()}
        removals = sorted(self.given_back(raw).items(), key=lambda pair: -pair[1]) if raw else []
        return {Cause(name, UNKNOWN): share for name, share in removals}


def explanations_of(result: ExperimentResult) -> list[Explanation]:
    """The most urgent first: missed deadlines, then the largest slowdown."""
    return sorted(_explanations(result), key=_urgency, reverse=True)


def _explanations(result: ExperimentResult) -> Iterator[Explanation]:
    for view in by_victim(result).values():
        yield from (Explanation(view, p) for p in view.having("slowdown") if p.scenario != SOLO)


def _urgency(explanation: Explanation) -> tuple[bool, float, float]:
    overrun = max(shares_of(explanation.point, VICTIM), default=0) if explanation.misses else 0
    return explanation.is_slowed, overrun, explanation.point.slowdown
