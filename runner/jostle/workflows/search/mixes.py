"""The mixes of stressors that a hunt chooses from.

Each DMA master has a slot for one stressor, and the CPUs have two. The victim's cores are left
alone if there are others, since a stressor there would be part of the victim's own partition.
An offloaded stressor takes only the cores that the others leave, and runs without one if need be.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import optuna

from jostle.base.keys import parse_assignment
from jostle.base.spelling import choose
from jostle.base.toml import Table
from jostle.model.workload_declaration import Parameter
from jostle.model.workloads import Workload, workloads_for
from jostle.workflows.search.base_experiment import BaseExperiment
from jostle_analysis.errors import InputError

Mix = dict[str, Table]
"""The stressors of one trial: each one's table, by its slot."""

CPU_SLOTS = "cpu", "cpu2"
_NONE = "none"
_AROUND_DEFAULT = 8  # a factor each way, for a parameter that declares no search


@dataclass(frozen=True)
class HuntScope:
    """What the user allows a hunt to choose from."""

    only: Sequence[str] = ()
    """The stressors that it may use. Without any, all."""
    fixed: Sequence[str] = ()
    """The parameters that it leaves alone, each as STRESSOR.PARAMETER=VALUE."""


@dataclass(frozen=True)
class Candidate:
    """A stressor that can fill a slot."""

    workload: Workload
    fixed: Table
    """The keys that do not vary: its kind, its master if it has one, and what the user fixed."""
    channels: int = 1
    """How many of that master's channels are free."""
    snoops: bool = False

    @property
    def open_parameters(self) -> dict[str, Parameter]:
        need = self.workload.declaration.needs.master
        closed = {*self.fixed, need.coherent if need and not self.snoops else None}
        return {n: p for n, p in self.workload.declaration.parameters.items() if n not in closed}

    @property
    def needs_a_core(self) -> bool:
        return self.workload.declaration.needs.offloaded is not True

    def modes(self) -> list[Table]:
        """Every combination of its choices and flags."""
        axes = {n: modes for n, p in self.open_parameters.items() if (modes := modes_of(p))}
        return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]

    def choices_for(self, values: Table, slot: str) -> Table:
        """The sampler's choices with which `suggest` comes nearest to these parameter values."""
        need, choices = self.workload.declaration.needs.master, {}
        for name, parameter in self.open_parameters.items():
            is_exact = modes_of(parameter) or (need and name == need.channels)
            choice = values[name] if is_exact else _nearest_choice(parameter, values[name])
            if choice is not None:
                choices[f"{slot}.{self.workload.name}.{name}"] = choice
        return choices

    def suggest(self, trial: optuna.Trial, slot: str) -> Table:
        declaration, keys = self.workload.declaration, dict(self.fixed)
        need = declaration.needs.master
        for name, parameter in self.open_parameters.items():
            label = f"{slot}.{self.workload.name}.{name}"
            if need and name == need.channels:
                keys[name] = trial.suggest_int(label, 1, self.channels)
            elif (value := _suggest_value(trial, label, parameter)) is not None:
                keys[name] = value
        counts = {name: value for name, value in keys.items() if isinstance(value, int)}
        for name, least in declaration.needs.at_least.items():
            if name in counts and least in counts:
                keys[name] = max(counts[name], counts[least])
        return keys

    def most_cores(self, keys: Table, free: int) -> int:
        limit = self.workload.declaration.needs.most_cores or ""
        return min(int(limit) if limit.isdecimal() else keys.get(limit, free), free)


Member = tuple[str, Candidate, Table]
"""A slot, the stressor in it, and its keys without the cores."""


def with_cores(members: Sequence[Member], free: Sequence[int], wanted: Callable[[str], int]) -> Mix:
    """Deals the cores out, up to as many as each slot wants. A member that needs a core and finds
    none is left out."""
    needy = [each for each in members if each[1].needs_a_core][: len(free)]
    offloaded = [each for each in members if not each[1].needs_a_core]
    left, cores = list(free), {}
    for group in needy, offloaded:
        group = group[: len(left)]
        for position, (slot, candidate, keys) in enumerate(group, start=1):
            most = candidate.most_cores(keys, len(left) - (len(group) - position))
            count = min(wanted(slot), most) if most > 1 else 1
            cores[slot], left = left[:count], left[count:]
    return {
        slot: keys | ({"cores": cores[slot]} if slot in cores else {})
        for slot, candidate, keys in members
        if slot in cores or not candidate.needs_a_core
    }


