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
from jostle.model.plan_layout import PointPlan
from jostle_analysis.errors import InputError

ALL, LOWER, UPPER = "all", "lower-half", "upper-half"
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

    def by_core(self, scenario: Scenario) -> dict[int, frozenset[int]]:
        """The colours of each core that does not have all of them."""
        experiment, count = scenario.experiment, self.count(scenario.board)
        settings, own = self.settings(experiment), self.of_victims(experiment, self.key)
        if settings == ColourSettings() and not own:
            return {}
        others = "colours.stressors", settings.stressors
        victims = "colours.victim", settings.victim
        if own and settings.stressors == ALL:
            given = [(f"victims.{name}.colours", text) for name, text in own.items()]
            others = others[0], _rest(given + [victims] * (settings.victim != ALL), count)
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
        return colours_by_core(settings, chosen, protected, count)

    def isolates_victim(self, experiment: Experiment) -> bool:
        return self.settings(experiment) != ColourSettings()

    def check(self, scenario: Scenario) -> None:
        experiment = scenario.experiment
        settings, own = self.settings(experiment), self.of_victims(experiment, self.key)
        refuse_absent_cores(self.key, settings.cores, scenario.board)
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
            plan.cores[core]["colours"] = sum(1 << colour for colour in colours)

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

        is_open = not self.is_set(solo.experiment) and not self.of_victims(
            solo.experiment, self.key
        )
        has_rivals = interference.has_cpu_stressors or len(cores) > 1
        if has_rivals and cores and most > 0 and is_open:
            yield Knob(self.key, keys, {"colours.count": count // (len(cores) + 1)}, _evicts_lines)


COLOURS = Colours()


def _evicts_lines(culprit: Culprit) -> bool:
    return culprit.is_on_a_core and culprit.may_be_at("llc-space")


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


def _rest(given: Iterable[tuple[str, str]], count: int) -> str:
    """The colours that no victim has, or all of them if the victims leave none."""
    taken = {colour for key, text in given for colour in _checked(key, text, count)}
    return in_words(set(range(count)) - taken) or ALL


def colours_by_core(
    settings: ColourSettings,
    given: Mapping[int, tuple[str, str]],
    protected: Collection[int],
    count: int,
) -> dict[int, frozenset[int]]:
    """The colours of each core that lacks some. `given` has the key and the value that apply to
    each core in use, and the `protected` cores may share no colour with those of another key."""
    chosen = dict(given)
    for core in chosen:
        if str(core) in settings.cores:
            chosen[core] = f"colours.cores.{core}", settings.cores[str(core)]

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
            f"a way of it holds {count} pages, so use {in_words(range(count))}"
        )
    return colours
