"""Guides a hunt: it changes the worst mix so far in the ways that the blame makes most promising,
and keeps what makes it worse. Chance plays no part, so hunts with different seeds go much alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from jostle.base.toml import Table
from jostle.workflows.search.initial_trials import saturating_mixes
from jostle.workflows.search.mixes import CPU_SLOTS, Mix, MixSpace
from jostle.workflows.search.moves import Move, moves_from, placing

_LEAST_GAIN = 1.02  # for a move to count as a help
_WORTH_RETRYING = 1.1  # how much worse the mix must have got since a move was tried
_RETRY = 0.4  # of its promise
_CHANNELS_BEST, _OTHER_STRESSOR, _LEAST_OF_A_STRESSOR = 1.0, 0.7, 0.3
_LEAST_OF_A_CHANNEL = 0.05  # of the best channel's blame


@dataclass(frozen=True)
class ScoredMix:
    mix: Mix
    score: float
    blame: Mapping[tuple[str, str], float]
    """The time that each slot's stressor takes at each channel. Empty without a virtual board."""


class Climb:
    def __init__(self, space: MixSpace) -> None:
        self._space = space
        empty = dict.fromkeys(space.slots)
        self._saturations = [Move(repr(mix), 1, empty | mix) for mix in saturating_mixes(space)]
        self._scored: list[ScoredMix] = []
        self._seen: set[str] = set()
        self._offered: dict[str, Move] = {}
        self._tries: dict[str, list[float]] = {}
        """The best score at each time that a move was tried."""
        self._helped: list[Move] = []
        """In the last batch, the best first."""

    def learn(self, tried: Sequence[Mix], scored: Sequence[ScoredMix]) -> None:
        """`scored` are those of the tried mixes that gave a result."""
        before = max((each.score for each in self._scored), default=0)
        for identity in map(self._identity, tried):
            self._seen.add(identity)
            if move := self._offered.get(identity):
                self._tries.setdefault(move.name, []).append(before)
        better = sorted(
            (e for e in scored if e.score > _LEAST_GAIN * before), key=lambda e: -e.score
        )
        self._helped = [move for e in better if (move := self._offered.get(self._identity(e.mix)))]
        self._scored += scored

    def propose(self, count: int) -> list[Mix]:
        """Fewer, or none, if no move is left to try."""
        self._offered = {}
        best = max(self._scored, key=lambda each: each.score, default=None)
        return list(islice(self._new_mixes(best), count)) if best and best.score > 0 else []

    def _new_mixes(self, best: ScoredMix) -> Iterator[Mix]:
        for move in *self._saturations, *self._combinations(), *self._by_promise(best):
            mix = move.applied(best.mix, self._space)
            identity = self._identity(mix)
            if mix and identity not in self._seen and identity not in self._offered:
                if self._space.refusal(mix):
                    self._seen.add(identity)
                else:
                    self._offered[identity] = move
                    yield mix

    def _combinations(self) -> Iterator[Move]:
        """The moves that helped, other than the best, made on top of it: all at once, then each."""
        if len(others := self._helped[1:]) > 1:
            placed: dict[str, Table | None] = {}
            changed: dict[str, Table] = {}
            for move in reversed(self._helped):
                placed |= move.placed
                for slot, keys in move.changed.items():
                    changed[slot] = changed.get(slot, {}) | keys
            yield Move("all that helped", 1, placed, changed)
        yield from others

    def _by_promise(self, best: ScoredMix) -> list[Move]:
        moves = [*self._starts(), *moves_from(best.mix, _shares(best), self._space)]
        left = [
            replace(move, promise=move.promise * _RETRY ** len(tries))
            for move in moves
            for tries in [self._tries.get(move.name, [])]
            if not tries or best.score > _WORTH_RETRYING * tries[-1]
        ]
        return sorted(left, key=lambda move: -move.promise)

    def _starts(self) -> Iterator[Move]:
        """Moves that bring in each channel's best stressor, and each one that did well alone."""
        charged = [(time, c, s, e.mix[s]) for e in self._scored for (s, c), time in e.blame.items()]
        charged.sort(key=lambda each: each[0])
        bests = {channel: (time, slot, keys) for time, channel, slot, keys in charged}
        for time, slot, keys in bests.values():
            if time >= _LEAST_OF_A_CHANNEL * charged[-1][0]:
                yield from self._placings(slot, keys, _CHANNELS_BEST)
        alone = [
            (e.score, *member) for e in self._scored if len(e.mix) == 1 for member in e.mix.items()
        ]
        for slot in dict.fromkeys(slot for _, slot, _ in alone):
            own = sorted(
                ((s, keys) for s, there, keys in alone if there == slot), key=lambda p: p[0]
            )
            for score, keys in {keys["kind"]: (score, keys) for score, keys in own}.values():
                weight = max(score / own[-1][0] if own[-1][0] > 0 else 0, _LEAST_OF_A_STRESSOR)
                yield from self._placings(slot, keys, _OTHER_STRESSOR * weight)

    def _placings(self, slot: str, keys: Table, promise: float) -> Iterator[Move]:
        """A CPU stressor can take the place of the first one, or a core beside it."""
        if slot not in CPU_SLOTS:
            yield placing(slot, keys, promise)
        else:
            yield placing(CPU_SLOTS[0], keys, promise)
            yield placing(CPU_SLOTS[1], keys, promise / 2)

    def _identity(self, mix: Mix) -> str:
        """The same for mixes that differ only in which defaults they spell out."""
        space = self._space
        filled = {
            s: keys | space.values(space.candidate_in(s, keys), keys) for s, keys in mix.items()
        }
        return repr(sorted((slot, sorted(keys.items())) for slot, keys in filled.items()))


def _shares(scored: ScoredMix) -> dict[str, float]:
    """Each slot's part of the blame. Without any, all have the same."""
    times = dict.fromkeys(scored.mix, 0.0)
    for (slot, _), time in scored.blame.items():
        times[slot] += max(time, 0)
    total = sum(times.values())
    return {slot: time / total if total else 1 / len(times) for slot, time in times.items()}
