"""The waits that a victim has beside others and not alone, by who caused them and where.

Nothing here is scaled to the time that was added, so the shares need not add up to 1.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from jostle_analysis.results.blame.stored import (
    HYPERVISOR,
    ITSELF,
    REFRESH,
    PointWaits,
    Profile,
    VictimWaits,
    Wait,
)
from jostle_analysis.results.result import ExperimentResult, Point

_EVICTIONS = "llc-space", "tbu", "tcu"
_LEAST_OF_EVICTIONS = 0.1  # for a culprit to count as an evictor too
_CHANNELS = {"llc-space": "LLC space", "llc-bank": "LLC bank", "tbu": "TBU", "tcu": "TCU"}

_Key = TypeVar("_Key")


class Cause(NamedTuple):
    culprit: str
    resource: str


def channel_of(resource: str) -> str:
    """The evidence's name for the channel that the resource is, or is a part of."""
    return "DRAM" if resource.startswith("dram-") else _CHANNELS.get(resource, resource)


@dataclass(frozen=True)
class Blame:
    """Nanoseconds for each of the victim's operations. Each mapping has the largest first."""

    alone: float
    added: float
    causes: dict[Cause, float]
    in_misses_of: dict[tuple[Cause, str], float]
    """What a culprit is charged for waits within the misses that another one causes. That would go
    with either of them."""
    behind_itself: float
    """The change in its waits behind its own requests, which `causes` has shared out."""
    code: dict[tuple[str, str], float]
    """By function and source line."""
    buffers: dict[str, float]

    @property
    def explained(self) -> float:
        return sum(self.causes.values()) / self.added

    def by_culprit(self) -> dict[str, float]:
        return summed((cause.culprit, time) for cause, time in self.causes.items())

    def by_channel(self) -> dict[Cause, float]:
        """As `causes`, with the evidence's channels in place of the resources."""
        pairs = self.causes.items()
        return summed((Cause(each.culprit, channel_of(each.resource)), t) for each, t in pairs)


@dataclass(frozen=True)
class PointBlame:
    mean: Blame
    worst: Blame
    """The longest sample, against the solo mean."""
    waits: VictimWaits


def summed(pairs: Iterable[tuple[_Key, float]]) -> dict[_Key, float]:
    totals: dict[_Key, float] = defaultdict(float)
    for key, time in pairs:
        totals[key] += time
    return dict(sorted(totals.items(), key=lambda item: -item[1]))


def blame_of(view: ExperimentResult, point: Point) -> PointBlame | str | None:
    """The blame for one victim's view of a point, or why there is none. None if its waits were not
    counted."""
    found = []
    for each in point, view.control_of(point):
        if each.waits is None or each.void:
            return None
        stored = PointWaits.read(each.waits)
        if view.victim not in stored.victims:
            return stored.unavailable.get(view.victim)
        found.append(stored.victims[view.victim])
    beside, alone = found
    return PointBlame(compare(beside.mean, alone.mean), compare(beside.worst, alone.mean), beside)


def compare(beside: Profile, alone: Profile) -> Blame:
    charged, baseline = _charged(beside.waits), _charged(alone.waits)
    causes = _difference(
        ((cause, wait.ns) for cause, wait in charged), ((cause, w.ns) for cause, w in baseline)
    )
    causes, behind_itself = _without_own_waits(causes)
    overlaps = summed(
        ((Cause(wait.evictor, wait.evicted_from), cause.culprit), wait.ns)
        for cause, wait in charged
        if wait.evictor and wait.evicted_from and cause.culprit != wait.evictor
        if cause.resource != wait.evicted_from
    )
    code = ([((row.function, row.line), row.ns) for row in p.code] for p in (beside, alone))
    buffers = ([(row.buffer, row.ns) for row in each.buffers] for each in (beside, alone))
    added = beside.latency_ns - alone.latency_ns
    sites = _difference(*code), _difference(*buffers)
    return Blame(alone.latency_ns, added, causes, overlaps, behind_itself, *sites)


def _difference(
    more: Iterable[tuple[_Key, float]], less: Iterable[tuple[_Key, float]]
) -> dict[_Key, float]:
    return summed([*more, *((key, -time) for key, time in less)])


def _charged(waits: list[Wait]) -> list[tuple[Cause, Wait]]:
    evictors = evictors_among(waits)
    return [(cause_of(wait, evictors), wait) for wait in waits]


def evictors_among(waits: Iterable[Wait]) -> set[Cause]:
    """Those that cause a notable part of the victim's misses in some cache."""
    misses = summed((Cause(w.culprit, w.resource), w.ns) for w in waits if w.resource in _EVICTIONS)
    totals = summed((cause.resource, time) for cause, time in misses.items())
    return {c for c, time in misses.items() if time >= _LEAST_OF_EVICTIONS * totals[c.resource]}


def cause_of(wait: Wait, evictors: set[Cause]) -> Cause:
    """A miss is charged to whoever evicted the line or entry, with all that it waits for. Only a
    wait behind a master that evicts nothing stays that master's, or it would seem harmless."""
    if not (wait.evictor and wait.evicted_from):
        return Cause(wait.culprit, wait.resource)
    if wait.culprit in (ITSELF, REFRESH):
        return Cause(wait.evictor, wait.evicted_from)
    as_evictor = Cause(wait.culprit, wait.evicted_from)
    is_evictor = wait.culprit == wait.evictor or as_evictor in evictors
    stays = wait.resource in _EVICTIONS or not is_evictor
    return Cause(wait.culprit, wait.resource) if stays else as_evictor


def _without_own_waits(causes: Mapping[Cause, float]) -> tuple[dict[Cause, float], float]:
    """Requests that are held up also wait longer behind each other, or shorter if they no longer
    come in bunches. That is the doing of those who hold them up, so it is shared among them."""
    own = sum(time for cause, time in causes.items() if cause.culprit == ITSELF)
    others = {cause: time for cause, time in causes.items() if cause.culprit != ITSELF}
    rivals = {c: time for c, time in others.items() if time > 0 and c.culprit != HYPERVISOR}
    if abs(own) >= (total := sum(rivals.values())):
        return dict(causes), 0
    shared = [(cause, own * time / total) for cause, time in rivals.items()]
    return summed([*others.items(), *shared]), own
