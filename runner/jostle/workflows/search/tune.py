"""Searches for the settings that keep the victim within its limits, and cost stressors least."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import optuna

from jostle.backends.accounting import Detail
from jostle.base.progress import Progress
from jostle.base.toml import Table
from jostle.workflows.search.base_experiment import BaseExperiment, require_latency
from jostle.workflows.search.hosts import write_host_files
from jostle.workflows.search.hunt import free_name, hunt, with_unique_names
from jostle.workflows.search.mitigations import MitigationSpace
from jostle.workflows.search.mixes import HuntScope, MixSpace
from jostle.workflows.search.optimiser import GivenTrial, SearchBudget, optimise
from jostle_analysis.errors import InputError
from jostle_analysis.report.folder import write_report
from jostle_analysis.results.blame.explanations import explanations_of
from jostle_analysis.results.search.journal import Choice, Trial
from jostle_analysis.results.search.runs import point_of
from jostle_analysis.results.terms import TOGETHER, TUNE
from jostle_analysis.results.verdicts.limit_status import LimitStatus
from jostle_analysis.results.verdicts.limits import Limit
from jostle_analysis.results.verdicts.tuning import Pass, VerificationHunt
from jostle_analysis.studies.searches.tune import HYPERVISOR, TUNED_FILE

_CONFIRMATIONS = 3
_NOISE = 0.005  # of a score; a setting that earns less is dropped


class _Tuning:
    def __init__(self, base: BaseExperiment, folders: Pass, space: MitigationSpace) -> None:
        self._base, self._folders, self._space = base, folders, space
        self._statuses: dict[str, LimitStatus] = {}

    def initial_trials(self) -> list[GivenTrial]:
        return self._space.initial_trials()

    def guided_trials(self, count: int) -> list[GivenTrial]:
        return []

    def is_solved(self) -> bool:
        return False

    def suggest(self, trial: optuna.Trial) -> Table:
        return self._space.suggest(trial)

    def refusal(self, keys: Table) -> str | None:
        return self._space.refusal(keys)

    def scores(self, trials: Sequence[Trial], folder: Path) -> list[float | None]:
        found = self._try({trial.name: trial.keys for trial in trials}, folder)
        self._statuses |= {name: each for name, each in found.items() if each}
        return [each.score if each else None for each in found.values()]

    def choose(self, ranked: Sequence[Trial]) -> Choice:
        """Picks the best trial that also holds on fresh runs, since it may have held by luck. If it
        fails on fresh runs, the next must have the margin that it lacked."""
        most_excess = None
        choices = []
        for trial in ranked:
            excess = self._statuses[trial.name].excess
            if most_excess is not None and excess > most_excess:
                continue
            choice = Choice(name=trial.name, keys=self._simplified(trial))
            config = self._base.config.changed(choice.keys)
            # For deadlines, the first is the very run that a check of the tuned file will make.
            first_offset = 1 if self._folders.limits else 0
            self._base.run_fresh(config, self._folders.raw, choice.name, first_offset)
            fresh = self._folders.on_fresh_runs(choice)
            if fresh and fresh.holds:
                return choice
            choices.append((fresh.score if fresh else -math.inf, choice))
            if len(choices) == _CONFIRMATIONS:
                break
            lacking = fresh.bound if fresh and math.isfinite(fresh.bound) else 1
            most_excess = min(excess / lacking, 1)
        return max(choices, key=lambda pair: pair[0])[1]

    def _simplified(self, trial: Trial) -> Table:
        """The trial's keys, without the settings that make no difference."""
        keys, best = trial.keys, self._statuses[trial.name]
        for group in self._space.groups(keys):
            fewer = {key: value for key, value in keys.items() if key not in group}
            if self.refusal(fewer) is None:
                folder = self._folders.raw / trial.name / f"without-{group[0]}"
                found = self._try({trial.name: fewer}, folder)[trial.name]
                if found and found.breaks <= best.breaks and found.score >= best.score - _NOISE:
                    keys = fewer
        return keys

    def _try(self, cases: dict[str, Table], folder: Path) -> dict[str, LimitStatus | None]:
        config = self._base.with_one_repeat(self._base.config.changed({"cases": cases}))
        return self._folders.by_case(self._base.run(config, folder))


