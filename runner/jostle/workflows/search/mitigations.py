"""The mitigations that a tuning chooses from. Each feature offers its own knobs."""

from collections.abc import Sequence

import optuna

from jostle.base.keys import is_within
from jostle.base.toml import Table
from jostle.model.feature import Knob
from jostle.model.features.colours import COLOURS, HOST_COLOURS
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle.workflows.search.knobs import knobs_against, open_knobs, strictest_keys
from jostle.workflows.search.optimiser import GivenTrial
from jostle_analysis.errors import InputError
from jostle_analysis.results.blame.explanations import Explanation

_MOST_POINTED_AT = 2


class MitigationSpace:
    """A tuning's search space."""

    def __init__(
        self, base: BaseExperiment, victims_interfere: bool, blamed: Sequence[Explanation] = ()
    ) -> None:
        """The search starts from the settings that the blame of these explanations points at."""
        solo, points = base.solo, base.sweep.points
        if len(points) == 1:
            raise InputError("the experiment has no stressor; tune what jostle hunt writes for it")
        self._base = base
        self._knobs = open_knobs(base, points, victims_interfere)
        self._pointed_at = [
            knobs
            for each in blamed
            for knobs in knobs_against(self._knobs, points[each.point.number], each.shares())
        ][:_MOST_POINTED_AT]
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

    def initial_trials(self) -> list[GivenTrial]:
        """The first trials: what the blame points at. Then the strictest regulation, with colours,
        without them and with the host's too, so that even a short search has an answer if there is
        one."""
        strictest = [knob for knob in self._knobs if knob.strictest is not None]
        uncoloured = [knob for knob in strictest if knob.name != COLOURS.key]
        pointed_at = [
            GivenTrial(self._choices_for(knobs), keys)
            for knobs in self._pointed_at
            if not self.refusal(keys := strictest_keys(knobs))
        ]
        with_host = strictest + [knob for knob in self._knobs if knob.name == HOST_COLOURS]
        general = [
            GivenTrial(self._choices_for(each)) for each in (strictest, uncoloured, with_host)
        ]
        trials = pointed_at + general * bool(strictest)
        return list({repr(trial.choices): trial for trial in trials}.values())

    def _choices_for(self, knobs: Sequence[Knob]) -> Table:
        choices: Table = {knob.name: knob in knobs for knob in self._knobs}
        for knob in self._knobs:
            choices |= knob.strictest or {}
        return choices

    def refusal(self, keys: Table) -> str | None:
        return self._base.refusal(self._base.config.changed(keys))

    def groups(self, keys: Table) -> list[list[str]]:
        """The keys of each mitigation that is in use."""
        groups = ([key for key in keys if is_within(key, knob.name)] for knob in self._knobs)
        return [group for group in groups if group]
