"""The single changes that a hunt makes to a mix, each with how promising it is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from jostle.base.toml import Table
from jostle.model.workload_declaration import Parameter
from jostle.workflows.search.mixes import (
    CPU_SLOTS,
    Candidate,
    Mix,
    MixSpace,
    modes_of,
    span_of,
    with_cores,
)

# How promising each kind of move is. One that changes a stressor is also weighed by its blame.
_SPREAD, _END_OF_RANGE, _FAR_STEP, _NEAR_STEP, _REMOVAL = 0.9, 0.8, 0.4, 0.2, 0.25
_ONE_OF_SEVERAL = 0.5
_LEAST_WEIGHT = 0.25  # a stressor with no blame may only have poor parameters


@dataclass(frozen=True)
class Move:
    name: str
    promise: float
    placed: Mapping[str, Table | None] = field(default_factory=dict)
    """The stressor that each of these slots gets, or None to empty it."""
    changed: Mapping[str, Table] = field(default_factory=dict)
    """The keys that change in each of these slots, with the kind to which they belong."""

    def applied(self, mix: Mix, space: MixSpace) -> Mix:
        tables = {slot: keys for slot, keys in (mix | dict(self.placed)).items() if keys}
        for slot, keys in self.changed.items():
            if slot in tables and tables[slot]["kind"] == keys["kind"]:
                tables[slot] = tables[slot] | keys
        members = [
            (slot, space.candidate_in(slot, tables[slot]), _without_cores(tables[slot]))
            for slot in space.slots
            if slot in tables
        ]
        return with_cores(members, space.cores, lambda _: len(space.cores))


def _without_cores(keys: Table) -> Table:
    return {key: value for key, value in keys.items() if key != "cores"}


def placing(slot: str, keys: Table, promise: float) -> Move:
    own = _without_cores(keys)
    return Move(f"{slot} gets {own}", promise, {slot: own})


def moves_from(mix: Mix, shares: Mapping[str, float], space: MixSpace) -> Iterator[Move]:
    """`shares` has each slot's part of the blame."""
    by_kind: dict[str, list[str]] = {}
    for slot, keys in mix.items():
        by_kind.setdefault(keys["kind"], []).append(slot)
        if len(mix) > 1:
            yield Move(f"{slot} is empty", _REMOVAL, {slot: None})
    for kind, slots in by_kind.items():
        first = max(slots, key=lambda slot: shares.get(slot, 0))
        weight = max(sum(shares.get(slot, 0) for slot in slots), _LEAST_WEIGHT)
        yield from _spreads(first, mix, weight, space)
        groups = [(slots, weight)]
        groups += [
            ([slot], _ONE_OF_SEVERAL * shares.get(slot, 0))
            for slot in slots[: len(slots) * (len(slots) > 1)]
        ]
        for group, own_weight in groups:
            leader = first if first in group else group[0]
            for name, value, promise in _values(
                space.candidate_in(leader, mix[leader]), mix[leader], space
            ):
                having = [s for s in group if name in space.candidate_in(s, mix[s]).open_parameters]
                changed = {slot: {"kind": kind, name: value} for slot in having}
                where = "every" if group is slots else leader
                yield Move(
                    f"{where} {kind}: {name} = {value}", own_weight * promise, changed=changed
                )


def _spreads(slot: str, mix: Mix, weight: float, space: MixSpace) -> Iterator[Move]:
    """The slot's stressor on the other masters that can run it: the idle ones, and then all."""
    if slot in CPU_SLOTS:
        return
    name = space.candidate_in(slot, mix[slot]).workload.name
    copies = {
        other: there.fixed | {k: v for k, v in mix[slot].items() if k in there.open_parameters}
        for other, candidates in space.slots.items()
        if other != slot and (there := candidates.get(name))
    }
    idle = {other: keys for other, keys in copies.items() if other not in mix}
    for placed in filter(None, (idle, copies)):
        yield Move(f"{name} spreads from {slot} to {list(placed)}", _SPREAD * weight, placed)


def _values(
    candidate: Candidate, keys: Table, space: MixSpace
) -> Iterator[tuple[str, object, float]]:
    """Each other value to try for each parameter, with its promise."""
    need, present = candidate.workload.declaration.needs.master, space.values(candidate, keys)
    for name, parameter in candidate.open_parameters.items():
        is_channels = need is not None and name == need.channels
        if modes := modes_of(parameter):
            yield from ((name, mode, _END_OF_RANGE) for mode in modes if mode != present[name])
        elif span := (1, candidate.channels) if is_channels else span_of(parameter):
            numbers = _numbers(parameter, parameter.number(present[name], 0), *span)
            for number, promise in numbers.items():
                yield name, number if parameter.type == "count" else parameter.show(number), promise


def _numbers(parameter: Parameter, present: int, low: int, high: int) -> dict[int, float]:
    wanted = [(present * 2, _NEAR_STEP), (present // 2, _NEAR_STEP)]
    wanted += [(present * 4, _FAR_STEP), (present // 4, _FAR_STEP)]
    wanted += [(high, _END_OF_RANGE), (low, _END_OF_RANGE)]
    found = {parameter.nearest(min(max(each, low), high)): promise for each, promise in wanted}
    return {number: promise for number, promise in found.items() if number != present}
