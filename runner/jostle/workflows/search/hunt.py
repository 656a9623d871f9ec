"""Searches for the stressors that slow the victim most."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import optuna

from jostle.backends.accounting import Detail
from jostle.base.progress import Progress
from jostle.base.spelling import fold
from jostle.base.toml import Table
from jostle.workflows.search.base_experiment import BaseExperiment, require_latency
from jostle.workflows.search.climb import Climb, ScoredMix
from jostle.workflows.search.initial_trials import initial_trials_of
from jostle.workflows.search.mixes import HuntScope, Mix, MixSpace
from jostle.workflows.search.optimiser import GivenTrial, SearchBudget, optimise
from jostle_analysis.results.blame.explanations import explanations_of
from jostle_analysis.results.effects import effect
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.search.journal import Choice, Trial
from jostle_analysis.results.search.runs import parts_folder, point_of
from jostle_analysis.results.terms import HUNT
from jostle_analysis.studies.searches.hunt import WHOLE, WINNER_FILE

_LONGEST_NAME = 28
_TIMED_OUT = 1e18  # worse than any latency


@dataclass
class _Hunt:
    base: BaseExperiment
    mixes: MixSpace
    statistic: str
    climb: Climb
    has_stopped_the_victim: bool = False

    def initial_trials(self) -> list[GivenTrial]:
        return initial_trials_of(self.mixes)

    def guided_trials(self, count: int) -> list[GivenTrial]:
        mixes = self.climb.propose(count)
        return [GivenTrial(self.mixes.choices_for(mix), mix, is_start=False) for mix in mixes]

    def is_solved(self) -> bool:
        return self.has_stopped_the_victim

    def suggest(self, trial: optuna.Trial) -> Table:
        return self.mixes.suggest(trial)

    def refusal(self, keys: Table) -> str | None:
        return self.mixes.refusal(keys)

    def scores(self, trials: Sequence[Trial], folder: Path) -> list[float | None]:
        scenarios = {trial.name: with_unique_names(trial.name, trial.keys) for trial in trials}
        config = self.base.with_one_repeat(self.base.with_only_scenarios(scenarios))
        result = self.base.run(config, folder, accounting=Detail.CAUSES)
        require_latency(result)
        scores = [self._score(result, point_of(result, name)) for name in scenarios]
        self.has_stopped_the_victim |= _TIMED_OUT in scores
        scored = [
            ScoredMix(trial.keys, score, _blame_by_slot(result, trial))
            for trial, score in zip(trials, scores, strict=True)
            if score is not None
        ]
        self.climb.learn([trial.keys for trial in trials], scored)
        return scores

    def _score(self, result: ExperimentResult, point: Point) -> float | None:
        if point.victim_timed_out:
            return _TIMED_OUT
        return effect(result, point, self.statistic)


def _blame_by_slot(result: ExperimentResult, trial: Trial) -> dict[tuple[str, str], float]:
    """What each slot's stressor takes at each channel, from the victim that suffers most."""
    slots = dict(zip(with_unique_names(trial.name, trial.keys), trial.keys, strict=True))
    own = next((c for c in explanations_of(result) if c.point.scenario == trial.name), None)
    charged = own.blame.mean.by_channel() if own and own.blame else {}
    return {(slots[name], channel): t for (name, channel), t in charged.items() if name in slots}


def with_unique_names(scenario: str, mix: Mix) -> Mix:
    """The mix with the scenario's name before each stressor's, so that no two scenarios clash."""
    return {f"{scenario}-{slot}"[:_LONGEST_NAME]: keys for slot, keys in mix.items()}


def hunt(
    base: BaseExperiment,
    folder: Path,
    budget: SearchBudget,
    statistic: str,
    scope: HuntScope,
    progress: Progress,
    words: Sequence[str] | None = None,
) -> Choice:
    """Runs a hunt into the folder. A larger budget goes on where the last one ended."""
    mixes, raw = MixSpace(base, scope), folder / "raw"
    options = {"statistic": statistic, "sampler": budget.sampler, "stressors": mixes.kinds}
    with base.claim(folder, HUNT, options | {"fixed": list(scope.fixed)}, words):
        problem = _Hunt(base, mixes, statistic, Climb(mixes))
        journal, ranked = optimise(problem, raw, budget, base.choices.seed, progress, "Hunting")
        best, scenario = ranked[0], free_name(base)
        variants = mixes.variants(best.keys)
        parts = {f"part-{number}": words for number, words in enumerate(variants, start=1)}
        winner = Choice(name=best.name, keys=best.keys, scenario=scenario, parts=parts)

        both = base.with_scenario(scenario, with_unique_names(scenario, best.keys))
        progress("Measuring the winner again", 0, 1)
        base.run_fresh(both.config, raw, winner.name)
        progress("Taking the winner apart", 0, 1)
        apart = {WHOLE: best.keys} | {name: variants[words] for name, words in parts.items()}
        scenarios = {name: with_unique_names(name, mix) for name, mix in apart.items()}
        base.run(
            base.with_one_repeat(base.with_only_scenarios(scenarios)), parts_folder(raw, winner)
        )

        both.write(folder / WINNER_FILE, f"The scenario {scenario} is what jostle hunt found.")
        journal.choice = winner
        journal.save(raw)
    return winner


def free_name(base: BaseExperiment) -> str:
    """A name for the winner's scenario that the experiment does not use yet."""
    experiment = base.solo.experiment
    taken = [fold(name) for name in (*experiment.stressors, *experiment.scenarios)]
    names = (f"winner{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not any(each.startswith(name) for each in taken))
