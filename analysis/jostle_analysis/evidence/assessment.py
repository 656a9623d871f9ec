"""For one board and each of its channels: who used it, the worst effect, and what remained."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from jostle_analysis.account import Row
from jostle_analysis.effects import share_left
from jostle_analysis.evidence.channels import UNPROVEN, Channel
from jostle_analysis.evidence.observations import Observation
from jostle_analysis.wording import NO_EFFECT, interval_in_words

EXERCISED, NOT_PROVEN, UNTESTED = "exercised", "not proven by a counter", "untested"
_LEAST_REMOVED = 0.1  # of what the stressors add


@dataclass(frozen=True)
class Assessment:
    channel: Channel
    seen: Sequence[Observation]
    """All of the board's."""

    @cached_property
    def _uses(self) -> list[tuple[Observation, dict[str, str]]]:
        """The unmitigated points that used it, the worst first, with each stressor's proof."""
        uses = []
        for each in sorted(self.seen, key=lambda each: -each.slowdown):
            found = {name: self.channel.proof(each, name) for name in each.stressors}
            if not each.mitigation and (proofs := {n: p for n, p in found.items() if p}):
                uses.append((each, proofs))
        return uses

    @property
    def status(self) -> str:
        proofs = {proof for _, found in self._uses for proof in found.values()}
        return UNTESTED if not proofs else NOT_PROVEN if proofs == {UNPROVEN} else EXERCISED

    def stressors(self) -> list[Row]:
        """Each kind once, in its worst point."""
        rows: dict[str, Row] = {}
        for each, proofs in self._uses:
            for name, proof in proofs.items():
                kind, master = (each.keys.get(f"stressors.{name}.{k}") for k in ("kind", "master"))
                title = f"{kind} on {master}" if master else str(kind)
                rows.setdefault(title, {"stressor": title, "shown by": proof, "in": each.where})
        return list(rows.values())

    def effects(self) -> list[Row]:
        """For each victim: its worst point, and the best mitigation of that very set-up. If it
        had none, the worst that had one follows."""
        mitigated = {each.set_up for each in self.seen if each.mitigation}
        worst: dict[tuple[str, bool], Observation] = {}
        for each, _ in self._uses:
            if (each.victim, True) not in worst:
                worst.setdefault((each.victim, each.set_up in mitigated), each)
        return [self._effect(each) for each in worst.values()]

    def _effect(self, worst: Observation) -> Row:
        ratio = worst.point.paired_slowdown
        doubt = f", {NO_EFFECT}" if ratio and not ratio.differs_from_one else ""
        row = {
            "victim": worst.victim,
            "beside": f"{worst}{interval_in_words(worst.point)}{doubt}",
            "slowdown": worst.slowdown,
            "longest (ns)": worst.point.metrics["latency"].statistics.max,
            "in": worst.where,
        }
        return row | self._remedy(worst)

    def _remedy(self, worst: Observation) -> Row:
        """A mitigation counts by its worst run, against the unmitigated solo latency."""
        by_mitigation: dict[str, Observation] = {}
        for each in sorted(self.seen, key=_mean):
            if each.mitigation and each.set_up == worst.set_up:
                by_mitigation[each.mitigation] = each
        if not by_mitigation:
            return {"mitigation": "none was tried against it"}
        best = min(by_mitigation.values(), key=_mean)
        remains = worst.slowdown * _mean(best) / _mean(worst)
        helps = worst.slowdown - remains > _LEAST_REMOVED * abs(worst.slowdown - 1)
        left = share_left(best.point, worst.point)
        others = [each for each in self.seen if each.victim == worst.victim]
        under_it = max((e for e in others if e.mitigation == best.mitigation), key=_mean)
        return {
            "mitigation": best.mitigation + ("" if helps else " (no help)"),
            "slowdown left": remains,
            "others keep (%)": None if left is None else 100 * left,
            "mitigated in": best.where,
            "worst slowdown of any stressor under it": max(under_it.slowdown, best.slowdown),
        }


def _mean(seen: Observation) -> float:
    return seen.point.metrics["latency"].mean
