"""The experiment file. docs/experiments.md describes its keys."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from jostle.board_values import PAGE
from jostle.bridge import MOST_RULES, Rule
from jostle.colours import ColourSettings
from jostle.flow_file import FlowFile
from jostle.guests import BARE_METAL, GUESTS
from jostle.iommu import IommuSettings, MemorySettings
from jostle.memguard import MemGuardSettings
from jostle.qos import MAX_REGULATED, QosSettings
from jostle.schema import (
    Duration,
    Format,
    Frequency,
    Model,
    Name,
    Table,
    Whole,
    choose,
    fold,
    one_of,
    printer_of,
    within,
)
from jostle.smmu import SmmuSettings
from jostle.sources import ROOT
from jostle_analysis.result import SOLO, STUDIES

VM = "vm"
FAMILY_TABLES = (
    "smmu",
    "fabric",
    "freertos",
    "memguard",
    "qos",
    "colours",
    "rounds",
    "flows",
    "vm",
    "rules",
    "iommu",
    "memory",
)
"""The tables that mean something on the boards of some families only."""


def _check_case_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w .,()/+-]{0,39}", name):
        raise ValueError(
            f"{name[:80]!r} cannot name a case; use up to 40 letters, digits and spaces"
        )
    return name


class _Use(Model):
    """A workload's place in an experiment. Every other key is one of its parameters."""

    model_config = ConfigDict(extra="allow")

    kind: str
    guest: Annotated[str, one_of(*GUESTS)] = BARE_METAL

    @property
    def parameters(self) -> Table:
        return self.model_extra or {}


class VictimUse(_Use):
    core: Whole = 0


class StressorUse(_Use):
    cores: Any = None
    """How many, or a list of which. Without it, as many as it can have."""


class VmUse(_Use):
    """What each VM of the flows runs."""

    kind: str = "exchanger"
    packets: Annotated[Whole, within(1, 10**6)] = 100


class FabricSettings(Model):
    clock: Frequency = 100_000_000


class FreeRtosSettings(Model):
    tick: Annotated[Frequency, within(10, 50_000, printer_of("frequency"))] = 1000


class Experiment(Model):
    format: Format = 1
    title: Annotated[str, Field(max_length=200)] = ""
    study: Annotated[str, one_of(*STUDIES)] = "latency"
    timeout: Annotated[Duration, within(10**7, 3600 * 10**12, printer_of("time"))] = 10**12
    rounds: Annotated[Whole, within(2, 1000)] = 10
    victim: VictimUse
    stressors: dict[Name, StressorUse] = Field(default_factory=dict)
    scenarios: dict[Name, Annotated[list[str], Field(min_length=1)]] = Field(default_factory=dict)
    flows: FlowFile | None = None
    vm: VmUse | None = None
    rules: dict[Name, Rule] = Field(default_factory=dict, max_length=MOST_RULES)
    smmu: SmmuSettings = SmmuSettings()
    iommu: IommuSettings = IommuSettings()
    memory: MemorySettings = MemorySettings()
    fabric: FabricSettings = FabricSettings()
    freertos: FreeRtosSettings = FreeRtosSettings()
    memguard: MemGuardSettings = MemGuardSettings()
    qos: dict[Name, QosSettings] = Field(default_factory=dict, max_length=MAX_REGULATED)
    colours: ColourSettings = ColourSettings()
    virtual_board: Table = Field(default_factory=dict)
    """Board keys that it changes, so that it can run on the virtual board alone."""
    sweep: Table = Field(default_factory=dict)
    cases: dict[Annotated[str, AfterValidator(_check_case_name)], Table] = Field(
        default_factory=dict
    )
    full: Table = Field(default_factory=dict)

    @property
    def has_large_victim_pages(self) -> bool:
        return self.smmu.has_large_pages(for_victim=True) or self.iommu.page_size != PAGE

    def stressors_by_scenario(self) -> dict[str, list[str]]:
        """The solo control comes first. Without [scenarios], each stressor runs on its own."""
        named = self.scenarios or {name: [name] for name in self.stressors}
        return {SOLO: []} | {
            scenario: list(dict.fromkeys(choose(name, self.stressors) for name in names))
            for scenario, names in named.items()
        }

    @model_validator(mode="after")
    def _scenarios_are_sound(self) -> Self:
        if any(fold(name) == SOLO for name in [*self.stressors, *self.scenarios]):
            raise ValueError(f"{SOLO} is the control that every experiment gets; use another name")
        if self.vm and not self.flows:
            raise ValueError("vm has no meaning without flows; add them, or remove it")
        if self.flows and any(fold(name) == VM for name in self.stressors):
            raise ValueError(f"stressors.{VM} has the name of the flows' VMs; use another")
        try:
            self.stressors_by_scenario()
        except ValueError as error:
            raise ValueError(f"scenarios: {error}") from None
        return self


def built_in_experiments() -> dict[str, Path]:
    paths = sorted(ROOT.glob("benchmarks/*/*.toml"))
    return {path.stem: path for path in paths if path.name != "claims.toml"}
