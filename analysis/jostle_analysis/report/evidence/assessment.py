"""One channel of one board: its stressors, their worst effect, and what a mitigation left."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from jostle_analysis.report.evidence.baselines import Baselines
from jostle_analysis.report.evidence.channels import UNPROVEN, Channel
from jostle_analysis.report.evidence.observations import Observation
from jostle_analysis.results.blame.explanations import LEAST_SHARE
from jostle_analysis.results.effects import LEAST_REMOVED, share_left
from jostle_analysis.results.wording import NO_EFFECT, interval_in_words
from jostle_analysis.studies.conclusions import Row

EXERCISED, NOT_PROVEN, UNTESTED = "exercised", "not proven by a counter", "untested"
ONLY_MITIGATED = "only under a mitigation"
WORST_UNDER_IT = "worst seen under it"
DID_NOT_FINISH = "the victim did not finish"
BLAME = "blame"
_LEAST_NAMED = 0.01


@dataclass(frozen=True)
class Assessment:
    channel: Channel
    observations: Sequence[Observation]
    """All observations of the board, on any channel."""
    baselines: Baselines
    trials: Sequence[Observation] = ()
    """The trials of searches, which count only towards the longest latency."""
    timed_out: Sequence[Observation] = ()
    """The points in which the victim did not finish. They have no counters to show a channel."""

    def _proofs(self, observation: Observation) -> dict[str, str]:
        found = {name: self.channel.proof(observation, name) for name in observation.stressors}
        blamed = {
            name: f"the waits: {share:.0%} of the added time"
            for name, share in observation.blame_at(self.channel.name).items()
            if name in found and share >= LEAST_SHARE
        }
        return blamed | {name: proof for name, proof in found.items() if proof}

    @cached_property
    def _uses(self) -> list[tuple[Observation, dict[str, str]]]:
        """The points that used the channel, the worst first, with each stressor's proof. Mitigated
        ones count only if there are no others."""
        worst_first = sorted(self.observations, key=lambda each: -each.slowdown)
        uses = [(each, proofs) for each in worst_first if (proofs := self._proofs(each))]
        return [use for use in uses if not use[0].mitigation] or uses

    @property
    def status(self) -> str:
        if not self._uses:
            return UNTESTED
        if self._uses[0][0].mitigation:
            return ONLY_MITIGATED
        proofs = {proof for _, found in self._uses for proof in found.values()}
        return NOT_PROVEN if proofs == {UNPROVEN} else EXERCISED

    def stressors(self) -> list[Row]:
        """A row for each kind of stressor, from its worst point."""
        rows: dict[str, Row] = {}
        for each, proofs in self._uses:
            for name, proof in proofs.items():
                kind, master = (each.keys.get(f"stressors.{name}.{k}") for k in ("kind", "master"))
                title = f"{kind} on {master}" if master else str(kind)
                rows.setdefault(title, {"stressor": title, "shown by": proof, "in": each.where})
        return list(rows.values())

    def effects(self) -> list[Row]:
        """A row for each victim, with its worst point and the best mitigation of that set-up. If
        that set-up had no mitigation, a row for the worst set-up that had one follows."""
        mitigated = {each.set_up for each in self.observations if each.mitigation}
        worst: dict[tuple[str, bool], Observation] = {}
        for each, _ in self._uses:
            if (each.victim, True) not in worst:
                worst.setdefault((each.victim, each.set_up in mitigated), each)
        return [self._effect(each) | self._blame(each) for each in worst.values()]

    def _blame(self, worst: Observation) -> Row:
        """Who took time at this channel, in the victim's worst point whose waits were counted."""
        for each, _ in self._uses:
            if each.victim == worst.victim and each.point.waits:
                shares = each.blame_at(self.channel.name).items()
                named = [f"{name} {share:.0%}" for name, share in shares if share >= _LEAST_NAMED]
                where = {} if each is worst else {"blame is from": f"{each}, in {each.where}"}
                return {BLAME: ", ".join(named) or "none"} | where
        return {}

    def _effect(self, worst: Observation) -> Row:
        if worst.mitigation:
            known = {"victim": worst.victim, "mitigation": worst.mitigation + worst.doubt}
            return known | self._worst_under(worst)
        ratio = worst.point.slowdown_interval
        doubt = f", {NO_EFFECT}" if ratio and not ratio.differs_from_one else ""
        row = {
            "victim": worst.victim,
            "beside": f"{worst}{interval_in_words(worst.point)}{doubt}",
            "slowdown": worst.slowdown,
            "baseline (ns)": self.baselines.of(worst),
            "in": worst.where,
            "longest (ns)": _longest(
                each for each in self._similar_with_trials(worst) if self._proofs(each)
            ),
        }
        if late := _similar(worst, self.timed_out):
            row["worse, on an unknown channel"] = f"{DID_NOT_FINISH} in {late[0].where}"
        return row | self._best_mitigation(worst)

    def _best_mitigation(self, worst: Observation) -> Row:
        """The best mitigation. Each is judged by its worst run."""
        by_mitigation: dict[str, Observation] = {}
        for each in sorted(self.observations, key=_mean):
            if each.mitigation and each.set_up == worst.set_up:
                by_mitigation[each.mitigation] = each
        if not by_mitigation:
            return {"mitigation": "none was tried against it"}
        best = min(by_mitigation.values(), key=lambda each: (bool(each.doubt), _mean(each)))
        remains = best.mean / (self.baselines.of(best) or worst.mean / worst.slowdown)
        helps = worst.slowdown - remains > LEAST_REMOVED * abs(worst.slowdown - 1)
        left = share_left(best.point, worst.point)
        return {
            "mitigation": best.mitigation + ("" if helps else " (no help)") + best.doubt,
            "slowdown left": remains,
            "others keep (%)": None if left is None else 100 * left,
            "mitigated in": best.where,
        } | self._worst_under(best)

    def _worst_under(self, mitigated: Observation) -> Row:
        """The worst under that mitigation, beside any stressor."""
        late = _similar(mitigated, self.timed_out)
        worst = late[0] if late else max(_similar(mitigated, self.observations), key=_mean)
        return {
            WORST_UNDER_IT: DID_NOT_FINISH if late else self.baselines.slowdown(worst),
            "its baseline (ns)": None if late else self.baselines.of(worst),
            "that was beside": f"{worst}, in {worst.where}",
            "longest under it (ns)": None
            if late
            else _longest(self._similar_with_trials(mitigated)),
        }

    def _similar_with_trials(self, one: Observation) -> list[Observation]:
        return _similar(one, [*self.observations, *self.trials])


def _similar(one: Observation, others: Sequence[Observation]) -> list[Observation]:
    """Those of `others` that have the same victim and the same mitigation as `one`."""
    own = one.victim_set_up, one.mitigation
    return [each for each in others if (each.victim_set_up, each.mitigation) == own]


def _longest(observations: Iterable[Observation]) -> float:
    return max(each.point.metrics["latency"].statistics.max for each in observations)


def _mean(observation: Observation) -> float:
    return observation.mean
