"""The trials that every hunt starts from: each stressor in each of its modes, at its defaults, on
all the free cores, and on each master alone and on all of them at once. Then each CPU stressor
beside a stressor on every master."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from jostle.base.toml import Table
from jostle.model.features.colours import COLOURS, ColourSettings, colours_by_core
from jostle.workflows.search.mixes import CPU_SLOTS, Candidate, Member, Mix, MixSpace, with_cores
from jostle.workflows.search.optimiser import GivenTrial

_MASTERS_IN_EVERY_MODE = 2  # on further ones, a stressor runs alone only in its default mode
_FULLEST = 0.75  # of their colours; beyond that, random replacement evicts their own lines


def initial_trials_of(mixes: MixSpace) -> list[GivenTrial]:
    """The first trials, less those that the board refuses, which no user can run either."""
    groups: list[list[Member]] = []
    across_masters: dict[str, dict[str, Member]] = defaultdict(dict)
    for slot, candidates in mixes.slots.items():
        for name, candidate in candidates.items() if slot != CPU_SLOTS[1] else ():
            for mode, channels in product(candidate.modes(), _channel_counts(candidate)):
                member = slot, candidate, candidate.fixed | mode | channels
                if _is_tried_alone(mixes, slot, candidate, mode):
                    groups.append([member])
                chosen = {key: value for key, value in mode.items() if value is not False}
                across_masters[f"{name} {chosen}"][slot] = member
                for smaller in _within_colours(mixes, candidate, member[2]):
                    groups.append([(slot, candidate, member[2] | smaller)])
    groups += [list(members.values()) for members in across_masters.values() if len(members) > 1]
    groups += _on_every_core_and_master(mixes)
    found = [with_cores(group, mixes.cores, lambda _: len(mixes.cores)) for group in groups]
    distinct = {repr(mix): mix for mix in found if not mixes.refusal(mix)}
    return [GivenTrial(mixes.choices_for(mix), mix) for mix in distinct.values()]


def _is_tried_alone(mixes: MixSpace, slot: str, candidate: Candidate, mode: Table) -> bool:
    slots = [each for each, there in mixes.slots.items() if candidate.workload.name in there]
    is_default = all(candidate.open_parameters[key].default == mode[key] for key in mode)
    return is_default or slot in slots[:_MASTERS_IN_EVERY_MODE]


def _on_every_core_and_master(mixes: MixSpace) -> list[list[Member]]:
    """Each CPU stressor, beside each master's first stressor that needs no core."""
    on_masters = []
    for slot in (slot for slot in mixes.slots if slot not in CPU_SLOTS):
        if first := next((c for c in mixes.slots[slot].values() if not c.needs_a_core), None):
            on_masters.append((slot, first, first.fixed | next(_channel_counts(first))))
    on_cpus = mixes.slots.get(CPU_SLOTS[0], {}).values() if on_masters else ()
    return [[*on_masters, (CPU_SLOTS[0], each, each.fixed)] for each in on_cpus]


def saturating_mixes(mixes: MixSpace) -> Iterator[Mix]:
    """A stressor on every master and the first CPU stressor, with the masters in each mode, and
    with their usual buffers and their smallest. Those stay in one row, which DRAM serves first.
    Such a mix can starve the cores where none of its parts does much, so a climb may miss it."""
    if all(victim.is_offloaded for victim in mixes.base.solo.victims):
        return
    for group in _on_every_core_and_master(mixes)[:1]:
        modes = (mode for _, each, _ in group[:-1] for mode in each.modes())
        for mode, is_small in product({repr(each): each for each in modes}.values(), (True, False)):
            members = [
                (
                    slot,
                    each,
                    keys | (_smallest_buffers(each) if is_small else {}) | _own(mode, each),
                )
                for slot, each, keys in group[:-1]
            ]
            yield with_cores([*members, group[-1]], mixes.cores, lambda _: len(mixes.cores))


def _own(keys: Table, candidate: Candidate) -> Table:
    return {name: value for name, value in keys.items() if name in candidate.open_parameters}


def _smallest_buffers(candidate: Candidate) -> Table:
    sizes = {name: each for name, each in candidate.open_parameters.items() if each.from_board}
    return {name: each.search[0] for name, each in sizes.items() if each.search}


def _channel_counts(candidate: Candidate) -> Iterator[Table]:
    """The counts of channels to try: the default, and then all that are free."""
    declaration = candidate.workload.declaration
    name = declaration.needs.master.channels if declaration.needs.master else None
    if name is None or name in candidate.fixed:
        yield {}
        return
    parameter = declaration.parameters[name]
    for count in parameter.number(parameter.default, 1), parameter.bounds()[1]:
        yield {name: min(count, candidate.channels)}


def _within_colours(mixes: MixSpace, candidate: Candidate, keys: Table) -> list[Table]:
    """Sizes that would fit the LLC, at each halving until they fit the stressors' colours of it.
    Otherwise few colours would seem to stop a stressor that aims at the LLC, by sending it to DRAM.
    The last halving alone will not do, since it may fit the L1."""
    solo = mixes.base.solo
    settings = COLOURS.settings(solo.experiment)
    if settings == ColourSettings() or candidate.workload.declaration.needs.master:
        return []
    llc = solo.board.geometry["l2_size"]
    count = COLOURS.count(solo.board)
    by_core = colours_by_core(
        settings, dict.fromkeys(mixes.cores, ("colours.stressors", settings.stressors)), (), count
    )
    share = min(map(len, by_core.values()), default=count) / count
    room = _FULLEST * llc * share / len(mixes.cores)
    values = mixes.values(candidate, keys)
    smaller: dict[int, Table] = defaultdict(dict)
    for name, parameter in candidate.open_parameters.items():
        if parameter.type == "size" and parameter.from_board:
            size = parameter.number(values[name], 0)
            if room < size < llc:
                for halvings in range(1, math.ceil(math.log2(size / room)) + 1):
                    smaller[halvings][name] = parameter.show(parameter.nearest(size >> halvings))
    return list(smaller.values())