def modes_of(parameter: Parameter) -> Sequence[bool | str]:
    if parameter.type == "flag":
        return [False, True]
    return list(parameter.of) if parameter.type == "choice" else []


def _suggest_value(trial: optuna.Trial, label: str, parameter: Parameter) -> object:
    """A value for the parameter, or None to leave it at its default."""
    if modes := modes_of(parameter):
        return trial.suggest_categorical(label, modes)
    if (span := span_of(parameter)) is None:
        return None
    (low, high), step = span, parameter.bounds()[2]
    if parameter.type == "count":
        return parameter.nearest(trial.suggest_int(label, low, high, log=low > 0))
    low = max(low, step)
    doublings = trial.suggest_int(label, 0, _doublings(low, high))
    return parameter.show(parameter.nearest(low << doublings))


def _nearest_choice(parameter: Parameter, value: int | str) -> int | None:
    if (span := span_of(parameter)) is None:
        return None
    number = min(max(parameter.number(value, 0), span[0]), span[1])
    if parameter.type == "count":
        return number
    return _doublings(max(span[0], parameter.bounds()[2]), number)


def _doublings(low: int, high: int) -> int:
    return max(high // low, 1).bit_length() - 1


def span_of(parameter: Parameter) -> tuple[int, int] | None:
    if parameter.type in ("master", "text"):
        return None
    if parameter.search:
        return parameter.number(parameter.search[0], 0), parameter.number(parameter.search[1], 0)
    least, most, _ = parameter.bounds()
    if default := parameter.number(parameter.default, 0):
        return max(default // _AROUND_DEFAULT, least), min(default * _AROUND_DEFAULT, most)
    return (least, most) if parameter.max and not parameter.from_board else None


class MixSpace:
    """A hunt's search space: the slots, and the candidates for each."""

    def __init__(self, base: BaseExperiment, scope: HuntScope) -> None:
        self.base = base
        is_system = bool(base.solo.experiment.victims)  # whose DMA victims take no core
        taken = {j.core for j in base.solo.jobs if not (is_system and j.instance.is_offloaded)}
        free = [core for core in range(base.solo.board.cores) if core not in taken]
        self.cores = free or [base.solo.jobs[0].core]
        self._refusals: list[str] = []
        self.slots: dict[str, dict[str, Candidate]] = {}
        kinds = self._kinds(scope.only)
        fixed = self._fixed(scope.fixed, {each.name: each for each in kinds.values()})
        for kind, workload in kinds.items():
            keys = {"kind": kind} | fixed[workload.name]
            for slot, candidate in self._candidates(workload, keys).items():
                self.slots.setdefault(slot, {})[workload.name] = candidate
        if not self.slots:
            reason = self._refusals[0] if self._refusals else "the board lacks their masters"
            raise InputError(f"no stressor of the hunt can run here: {reason}")
        # Masters are filled first, as each adds more than a further core does.
        self.slots = dict(sorted(self.slots.items(), key=lambda p: p[0] in CPU_SLOTS))

    @property
    def kinds(self) -> list[str]:
        return sorted({name for candidates in self.slots.values() for name in candidates})

    def candidate_in(self, slot: str, keys: Table) -> Candidate:
        return self.slots[slot][Path(keys["kind"]).stem]

    def suggest(self, trial: optuna.Trial) -> Mix:
        members: list[Member] = []
        for position, (slot, candidates) in enumerate(self.slots.items(), start=1):
            is_last_chance = position == len(self.slots) and not members
            label = f"{slot} alone" if is_last_chance else slot
            name = trial.suggest_categorical(label, [*candidates, *[_NONE][is_last_chance:]])
            if name != _NONE:
                members.append((slot, candidates[name], candidates[name].suggest(trial, slot)))

        def wanted(slot: str) -> int:
            return trial.suggest_int(f"{slot}.cores", 1, len(self.cores))

        return with_cores(members, self.cores, wanted)

    def choices_for(self, mix: Mix) -> Table:
        """The sampler's choices with which `suggest` comes nearest to the mix, for it to learn
        from."""
        choices: Table = dict.fromkeys(self.slots, _NONE)
        for slot, keys in mix.items():
            candidate = self.candidate_in(slot, keys)
            name = candidate.workload.name
            choices |= {slot: name, f"{slot} alone": name}
            choices[f"{slot}.cores"] = len(keys.get("cores", ())) or 1
            choices |= candidate.choices_for(self.values(candidate, keys), slot)
        return choices

    def variants(self, mix: Mix) -> dict[str, Mix]:
        """Each mix that has one thing taken out or put back to its default, by a description of
        that."""
        variants = {}
        for slot, keys in mix.items():
            candidate = self.candidate_in(slot, keys)
            title = f"{candidate.workload.name} on {slot}"
            if len(mix) > 1:
                variants[f"without {title}"] = {p: k for p, k in mix.items() if p != slot}
            if len(keys.get("cores", ())) > 1:
                changed = keys | {"cores": keys["cores"][:1]}
                variants[f"with one core for {title}"] = mix | {slot: changed}
            for name in (name for name in keys if name not in (*candidate.fixed, "cores")):
                rest = {key: value for key, value in keys.items() if key != name}
                before, after = (self.values(candidate, each)[name] for each in (keys, rest))
                if before != after:
                    variants[f"with {name} = {after} for {title}"] = mix | {slot: rest}
        return {words: each for words, each in variants.items() if not self.refusal(each)}

    def refusal(self, mix: Mix) -> str | None:
        return self.base.refusal(self.base.with_only_scenarios({"trial": mix}))

    def values(self, candidate: Candidate, keys: Table) -> Table:
        parameters = {key: value for key, value in keys.items() if key not in ("kind", "cores")}
        checked = candidate.workload.configure(parameters, self.base.solo.board, "", "")
        return checked.model_dump(mode="json", by_alias=True)

    def _kinds(self, only: Sequence[str]) -> dict[str, Workload]:
        """The built-in stressors and the experiment's own, by the `kind` that names them."""
        checked = self.base.config.check()
        built_in = workloads_for(checked.board.family).items()
        kinds = {name: each for name, each in built_in if each.declaration.role == "stressor"}
        for name, instance in checked.stressors.items():
            if instance.workload.name not in kinds:
                kinds[checked.experiment.stressors[name].kind] = instance.workload
        names = [each.name for each in kinds.values()]
        try:
            wanted = [choose(name.removesuffix(".c"), names) for name in only] or names
        except ValueError as error:
            raise InputError(f"--only: {error}") from None
        return {kind: each for kind, each in kinds.items() if each.name in wanted}

    def _fixed(self, assignments: Sequence[str], known: dict[str, Workload]) -> dict[str, Table]:
        fixed: dict[str, Table] = {name: {} for name in known}
        for assignment in assignments:
            if not all(part.strip() for part in assignment.partition("=")):
                raise InputError(f"--fix {assignment[:80]}: write STRESSOR.PARAMETER=VALUE")
            key, value = parse_assignment(assignment)
            name, _, parameter = key.partition(".")
            try:
                workload = known[choose(name, known)]
                fixed[workload.name][choose(parameter, workload.declaration.parameters)] = value
            except ValueError as error:
                raise InputError(f"--fix {key}: {error}") from None
            given = fixed[workload.name]
            checked = workload.configure(given, self.base.solo.board, "--fix", workload.name)
            values = checked.model_dump(mode="json", by_alias=True)
            fixed[workload.name] = {each: values[each] for each in given}
        return fixed

    def _candidates(self, workload: Workload, keys: Table) -> dict[str, Candidate]:
        """The workload as a candidate for each slot in which it can run."""
        board, victims = self.base.solo.board, self.base.solo.victims
        found = dict.fromkeys(CPU_SLOTS, Candidate(workload, keys))
        least: Table = {"cores": self.cores[:1]}
        if need := workload.declaration.needs.master:
            found = {}
            least |= {need.channels: 1} if need.channels else {}
            masters = workload.declaration.parameters[need.name].choices(board)
            for name in (name for name in masters if keys.get(need.name, name) == name):
                claimed = (each.claimed.start for each in victims if each.master == name)
                free = min(claimed, default=board.channels_of(name))
                found[name] = Candidate(
                    workload, keys | {need.name: name}, free, board.can_snoop(name)
                )
        refusals = {p: self.refusal({p: least | each.fixed}) for p, each in found.items()}
        self._refusals += filter(None, refusals.values())
        return {slot: each for slot, each in found.items() if not refusals[slot]}
