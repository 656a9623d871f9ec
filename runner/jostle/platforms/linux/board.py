"""A Linux board's file. What it leaves out of [cpu] and [cache] is asked of the machine."""

import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from jostle.base.schema import Model, Plain, Size, Whole, one_of, within
from jostle.model.board import BaseBoard
from jostle.model.board_values import GIB, KIB, MIB, Count, Width, as_size
from jostle.model.features.colours import colours_in
from jostle.model.workload_declaration import Identifier
from jostle.platforms.linux.events import Event
from jostle.platforms.linux.machine import Machine
from jostle.platforms.linux.machine_info import ARCHITECTURES, MachineInfo, supported_machine_info

MOST_CORES = 256
_USUAL_CORES = 4
_GEOMETRY = ("line", "l1_size", "l1_ways", "l2_size", "l2_ways")
AUTO, PAGES, PALLOC, RESCTRL = METHODS = ("auto", "pages", "palloc", "resctrl")
NO_BANK_BITS = "the cache's bank bits are unknown; run bank-bits, then set board.cache.l2_bank_bits"


def _check_destination(text: str) -> str:
    if not re.fullmatch(r"[\w\[][\w.@:/%\[\]+-]{0,254}", text):
        raise ValueError(
            f"{text[:80]!r} is not a destination; write USER@HOST, ssh://USER@HOST:PORT or a name "
            "from ~/.ssh/config"
        )
    return text


def _check_distinct(cpus: list[int]) -> list[int]:
    if len(set(cpus)) < len(cpus):
        raise ValueError("a CPU is named twice; remove one")
    return cpus


class Cpu(Model):
    source: str = ""
    architecture: Annotated[str, one_of(*ARCHITECTURES)] | None = None
    """The CPU's architecture. A machine with another is refused."""
    cores: Annotated[
        list[Annotated[Plain, within(0, 1023)]],
        Field(max_length=MOST_CORES),
        AfterValidator(_check_distinct),
    ] = Field(default_factory=list)
    """Linux's CPU number for each of the experiment's cores. Without it, Jostle picks up to four
    whole cores that share a cache."""
    count: Annotated[Whole, within(1, MOST_CORES)] | None = None
    """How many of those cores to use."""
    priority: Annotated[Whole, within(0, 98)] = 2
    """The victim's priority under `SCHED_FIFO`, or 0 for the normal policy."""


class Cache(Model):
    """The caches. `l2` is the last level, whatever its number. Zero means that sysfs gives the
    value."""

    source: str = ""
    line: Width = 0
    """The size of a cache line."""
    l1_size: Annotated[Size, within(KIB, 16 * MIB, as_size)] = 0
    """The size of each core's L1 data cache."""
    l1_ways: Count = 0
    """The associativity of the L1 data cache."""
    l2_size: Annotated[Size, within(KIB, 2 * GIB, as_size)] = 0
    """The size of the last-level cache, whatever its level."""
    l2_ways: Count = 0
    """The associativity of the last-level cache."""
    l2_bank_bits: list[Annotated[Plain, within(4, 11)]] = Field(default_factory=list, max_length=6)
    """The address bits that choose a bank, which the bank-aware stressors need."""

    @property
    def colours(self) -> int:
        return colours_in(self.l2_size, self.l2_ways)


class Dram(Model):
    source: str = ""
    bank_bits: Annotated[list[Annotated[Plain, within(5, 35)]], Field(max_length=6)]
    """The address bits that choose a bank."""
    row_shift: Annotated[Whole, within(12, 21)]
    """The lowest address bit of the row."""


class Colouring(Model):
    method: Annotated[str, one_of(*METHODS)] = AUTO
    """How a job is kept to its colours. `palloc` and `resctrl` work for a command too; `pages`
    picks pages by physical address, which needs root; `auto` takes the first that the machine
    has."""
    resctrl: str = "/sys/fs/resctrl"
    """Where resctrl is mounted."""
    palloc: str = "/sys/fs/cgroup/palloc"
    """Where PALLOC's cgroup hierarchy is mounted."""
    palloc_settings: str = "/sys/kernel/debug/palloc"
    """PALLOC's folder in debugfs."""


class LinuxBoard(BaseBoard):
    kind: ClassVar[str] = "a Linux board"
    capabilities = frozenset({"processes", "colours"})
    default_timeout: ClassVar[str | None] = "60s"

    family: str = "linux"
    ssh: Annotated[str, BeforeValidator(str), AfterValidator(_check_destination)] | None = None
    """The SSH destination. Without it, this machine."""
    sudo: bool = False
    """Whether to run under `sudo -n`."""
    compatible: str | None = None
    """A `compatible` string of the device tree's root. A machine that lacks it is refused."""
    cpu: Cpu = Cpu()
    """The CPUs. Keys that are left out are read from sysfs."""
    cache: Cache = Cache()
    """The caches. Keys that are left out are read from sysfs."""
    dram: Dram | None = None
    """The DRAM's address map, which `ustress` needs."""
    counters: dict[Identifier, Event] = Field(default_factory=dict, max_length=8)
    """The event for the counter of this name: one of perf's generic events, or a raw one such as
    `r17`. The names `l1_refills`, `l2_refills` and `l2_write_backs` give the bandwidths.
    `l2_accesses`, and `bus_accesses` of 16 B, hold [a gang's budgets](guides/gang.md#budgets)."""
    colouring: Colouring = Colouring()

    @property
    def machine(self) -> Machine:
        return Machine(self.ssh, self.sudo)

    @property
    def architecture(self) -> str:
        assert self.cpu.architecture is not None
        return self.cpu.architecture

    @property
    def cores(self) -> int:
        return len(self.cpu.cores)

    @property
    def geometry(self) -> dict[str, int]:
        cache = self.cache
        return cache.model_dump(include=set(_GEOMETRY)) | {
            "l2_bank_span": max(2 << max(cache.l2_bank_bits, default=0), cache.line),
            "dram_row_span": 1 << self.dram.row_shift if self.dram else 0,
        }

    @model_validator(mode="after")
    def _complete(self) -> Self:
        cpu: dict[str, Any] = self.cpu.model_dump(exclude_defaults=True)
        if "architecture" not in cpu:
            cpu["architecture"] = supported_machine_info(self.ssh).architecture
        if "cores" not in cpu:
            cpu["cores"] = _choose_cpus(supported_machine_info(self.ssh), self.cpu.count)
        if len(cpu["cores"]) < cpu.get("count", 0):
            raise ValueError(f"cpu.count: there are {len(cpu['cores'])} CPUs to use; give no more")
        cpu["cores"] = cpu["cores"][: self.cpu.count]

        cache = self.cache.model_dump(mode="json", exclude_defaults=True)
        if cache.keys() < {*cache, *_GEOMETRY}:
            cache = supported_machine_info(self.ssh).geometry(cpu["cores"][0]) | cache
        if unknown := [key for key in _GEOMETRY if key not in cache]:
            raise ValueError(
                f"the sysfs of {self.machine} does not give cache.{unknown[0]}; "
                f"give it in a board file, or with --set board.cache.{unknown[0]}=..."
            )
        # The model is frozen for its users, and not yet theirs.
        vars(self).update(cpu=Cpu.model_validate(cpu), cache=Cache.model_validate(cache))
        return self


def _choose_cpus(machine: MachineInfo, count: int | None) -> list[int]:
    """Picks whole cores that share a cache, if there are two, and others only if `count` asks for
    them."""
    best = machine.neighbours()
    ranked = best + [cpu for cpu in machine.allowed if cpu not in best]
    return ranked[: count or min(max(len(best), 2), _USUAL_CORES)]
