"""A ZynqMP's board file. boards/zcu104/board.toml is the example, and gives each value's source."""

from itertools import pairwise
from typing import ClassVar, Self

from pydantic import model_validator

from jostle.base.toml import Table
from jostle.model.board_values import BLOCK, MIB, as_size
from jostle.model.features.qos import Regulator
from jostle.model.memory_map import HOST_SIZE, PLAN_SIZE, SHARED_SIZE
from jostle.platforms.zynqmp.checks import check_conflicts
from jostle.platforms.zynqmp.masters import PCIE_SIZE
from jostle.platforms.zynqmp.tables import ZynqMpTables
from jostle_analysis.readers.records import Identity
from jostle_analysis.results.zynqmp import label_of, tbu_of

_PCIE_PAGES_BY_RANK = [0], [2, 3], [1]  # guests/iompu/roles.h
HOST_POOL_SIZE = 64 * MIB


class ZynqMpBoard(ZynqMpTables):
    kind: ClassVar[str] = "a ZynqMP board"
    capabilities = frozenset(
        {"firmware", "freertos", "el2-host", "vsock", "cache-counters", "accounting"}
        | {"colours", "memguard", "qos", "smmu", "fabric", "pcie-bridge"}
    )
    has_master_tables = True
    is_zynqmp: ClassVar[bool] = True

    @property
    def cores(self) -> int:
        return self.cpu.cores

    @property
    def plan_address(self) -> int:
        return self.memory.plan

    @property
    def master_kinds(self) -> dict[str, str]:
        return {name: master.kind for name, master in self.masters.items()}

    def channels_of(self, master: str) -> int:
        return self.masters[master].channels

    def stream_of(self, master: str, channel: int) -> int:
        own = self.masters[master]
        return own.stream + (channel if own.kind == "zdma" else 0)

    def channels_of_rank(self, master: str, rank: int) -> list[int]:
        return _PCIE_PAGES_BY_RANK[rank % 3] if self.masters[master].kind == "pcie" else []

    def can_snoop(self, master: str) -> bool:
        return self.masters[master].snoops

    def label_of(self, identity: Identity) -> str:
        return label_of(identity)

    def for_simulator(self) -> Table:
        table = super().for_simulator()
        return table | {"memory": table["memory"] | {"size": self.memory.end - self.memory.base}}

    @property
    def console_baud(self) -> int:
        return self.uart.baud

    @property
    def cpu_clock(self) -> int:
        return self.cpu.clock

    @property
    def macro_tlb_sets(self) -> int:
        return self.smmu.macro_tlb_sets

    @property
    def is_smmu_cache_locked(self) -> bool:
        stated = self.smmu.secure_cache_lock
        return self.boot.bl31 != "patched" if stated is None else stated

    @property
    def qos_regulators(self) -> dict[str, Regulator]:
        return {name: master.regulator for name, master in self.masters.items()}

    @property
    def pcie_clocks(self) -> dict[str, int]:
        return {name: each.clock for name, each in self.masters.items() if each.kind == "pcie"}

    @property
    def max_fabric_clock(self) -> int:
        return self.fabric.max_clock

    def nearest_fabric_clock(self, hertz: int, capped: bool) -> int:
        return self.fabric.nearest_clock(hertz, capped)

    def control_port(self, master: str) -> range:
        return range(self.masters[master].base, self.masters[master].base + PCIE_SIZE)

    @property
    def geometry(self) -> dict[str, int]:
        cache = self.cache
        sizes = cache.model_dump(include={"line", "l1_size", "l1_ways", "l2_size", "l2_ways"})
        return sizes | {
            "l2_bank_span": max(2 << max(cache.l2_bank_bits, default=0), cache.line),
            "dram_row_span": 1 << self.dram.row_shift,
        }

    @property
    def regions(self) -> list[tuple[int, int, str]]:
        """The RAM that the firmware uses: each part's start, size and key."""
        memory = self.memory
        return [
            (memory.host, HOST_SIZE, "memory.host"),
            (memory.plan, PLAN_SIZE, "memory.plan"),
            (memory.shared, SHARED_SIZE, "memory.shared"),
            (memory.partitions, self.cpu.cores * memory.partition_size, "memory.partitions"),
            (self.r5.memory, self.r5.memory_size, "r5.memory"),
        ]

    @property
    def host_pool(self) -> range:
        """The RAM from which a coloured host takes its pages: the first gap that is wide enough. It
        is empty if there is none."""
        memory = self.memory
        # Jailhouse's Linux has the partition after the last, and the PMU firmware the end of RAM.
        linux = memory.partitions + self.cpu.cores * memory.partition_size, memory.partition_size
        taken = [(start, size) for start, size, _ in self.regions if start >= memory.base]
        for (start, size), (following, _) in pairwise(
            sorted([*taken, linux, (memory.end - BLOCK, 0)])
        ):
            first = -(-(start + size) // BLOCK) * BLOCK
            if first + HOST_POOL_SIZE <= min(following, memory.end - BLOCK):
                return range(first, first + HOST_POOL_SIZE)
        return range(0)

    @model_validator(mode="after")
    def _layout_fits_ram(self) -> Self:
        memory, regions = self.memory, self.regions
        end = memory.end
        for start, size, key in regions:
            if start < memory.base or start + size > end:
                raise ValueError(
                    f"{key} ({start:#x}, {as_size(size)}) is outside RAM; "
                    f"keep it from {memory.base:#x} to {end:#x}"
                )
        for (start, size, key), (following, _, other) in pairwise(sorted(regions)):
            if start + size > following:
                raise ValueError(f"{other} overlaps {key}; move it to {start + size:#x} or above")
        return self

    @model_validator(mode="after")
    def _masters_have_tbus(self) -> Self:
        for name, master in self.masters.items():
            if (tbu := tbu_of(master.stream + master.channels - 1)) >= self.smmu.tbus:
                raise ValueError(f"masters.{name}.stream is on TBU {tbu}; raise smmu.tbus")
        return self

    @model_validator(mode="after")
    def _blocks_lie_apart(self) -> Self:
        check_conflicts(self)
        return self
