"""Optuna's loop, in batches. A batch is proposed whole and from a seed of its own, so neither the
number of boards nor an interruption changes a trial."""

import time
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, Protocol, cast

import optuna

from jostle.base.progress import Progress
from jostle.base.toml import Table
from jostle.model.point import seed_from
from jostle_analysis.base.stored import damaged
from jostle_analysis.errors import JostleError
from jostle_analysis.results.search.journal import JOURNAL, JOURNAL_CURE, Batch, Journal, Trial
from jostle_analysis.results.search.runs import batch_folder, load_run

_RANDOM_AT_FIRST = 24
_NO_RESULT = -1e18  # for a trial with no result, so that the sampler learns to avoid its like


@dataclass(frozen=True)
class SearchBudget:
    """How many trials or seconds a search may spend, and how it proposes them."""

    trials: int
    seconds: float | None = None
    batch: int = 8
    sampler: str = "tpe"

    def next_batch(self, journal: Journal) -> int:
        """The size of the next batch, or 0 if the budget is spent."""
        if self.seconds and sum(each.seconds or 0 for each in journal.batches) >= self.seconds:
            return 0
        return max(min(self.batch, self.trials - len(journal.trials)), 0)


@dataclass(frozen=True)
class GivenTrial:
    """A trial that the problem proposes, and not the sampler."""

    choices: Table
    keys: Table | None = None
    """The exact keys, if the choices only come near to them."""
    is_start: bool = True
    """Whether it comes first, and runs whatever the budget."""


class Problem(Protocol):
    """What a search optimises: a hunt or a tuning."""

    def initial_trials(self) -> Sequence[GivenTrial]: ...

    def guided_trials(self, count: int) -> Sequence[GivenTrial]:
        """Up to that many trials, from the scores so far. The sampler proposes the rest."""

    def is_solved(self) -> bool:
        """Whether no trial could score more than one has."""

    def suggest(self, trial: optuna.Trial) -> Table:
        """The keys of a trial."""

    def refusal(self, keys: Table) -> str | None: ...

    def scores(self, trials: Sequence[Trial], folder: Path) -> list[float | None]:
        """Runs them into the folder. More is better, and None is no result."""


class _Replay:
    """A trial of the journal, put to the optimiser again. A stored choice can be checked only
    here, where the problem says what it may be."""

    def __init__(self, study: optuna.Study, stored: Trial, raw: Path) -> None:
        study.enqueue_trial(stored.choices)
        self._asked, self._stored, self._path = study.ask(), stored, raw / JOURNAL

    def suggest_categorical(self, name: str, choices: Sequence[Any]) -> Any:
        self._require(name, self._stored.choices.get(name, choices[0]) in choices)
        return self._asked.suggest_categorical(name, choices)

    def suggest_int(self, name: str, low: int, high: int, log: bool = False) -> int:
        value = self._stored.choices.get(name, low)
        self._require(name, isinstance(value, int) and (value > 0 or not log))
        # A start that is one of the experiment's own stressors may lie outside the range.
        return min(max(self._asked.suggest_int(name, low, high, log=log), low), high)

    def _require(self, name: str, is_valid: bool) -> None:
        if not is_valid:
            key = f"choices.{name} of {self._stored.name}"
            raise damaged(self._path, key, "is not a value that this search tries", JOURNAL_CURE)


def optimise(
    problem: Problem, raw: Path, budget: SearchBudget, seed: int, progress: Progress, stage: str
) -> tuple[Journal, list[Trial]]:
    """Goes on from the journal in `raw`. Returns it, and the trials with a result, best first.
    There is at least one."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
    study = optuna.create_study(direction="maximize")
    journal, scored, initial_trials = Journal.load(raw), [], problem.initial_trials()
    for index in count():
        study.sampler = _sampler(budget.sampler, seed_from(f"{seed} {index}") % 2**32)
        progress(
            stage, len(study.trials), max(budget.trials, len(initial_trials), len(journal.trials))
        )
        if index < len(journal.batches):
            stored = journal.batches[index].trials
            _guided(
                problem, budget, sum(not each.is_start for each in stored)
            )  # as it was asked then
            for trial in stored:
                problem.suggest(cast(optuna.Trial, _Replay(study, trial, raw)))
        elif wanted := _next_batch(problem, initial_trials, budget, journal):
            journal.batches.append(Batch(trials=[_propose(problem, study, s) for s in wanted]))
            journal.choice = None
            journal.save(raw)
        else:
            break
        batch, start = journal.batches[index], time.monotonic()
        scores = problem.scores(batch.runnable, batch_folder(raw, index)) if batch.runnable else []
        found = {t.number: s for t, s in zip(batch.runnable, scores, strict=True) if s is not None}
        for trial in batch.trials:
            study.tell(trial.number - 1, found.get(trial.number, _NO_RESULT))
        scored += [(found[trial.number], trial) for trial in batch.trials if trial.number in found]
        if batch.seconds is None:
            batch.seconds = time.monotonic() - start
            journal.save(raw)
        tried = sum(len(each.runnable) for each in journal.batches[: index + 1])
        if not scored and tried >= _RANDOM_AT_FIRST:  # the sampler has nothing to learn from
            break
    if not scored:
        raise JostleError(f"no trial gave a result{_first_reason(journal, raw)}; see {raw}")
    return journal, [trial for _, trial in sorted(scored, key=lambda pair: -pair[0])]


def _first_reason(journal: Journal, raw: Path) -> str:
    ran = (batch_folder(raw, index) for index, each in enumerate(journal.batches) if each.runnable)
    voids = (point.cause for folder in ran for point in load_run(folder).points)
    reason = next(filter(None, chain(voids, (trial.refusal for trial in journal.trials))), None)
    return f", the first because {reason}" if reason else ""


def _next_batch(
    problem: Problem, initial_trials: Sequence[GivenTrial], budget: SearchBudget, journal: Journal
) -> list[GivenTrial | None]:
    """The next batch's trials. None stands for one that the sampler proposes."""
    left: list[GivenTrial | None] = list(initial_trials[len(journal.trials) :][: budget.batch])
    if problem.is_solved():
        return left
    left += _guided(problem, budget, budget.next_batch(journal) - len(left))
    return left + [None] * (budget.next_batch(journal) - len(left))


def _guided(problem: Problem, budget: SearchBudget, count: int) -> Sequence[GivenTrial]:
    """Random search is a control, and so gets no guidance."""
    return problem.guided_trials(count) if count > 0 and budget.sampler != "random" else ()


def _propose(problem: Problem, study: optuna.Study, start: GivenTrial | None) -> Trial:
    if start:
        study.enqueue_trial(start.choices)
    asked = study.ask()
    suggested = problem.suggest(asked)
    keys = (start and start.keys) or suggested
    return Trial(
        number=asked.number + 1,
        choices=asked.params,
        keys=keys,
        refusal=problem.refusal(keys),
        is_start=start is not None and start.is_start,
    )


def _sampler(name: str, seed: int) -> optuna.samplers.BaseSampler:
    if name == "random":
        return optuna.samplers.RandomSampler(seed)
    return optuna.samplers.TPESampler(
        seed=seed, n_startup_trials=_RANDOM_AT_FIRST, multivariate=False, constant_liar=True
    )
