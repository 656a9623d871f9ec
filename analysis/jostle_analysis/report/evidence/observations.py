"""A point with stressors as the evidence sees it: a victim, a set-up, a mitigation, an effect."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from jostle_analysis.base.wording import value_in_words
from jostle_analysis.results.blame.explanations import Explanation
from jostle_analysis.results.comparison import flattened
from jostle_analysis.results.metrics import VICTIM
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import CASE, Table
from jostle_analysis.results.verdicts.doubts import doubt_about
from jostle_analysis.results.wording import in_brackets, scenario_in_words
from jostle_analysis.studies.catalogue import find_study

# Each key that can mitigate, with the value at which it does not.
_NEUTRAL = {
    "colours.victim": "all",
    "colours.stressors": "all",
    "memguard.budget": 0,
    "smmu.page_size": "4KiB",
    "smmu.victim_page_size": "4KiB",
    "smmu.victim_sets": 0,
    "smmu.prefetch": True,
}
_MITIGATING_TABLES = ("colours.", "memguard.", "qos.")
_OF_A_NAMED_VICTIM = "colours", "budget"
_IGNORED_KEYS = ("samples", "warmup")
_PLATFORM_KEYS = ("smmu.enabled", "smmu.contexts", "iommu.", "memory.", "fabric.")
_KNOWN_TABLES = (*_MITIGATING_TABLES, *_PLATFORM_KEYS, "smmu.", "rules")


@dataclass(frozen=True)
class Observation:
    source: str
    """The folder, as the user named it."""
    result: ExperimentResult
    point: Point

    @cached_property
    def keys(self) -> Table:
        """The experiment's dotted keys, with the values that this point has."""
        own = dict(flattened(self.point.settings))
        swapped = [key[: -len("kind")] for key in own if key.endswith(".kind")]
        nominal = dict(flattened(self.result.experiment))
        return {k: v for k, v in nominal.items() if not k.startswith(tuple(swapped))} | own

    @property
    def victim(self) -> str:
        kind = str(self.keys["victim.kind"])
        return kind if self.result.victim == VICTIM else f"{self.result.victim} ({kind})"

    def master_of(self, name: str) -> str | None:
        """The DMA master of the victim or of a stressor, if it has one."""
        label, key = (name, name) if name == VICTIM else (f"{name}.0", f"stressors.{name}")
        job = self.point.jobs.get(label)
        master = job.master if job else self.keys.get(f"{key}.master")
        return master and str(master)

    @property
    def stressors(self) -> list[str]:
        return self.result.stressors_of(self.point)

    @property
    def slowdown(self) -> float:
        return self.point.slowdown

    @property
    def mean(self) -> float:
        return self.point.metrics["latency"].mean

    def blame_at(self, channel: str) -> dict[str, float]:
        """Each culprit's share of the added time at that channel, the largest first. There is none
        unless the virtual board counted the waits."""
        return {name: share for (name, at), share in self._blame.items() if at == channel}

    @cached_property
    def _blame(self) -> dict[tuple[str, str], float]:
        blame = (
            Explanation(self.result, self.point).blame if "slowdown" in self.point.metrics else None
        )
        return (
            {cause: t / blame.mean.added for cause, t in blame.mean.by_channel().items()}
            if blame
            else {}
        )

    @cached_property
    def doubt(self) -> str:
        """Words to put after its mitigation, if it may understate what the stressors can do."""
        doubt = doubt_about([self.point])
        return f" (this shows little: {doubt})" if doubt else ""

    @property
    def where(self) -> str:
        return f"{self.source}, {self.result.name}, point {self.point.number}"

    def __str__(self) -> str:
        coordinates = {key: value for key, value in self.point.axes.items() if key != "victim.kind"}
        return scenario_in_words(self.result, self.point) + in_brackets(coordinates)

    @cached_property
    def mitigation(self) -> str:
        """Its mitigation in words, or an empty string if it has none."""
        settings = self._mitigating_keys
        if "memguard.budget" in settings:
            settings = settings | {
                key: self.keys[key] for key in ("memguard.event", "memguard.period")
            }
        return ", ".join(f"{key} = {value_in_words(value)}" for key, value in settings.items())

    @property
    def limits_only_others(self) -> bool:
        """Whether its mitigation only limits stressors, and so is absent from a solo point."""
        master = self.master_of(VICTIM)
        return all(
            key == "memguard.budget"
            or (key.startswith("stressors.") and key.endswith(".budget"))
            or (key.startswith("qos.") and not key.startswith(f"qos.{master}."))
            for key in self._mitigating_keys
        )

    @cached_property
    def _mitigating_keys(self) -> Table:
        if self._is_mitigating_case:
            return self.point.settings
        return {key: value for key, value in self.keys.items() if self._mitigates(key, value)}

    @cached_property
    def set_up(self) -> str:
        """A key that is equal for two points that differ only in their mitigation."""
        mix = [self._table(f"stressors.{name}.") for name in self.stressors]
        return self.victim_set_up + json.dumps(mix, sort_keys=True)

    @cached_property
    def victim_set_up(self) -> str:
        """A key that is equal for two points that differ only in mitigation and stressors."""
        around = {k: v for k, v in self._nominal_keys.items() if k.startswith(_PLATFORM_KEYS)}
        return json.dumps([self._table("victim."), around], sort_keys=True)

    def _mitigates(self, key: str, value: Any) -> bool:
        if key.startswith(("victim.", "stressors.")) and self.result.victim != VICTIM:
            return key.rpartition(".")[2] in _OF_A_NAMED_VICTIM and value not in (0, "all")
        if key.startswith(_KNOWN_TABLES):
            return _is_known_mitigation(key, value)
        # Any other feature counts as a mitigation wherever it leaves its defaults.
        defaults, table = self.result.defaults, key.partition(".")[0]
        is_feature = any(name.partition(".")[0] == table for name in defaults)
        return is_feature and (key not in defaults or value != defaults[key])

    def _table(self, prefix: str) -> Table:
        keys = self._nominal_keys
        ignored = _IGNORED_KEYS + _OF_A_NAMED_VICTIM * (self.result.victim != VICTIM)
        own = {k.removeprefix(prefix): v for k, v in keys.items() if k.startswith(prefix)}
        return {key: value for key, value in own.items() if key not in ignored}

    @cached_property
    def _is_mitigating_case(self) -> bool:
        if self.point.axes.get(CASE) == self.result.points[0].axes.get(CASE):
            return False
        return find_study(self.result.experiment["study"]).cases_are_mitigations

    @cached_property
    def _nominal_keys(self) -> Table:
        """Its keys without those of a mitigating case, which may set any, such as a master."""
        if not self._is_mitigating_case:
            return self.keys
        swept = {key: value for key, value in self.point.axes.items() if key != CASE}
        return dict(flattened(self.result.experiment)) | self.result.points[0].settings | swept


def _is_known_mitigation(key: str, value: Any) -> bool:
    if key in _NEUTRAL:
        return bool(value != _NEUTRAL[key])
    is_limit = key.startswith("colours.") or key.endswith((".budget", ".level", ".rate", ".peak"))
    return key.startswith(_MITIGATING_TABLES) and is_limit and value not in (0, "all", "0B/s")


def observations(
    source: str, result: ExperimentResult, points: Sequence[Point]
) -> Iterator[Observation]:
    """Leaves out each point that changes a board key, since it says nothing of the real board."""
    for point in points:
        changes = {k: v for k, v in point.settings.items() if k.startswith("board.")}
        if result.is_nominal_at(changes):
            yield Observation(source, result, point)
