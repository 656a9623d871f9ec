"""The [colours] table: which part of the L2 each core's partition may use."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, groupby
from typing import Annotated, Any, ClassVar, NoReturn

from pydantic import BeforeValidator, Field

from jostle.base.fields import TakesList
from jostle.base.schema import CoreKey, Model, bits_of
from jostle.base.spelling import choose
from jostle.base.toml import Table, is_mask
from jostle.model.board import BaseBoard
from jostle.model.board_values import PAGE
from jostle.model.experiment import Experiment
from jostle.model.feature import (
    Culprit,
    Feature,
    Interference,
    Knob,
    Trial,
    refuse_absent_cores,
    refuse_idle_cores,
)
from jostle.model.jobs import Job, Scenario
from jostle.model.plan_layout import BEFORE_REPORT, BEFORE_RUN, PointPlan
from jostle_analysis.errors import InputError

ALL, LOWER, UPPER = "all", "lower-half", "upper-half"
HOST_COLOURS = "colours.host"
_MOST_COLOURS = 64
_RANGE = re.compile(r"(\d{1,2})(?:-(\d{1,2}))?")


def colours_in(size: int, ways: int) -> int:
    """How many colours a cache has. Pages that differ in colour never share one of its sets."""
    pages = size // ways // PAGE
    return max(min(pages & -pages, _MOST_COLOURS), 1)


def in_words(colours: Iterable[int]) -> str:
    runs = groupby(enumerate(sorted(colours)), lambda pair: pair[1] - pair[0])
    ranges = ([colour for _, colour in run] for _, run in runs)
    return ",".join(str(r[0]) if len(r) == 1 else f"{r[0]}-{r[-1]}" for r in ranges)


def _numbers(text: str) -> frozenset[int]:
    colours: set[int] = set()
    for part in re.split(r"[,; ]+", re.sub(r" *(-|\N{EN DASH}|\.\.) *", "-", text.strip())):
        match = _RANGE.fullmatch(part)
        if match is None or not int(match[1]) <= int(match[2] or match[1]) < _MOST_COLOURS:
            raise ValueError(f'{part[:40]!r} is not a colour or a range of them; write "0-3,8"')
        colours.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return frozenset(colours)


def _refuse_number(value: Any) -> NoReturn:
    """Refuses a bare number, which could be a bit mask, a count or one colour."""
    number = int(value, 0) if isinstance(value, str) else value
    shown = hex(number) if is_mask(value) else number
    bits = in_words(bits_of(number)) if number > 0 and number.bit_count() > 1 else "0-3"
    one = number if 0 <= number < _MOST_COLOURS else 15
    raise ValueError(
        f'{shown} could be a bit mask, a count or one colour; write a range as "{bits}", '
        f'and a single colour as "{one}", or as {one}-{one} after --set'
    )


def _spelling(value: Any) -> str:
    if type(value) is int:
        _refuse_number(value)
    for mask in filter(is_mask, value if isinstance(value, list) else [value]):
        _refuse_number(mask)
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    if text.strip()[:1].isalpha():
        return choose(text, (ALL, LOWER, UPPER))
    return in_words(_numbers(text))


ColourSet = Annotated[str, BeforeValidator(_spelling), TakesList()]


class ColourSettings(Model):
    victim: ColourSet = ALL
    """The victim's colours, in quotes: `"0-3,8"`, `"15"`, `lower-half`, `upper-half` or `all`."""
    stressors: ColourSet = ALL
    """The colours that the stressors share."""
    host: ColourSet = ALL
    """The colours of native mode or the hypervisor: its code, data and translation tables. They are
    taken out of `all` and the halves, and no other key may list them."""
    cores: dict[CoreKey, ColourSet] = Field(default_factory=dict)
    """The colours of the core of this number."""