@dataclass(frozen=True)
class Goal:
    limits: Sequence[str]
    passes: int
    scope: HuntScope
    """What its hunts may choose from."""
    hunts: bool = True


def tune(
    base: BaseExperiment,
    folder: Path,
    budget: SearchBudget,
    goal: Goal,
    progress: Progress,
    words: Sequence[str] | None = None,
) -> None:
    """Tunes in passes. What breaks the limits in a pass's hunt joins the scenarios of the next."""
    limits = [Limit.parse(text) for text in goal.limits]
    if limits:  # all these refuse what they must, before the folder is made
        base.require_one_victim("--limit")
    else:
        base.require_deadline("add --limit, as in --limit 1.5x")
    MitigationSpace(base, victims_interfere=True)
    _require_samples(base, limits)
    if goal.hunts:
        MixSpace(base, goal.scope)
    with base.claim(folder, TUNE, asdict(goal) | asdict(budget), words):
        for number in range(1, goal.passes + 1):
            folders = Pass.numbered(folder, number, limits)
            choice = _search(base, folders, budget, progress, f"Tuning, pass {number}")
            if not (fresh := folders.on_fresh_runs(choice)) or not (fresh.holds and goal.hunts):
                break
            verification = _verify_by_hunt(
                base.changed(choice.keys), folders, budget, goal, progress
            )
            if not (violations := verification.next_scenarios()):
                break
            for trial in violations:
                name = free_name(base)
                base = base.with_scenario(name, with_unique_names(name, trial.keys))
        tuned = base.changed(choice.keys)
        write_host_files(tuned, folder / HYPERVISOR)
        tuned.write(folder / TUNED_FILE, "With the settings that jostle tune ended on.")


def _require_samples(base: BaseExperiment, limits: Sequence[Limit]) -> None:
    """Refuses too few samples for the limits, where the count is known before a run. The verdict
    checks it in any case."""
    victim, experiment = base.solo.jobs[0].instance, base.solo.experiment
    for name, parameter in victim.workload.declaration.parameters.items():
        for limit in limits if parameter.split else ():
            rounds = 1 if experiment.repeats else experiment.rounds
            if lack := limit.lack_in(victim.values[name] * rounds):
                raise InputError(lack)


def _verify_by_hunt(
    mitigated: BaseExperiment, folders: Pass, budget: SearchBudget, goal: Goal, progress: Progress
) -> VerificationHunt:
    """Hunts for stressors that break the limits in spite of the chosen settings."""
    hunt(mitigated, folders.hunt, budget, folders.aim, goal.scope, progress)
    write_report(folders.hunt)
    verification = folders.verification_hunt()
    assert verification is not None
    scenario = verification.winner.scenario
    for trial in verification.threats[1:]:
        config = mitigated.with_only_scenarios({scenario: with_unique_names(scenario, trial.keys)})
        mitigated.run_fresh(config, folders.hunt / "raw", trial.name)
    return verification


def _search(
    base: BaseExperiment, folders: Pass, budget: SearchBudget, progress: Progress, stage: str
) -> Choice:
    progress(stage, 0, budget.trials)
    require_latency(free := base.run(base.config, folders.unmitigated, accounting=Detail.CAUSES))
    victims_interfere = False
    if len(free.victims) > 1:
        together = folders.status([point_of(free, TOGETHER)])
        victims_interfere = not (
            together and together.has_margin and base.solo.experiment.stressors
        )
    tuning = _Tuning(
        base, folders, MitigationSpace(base, victims_interfere, explanations_of(free)[:1])
    )
    journal, ranked = optimise(tuning, folders.raw, budget, base.choices.seed, progress, stage)
    progress("Checking the settings on fresh runs", 0, 1)
    journal.choice = tuning.choose(ranked)
    journal.save(folders.raw)
    return journal.choice
