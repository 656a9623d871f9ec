"""The mitigations that a tuning chooses from. Each feature offers its own knobs."""

import optuna

from jostle.base.keys import is_within
from jostle.base.toml import Table
from jostle.model.feature import Interference
from jostle.model.features import features_of
from jostle.model.features.colours import COLOURS, HOST_COLOURS
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle.workflows.search.optimiser import InitialTrial
from jostle_analysis.errors import InputError


class MitigationSpace:
    """A tuning's search space."""

    def __init__(self, base: BaseExperiment, victims_interfere: bool) -> None:
        """With `victims_interfere`, one victim of several may be held back for the others."""
        solo, is_one = base.solo, len(base.solo.victims) == 1
        stressors = [j.instance for p in base.sweep.points for j in p.jobs if j.is_stressor]
        if not stressors and is_one:
            raise InputError("the experiment has no stressor; tune what jostle hunt writes for it")
        victims_masters = {each.master for each in solo.victims}
        interference = Interference(
            solo,
            has_cpu_stressors=any(not each.master and not each.is_on_r5 for each in stressors),
            masters=sorted({e.master for e in stressors if e.master} - victims_masters),
            victims_interfere=victims_interfere and not is_one,
        )
        self._base = base
        self._knobs = [k for each in features_of(solo.board) for k in each.knobs(interference)]
        if not self._knobs:
            raise InputError(
                f"the {solo.board.name} has no mitigation for these stressors that the experiment "
                "leaves open; remove its own, or name another --board"
            )

    def suggest(self, trial: optuna.Trial) -> Table:
        """The keys of one trial. An optional knob is left out if it cannot go with those before
        it, as large pages cannot with colours."""
        keys: Table = {}
        for knob in self._knobs:
            if trial.suggest_categorical(knob.name, [False, True]):
                more = keys | knob.keys(trial)
                keys = keys if knob.strictest is None and self.refusal(more) else more
        return keys

    def initial_trials(self) -> list[InitialTrial]:
        """The first trials: the strictest regulation, with colours, without them and with the
        host's too, so that even a short search has an answer if there is one."""
        choices: Table = {knob.name: knob.strictest is not None for knob in self._knobs}
        if not any(choices.values()):
            return []
        for knob in self._knobs:
            choices |= knob.strictest or {}
        if COLOURS.key not in choices:
            return [InitialTrial(choices)]
        trials = [choices, choices | {COLOURS.key: False}]
        trials += [choices | {HOST_COLOURS: True}] * (HOST_COLOURS in choices)
        return list(map(InitialTrial, trials))

    def refusal(self, keys: Table) -> str | None:
        return self._base.refusal(self._base.config.changed(keys))

    def groups(self, keys: Table) -> list[list[str]]:
        """The keys of each mitigation that is in use."""
        groups = ([key for key in keys if is_within(key, knob.name)] for knob in self._knobs)
        return [group for group in groups if group]