class Colours(Feature[ColourSettings]):
    """[Cache colouring](guides/regulators.md): which part of the L2 each core may use."""

    key = "colours"
    requires = "colours"
    schema = ColourSettings
    victim_keys: ClassVar = {
        "colours": (
            ColourSet,
            "Its own colours. Whatever has none of its own then gets the colours that are left.",
        )
    }

    def count(self, board: BaseBoard) -> int:
        return colours_in(board.geometry["l2_size"], board.geometry["l2_ways"])

    def of_host(self, scenario: Scenario) -> frozenset[int]:
        """The host's own colours. There are none unless it is coloured."""
        text, count = self.settings(scenario.experiment).host, self.count(scenario.board)
        colours = frozenset() if text == ALL else _checked(HOST_COLOURS, text, count)
        if len(colours) == count:
            raise InputError(f"{HOST_COLOURS}: {text} leaves the guests no colour; give it fewer")
        return colours

    def by_core(self, scenario: Scenario) -> dict[int, frozenset[int]]:
        """The colours of each core that does not have all of them."""
        experiment, count = scenario.experiment, self.count(scenario.board)
        settings, own = self.settings(experiment), self.of_victims(experiment, self.key)
        if settings == ColourSettings() and not own:
            return {}
        host = self.of_host(scenario)
        others = "colours.stressors", settings.stressors
        victims = "colours.victim", settings.victim
        if own and settings.stressors == ALL:
            given = [(f"victims.{name}.colours", text) for name, text in own.items()]
            others = others[0], _rest(given + [victims] * (settings.victim != ALL), count, host)
        chosen, protected = {}, []
        for job in filter(partial(_uses_the_l2, experiment), reversed(scenario.jobs)):
            if job.is_victim and job.label in own:
                chosen[job.core] = f"{job.instance.key}.colours", own[job.label]
            elif job.is_victim and not (own and settings.victim == ALL):
                chosen[job.core] = victims
            else:
                chosen.setdefault(job.core, others)
                continue
            protected.append(job.core)
        found = colours_by_core(settings, chosen, protected, count)
        if not host:
            return found
        # Even a core that only looks after a DMA master must keep out of the host's colours.
        cores = {job.core for job in scenario.jobs if not job.instance.is_on_r5}
        keys = {core: chosen.get(core, ("colours.stressors", ALL)) for core in sorted(cores)}
        keys |= {core: _own_key(settings, core) or chosen[core] for core in chosen}
        return {core: _without_host(*key, host, count) for core, key in keys.items()}

    def isolates_victim(self, experiment: Experiment) -> bool:
        return self.settings(experiment) != ColourSettings()

    def check(self, scenario: Scenario) -> None:
        experiment = scenario.experiment
        settings, own = self.settings(experiment), self.of_victims(experiment, self.key)
        refuse_absent_cores(self.key, settings.cores, scenario.board)
        if settings.host != ALL and "el2-host" not in scenario.board.capabilities:
            raise InputError(
                f"{HOST_COLOURS}: {scenario.board.kind} runs no host of Jostle's to colour; "
                "remove the key"
            )
        self.by_core(scenario)
        for job in scenario.jobs:
            if job.is_victim and job.label in own:
                _check_own_colours(job, settings, experiment)
            side = "victim" if job.is_victim else "stressors"
            is_meant = not (job.is_victim and len(experiment.all_victims) > 1)
            if job.instance.is_on_r5 and is_meant and getattr(settings, side) != ALL:
                raise InputError(
                    f"colours.{side}: {job.instance.key} runs on the R5, which does not use the "
                    "L2; colour the A53s one by one under colours.cores, or give it another guest"
                )

    def check_sweep(self, scenarios: Sequence[Scenario]) -> None:
        entries = [(s, core) for s in scenarios for core in self.settings(s.experiment).cores]
        used = {core for scenario, core in entries if scenario.jobs_on(int(core))}
        refuse_idle_cores(self.key, {core for _, core in entries} - used)

    def add_to_plan(self, scenario: Scenario, plan: PointPlan) -> None:
        for core, colours in self.by_core(scenario).items():
            plan.cores[core]["colours"] = _mask(colours)
            plan.grant(core, "JOSTLE_RIGHT_COLOURS", _mask(colours))
        if host := self.of_host(scenario):
            plan.call(BEFORE_RUN, "JOSTLE_COLOUR_HOST", _mask(host))
            plan.call(BEFORE_REPORT, "JOSTLE_COLOUR_HOST", 0)

    def knobs(self, interference: Interference) -> Iterator[Knob]:
        solo, count = interference.solo, self.count(interference.solo.board)
        cores = [j.core for j in solo.jobs if j.is_victim and _uses_the_l2(solo.experiment, j)]
        most = (count - 1) // max(len(cores), 1)

        def keys(trial: Trial) -> Table:
            own = trial.suggest_int("colours.count", 1, most)
            names = [f"cores.{core}" for core in cores] if len(cores) > 1 else ["victim"]
            shares = {name: range(n * own, n * own + own) for n, name in enumerate(names)}
            shares["stressors"] = range(len(names) * own, count)
            return {f"colours.{name}": in_words(share) for name, share in shares.items()}

        def with_host(trial: Trial) -> Table:
            """The host takes the last of the stressors' colours."""
            left = _numbers(keys(trial)["colours.stressors"]) - {count - 1}
            return {
                HOST_COLOURS: str(count - 1),
                "colours.stressors": in_words(left or [count - 1]),
            }

        is_open = not self.is_set(solo.experiment) and not self.of_victims(
            solo.experiment, self.key
        )
        has_rivals = interference.has_cpu_stressors or len(cores) > 1
        if has_rivals and cores and most > 0 and is_open:
            yield Knob(self.key, keys, {"colours.count": count // (len(cores) + 1)}, _evicts_lines)
            if "el2-host" in solo.board.capabilities:
                yield Knob(HOST_COLOURS, with_host)


COLOURS = Colours()


def _evicts_lines(culprit: Culprit) -> bool:
    return culprit.is_on_a_core and culprit.may_be_at("llc-space")


def _mask(colours: Iterable[int]) -> int:
    return sum(1 << colour for colour in colours)


def _uses_the_l2(experiment: Experiment, job: Job) -> bool:
    """Whether the job decides its core's colours. A system's DMA victims take what they find."""
    is_device = job.is_victim and job.instance.is_offloaded and bool(experiment.victims)
    return not (job.instance.is_on_r5 or job.is_hosted or is_device)


def _check_own_colours(job: Job, settings: ColourSettings, experiment: Experiment) -> None:
    key = f"{job.instance.key}.colours"
    if not _uses_the_l2(experiment, job):
        user = "the R5" if job.instance.is_on_r5 else "a DMA master"
        raise InputError(f"{key}: {user} does not use the L2; remove the key")
    if str(job.core) in settings.cores:
        raise InputError(f"{key} and colours.cores.{job.core} set the same; remove one")


def _rest(given: Iterable[tuple[str, str]], count: int, host: frozenset[int]) -> str:
    """The colours that neither a victim nor the host has, or all if none is left."""
    taken = {colour for key, text in given for colour in _checked(key, text, count)}
    return in_words(set(range(count)) - taken - host) or ALL


def _own_key(settings: ColourSettings, core: int) -> tuple[str, str] | None:
    text = settings.cores.get(str(core))
    return None if text is None else (f"colours.cores.{core}", text)


def _without_host(key: str, text: str, host: frozenset[int], count: int) -> frozenset[int]:
    """A set that is given by name gives way to the host. One that lists its colours must not."""
    colours = _checked(key, text, count)
    if colours <= host or (colours & host and text not in (ALL, LOWER, UPPER)):
        raise InputError(
            f"{HOST_COLOURS} and {key} overlap in {in_words(colours & host)}, so they would "
            "still evict each other; take those colours out of one of them"
        )
    return colours - host


def colours_by_core(
    settings: ColourSettings,
    given: Mapping[int, tuple[str, str]],
    protected: Collection[int],
    count: int,
) -> dict[int, frozenset[int]]:
    """The colours of each core that lacks some. `given` has the key and the value that apply to
    each core in use, and the `protected` cores may share no colour with those of another key."""
    chosen = {core: _own_key(settings, core) or key for core, key in given.items()}
    sets = {key: _checked(key, text, count) for key, text in chosen.values()}
    for (first, ours), (second, theirs) in combinations(sets.items(), 2):
        coloured = min(len(ours), len(theirs)) < count
        both_stress = ours == theirs and not set(protected) & set(_cores_of(chosen, first, second))
        if coloured and ours & theirs and not both_stress:
            spare = set(range(count)) - min(ours, theirs, key=len)
            raise InputError(
                f"{first} and {second} overlap in {in_words(ours & theirs)}, so they would still "
                f"evict each other; give one of them colours from {in_words(spare)}"
            )
    by_core = {core: sets[key] for core, (key, _) in chosen.items()}
    return {core: each for core, each in by_core.items() if len(each) < count}


def _cores_of(chosen: dict[int, tuple[str, str]], *keys: str) -> list[int]:
    return [core for core, (key, _) in chosen.items() if key in keys]


def _checked(key: str, text: str, count: int) -> frozenset[int]:
    named = {ALL: range(count), LOWER: range(count // 2), UPPER: range(count // 2, count)}
    colours = frozenset(named[text]) if text in named else _numbers(text)
    if not colours or max(colours) >= count:
        raise InputError(
            f"{key}: the board's L2 has no colours {text}; "
            f"a way of it holds {count} pages, so choose from {in_words(range(count))}"
        )
    return colours
