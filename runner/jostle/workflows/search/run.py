"""Runs `jostle hunt` and `jostle tune` from their options, each into its result folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jostle.base.options import seconds_in
from jostle.base.progress import Progress
from jostle.workflows.run import RESULTS, resumable
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle.workflows.search.hunt import hunt
from jostle.workflows.search.mixes import HuntScope
from jostle.workflows.search.optimiser import SearchBudget
from jostle.workflows.search.tune import Goal, tune
from jostle_analysis.errors import InputError
from jostle_analysis.results.slack import SLACK

_HUNT_TRIALS, _TUNE_TRIALS = 200, 64
_MOST_TRIALS = 10_000


@dataclass(frozen=True)
class SearchOptions:
    """The fields are the commands' options of the same names."""

    trials: int | None = None
    time: str | None = None
    batch: int = 8
    sampler: str = "tpe"
    only: Sequence[str] = ()
    fix: Sequence[str] = ()

    def as_words(self) -> list[str]:
        given = [(name, value) for name, value in vars(self).items() if value is not None]
        return [
            f"--{name}={each}"
            for name, value in given
            for each in ([value] if isinstance(value, int | str) else value)
        ]

    def scope(self) -> HuntScope:
        names = [name for names in self.only for name in names.replace(",", " ").split()]
        return HuntScope(names, list(self.fix))

    def budget(self, usual_trials: int) -> SearchBudget:
        if self.time is None:
            return SearchBudget(self.trials or usual_trials, None, self.batch, self.sampler)
        if not (seconds := seconds_in("--time", self.time)):
            raise InputError(f"--time {self.time} allows no trial; give more")
        return SearchBudget(self.trials or _MOST_TRIALS, seconds, self.batch, self.sampler)


def run_hunt(
    base: BaseExperiment,
    search: SearchOptions,
    statistic: str | None,
    out: Path | None,
    progress: Progress,
) -> Path:
    """Without a statistic, a system is hunted for slack, and a lone victim for its mean."""
    is_several = len(base.solo.victims) > 1
    has_deadline = base.solo.experiment.victims and any(v.deadline for v in base.solo.victims)
    statistic = statistic or (SLACK if is_several or has_deadline else "mean")
    if statistic == SLACK:
        base.require_deadline("hunt one victim's latency")
    else:
        base.require_one_victim(f"--statistic {statistic}")
    folder = out or RESULTS / f"{base.sweep.name}-hunt"
    with resumable("search", folder, base.overwrite):
        words = [*search.as_words(), f"--statistic={statistic}"]
        hunt(base, folder, search.budget(_HUNT_TRIALS), statistic, search.scope(), progress, words)
    return folder


def run_tuning(
    base: BaseExperiment,
    search: SearchOptions,
    limits: Sequence[str],
    passes: int,
    hunts: bool | None,
    out: Path | None,
    progress: Progress,
) -> Path:
    folder = out or RESULTS / f"{base.sweep.name}-tune"
    with resumable("search", folder, base.overwrite):
        goal = Goal(limits, passes, search.scope(), bool(limits) if hunts is None else hunts)
        words = [*search.as_words(), *(f"--limit={each}" for each in limits)]
        words += [f"--passes={passes}", "--hunt" if goal.hunts else "--no-hunt"]
        tune(base, folder, search.budget(_TUNE_TRIALS), goal, progress, words)
    return folder
