"""A ZynqMP's board file. boards/zcu104/board.toml is the example, and gives each value's source."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from jostle.board_base import DEFAULT_FAMILY, BaseBoard
from jostle.board_checks import check_board
from jostle.board_masters import Master, of_its_kind
from jostle.board_values import (
    BLOCK,
    GIB,
    KIB,
    MIB,
    Address,
    Block,
    BlockAddress,
    Clock,
    Count,
    Cycles,
    Latency,
    Policy,
    ResetLine,
    Width,
    as_size,
    power_of_two,
)
from jostle.colours import colours_in
from jostle.schema import (
    Duration,
    Model,
    Name,
    Size,
    Whole,
    one_of,
    printer_of,
    within,
)
from jostle.sources import ROOT

# What a guest sees, on every host. It differs from the physical map on purpose, so that a
# missing translation cannot go unnoticed.
GUEST_RAM = 0x6000_0000
GUEST_IMAGE_SIZE = BLOCK  # the heap follows
GUEST_PLAN, PLAN_SIZE = 0x5F00_0000, BLOCK
GUEST_SHARED, SHARED_SIZE = 0x5F20_0000, 4 * KIB
GUEST_PCI, PCI_SIZE = 0xFC00_0000, 2 * MIB  # one bus: its configuration space, then its memory
HOST_SIZE = 16 * MIB


class Cpu(Block):
    cores: Annotated[Whole, within(1, 4)]
    clock: Clock
    timer_clock: Clock
    pmu_interrupt: Annotated[Whole, within(32, 188)]


class Cache(Block):
    line: Width
    l1_size: Annotated[Size, within(KIB, MIB, as_size)]
    l1_ways: Count
    l2_size: Annotated[Size, within(KIB, 64 * MIB, as_size)]
    l2_ways: Count
    l2_latency: Latency
    l2_bank_bits: Annotated[list[Annotated[Whole, within(4, 11)]], Field(max_length=6)]
    l2_bank_time: Latency
    misses_in_flight: Annotated[Whole, within(1, 64)]

    @property
    def colours(self) -> int:
        return colours_in(self.l2_size, self.l2_ways)

    @model_validator(mode="after")
    def _has_whole_sets(self) -> Self:
        for level, size, ways in (1, self.l1_size, self.l1_ways), (2, self.l2_size, self.l2_ways):
            if size % (ways * self.line):
                raise ValueError(f"l{level}_size must be a multiple of l{level}_ways times line")
        return self


class MemGuardLimits(Block):
    shortest_period: Annotated[Duration, within(10**6, 10**12, printer_of("time"))]
    least_budget: Count


class Memory(Block):
    base: BlockAddress
    size: Annotated[Size, within(64 * MIB, 2 * GIB, as_size, BLOCK)]
    host: BlockAddress
    plan: BlockAddress
    shared: BlockAddress
    partitions: BlockAddress
    partition_size: Annotated[Size, within(2 * BLOCK, 512 * MIB, as_size, BLOCK)]


class Dram(Block):
    clock: Clock
    controller: Address
    bank_bits: Annotated[list[Annotated[Whole, within(5, 35)]], Field(max_length=4)]
    row_shift: Annotated[Whole, within(3, 39)]
    burst: Width
    burst_cycles: Count
    read_cycles: Cycles
    read_to_write_cycles: Cycles
    write_to_read_cycles: Cycles
    activate_cycles: Cycles
    precharge_cycles: Cycles
    row_open_cycles: Cycles
    read_to_precharge_cycles: Cycles
    write_to_precharge_cycles: Cycles
    refresh_interval_cycles: Annotated[Whole, within(1, 10**6)]
    refresh_cycles: Cycles
    row_miss_cycles: Cycles
    write_queue: Count

    @model_validator(mode="after")
    def _refresh_ends(self) -> Self:
        if self.refresh_cycles >= self.refresh_interval_cycles:
            raise ValueError("refresh_cycles must be less than refresh_interval_cycles")
        return self


class Interconnect(Block):
    clock: Clock
    width: Width
    transaction_cycles: Cycles
    latency: Latency
    snoop_latency: Latency
    register_read: Latency
    register_write: Latency


class Smmu(Block):
    base: Address
    tbus: Annotated[Whole, within(1, 8)]
    stream_matches: Annotated[Whole, within(1, 128)]
    context_banks: Annotated[Whole, within(1, 16)]
    tbu_cycles: Cycles
    pending_walks: Annotated[Whole, within(1, 64)]
    micro_tlb_entries: Annotated[Whole, within(1, 1024)]
    micro_tlb_policy: Policy
    macro_tlb_entries: Count
    macro_tlb_ways: Count
    macro_tlb_policy: Policy
    macro_tlb_latency: Latency
    tag_by_stream: bool
    tcu_cycles: Cycles
    walk_cache_entries: Count
    prefetch_entries: Count
    prefetch_depth: Annotated[Whole, within(0, 16)]
    secure_cache_lock: bool
    count_bypassed: bool

    @property
    def macro_tlb_sets(self) -> int:
        return self.macro_tlb_entries // self.macro_tlb_ways

    @model_validator(mode="after")
    def _has_whole_sets(self) -> Self:
        ways = self.macro_tlb_ways
        for key in "macro_tlb_entries", "walk_cache_entries", "prefetch_entries":
            if (entries := getattr(self, key)) % ways:
                nearest = max(round(entries / ways), 1) * ways
                raise ValueError(f"{key} must be a multiple of macro_tlb_ways; try {nearest}")
        return self


class Apm(Block):
    base: Address
    reset: ResetLine


class Gic(Block):
    distributor: Address
    cpu_interface: Address
    deactivate: Address
    hypervisor_interface: Address
    virtual_interface: Address
    vsock_interrupt: Annotated[Whole, within(32, 188)] = 140


class Uart(Block):
    base: Address
    clock: Clock
    clock_control: Address
    interrupt: Annotated[Whole, within(32, 191)]
    baud: Annotated[Whole, within(1200, 6_000_000)]
    reset: ResetLine


class Watchdog(Block):
    base: Address
    clock: Clock
    reset: ResetLine


class Ttc(Block):
    base: Address
    clock: Clock
    interrupt: Annotated[Whole, within(32, 189)]
    reset: ResetLine


class IpiChannel(Model):
    base: Address
    bit: Annotated[Whole, within(0, 31)]
    interrupt: Annotated[Whole, within(32, 191)]


class R5(Block):
    clock: Clock
    cache_size: Annotated[Size, within(4 * KIB, 64 * KIB, as_size), AfterValidator(power_of_two)]
    cache_ways: Annotated[Whole, within(1, 16), AfterValidator(power_of_two)]
    cache_line: Annotated[Size, within(16, 256, as_size), AfterValidator(power_of_two)]
    memory: BlockAddress
    memory_size: Annotated[Size, within(2 * BLOCK, GIB, as_size), AfterValidator(power_of_two)]
    tcm: Address
    counter: Address
    gic_distributor: Address
    gic_cpu_interface: Address
    ipi: IpiChannel
    a53_ipi: IpiChannel
    ttc: Ttc

    @property
    def heap_size(self) -> int:
        return self.memory_size - GUEST_IMAGE_SIZE

    @model_validator(mode="after")
    def _memory_suits_the_mpu(self) -> Self:
        if self.memory == 0 or self.memory % self.memory_size:
            raise ValueError(
                "the R5's MPU needs memory to be a multiple of memory_size, above its TCM; "
                f"try {self.memory - self.memory % self.memory_size + self.memory_size:#x}"
            )
        return self


class Fabric(Block):
    reference_clock: Clock
    pll_control: Address
    pll_multiplier: Annotated[Whole, within(1, 127)]
    clock_control: Address
    master_widths: Address
    boot_clock: Clock
    max_clock: Clock
    port_latency: Latency
    crossing_cycles: Cycles
    crossing_jitter: Latency
    port_burst: Annotated[Size, within(16, 4 * KIB, as_size, 16)]
    port_outstanding: Annotated[Whole, within(1, 64)]

    def nearest_clock(self, hertz: int, capped: bool = True) -> int:
        """What the PLL's two 6-bit divisors can make of `hertz`. Only PL0 has max_clock's cap."""
        pll = self.reference_clock * self.pll_multiplier
        rates = (
            pll // (first * second) for first in range(1, 64) for second in range(1, first + 1)
        )
        most = self.max_clock if capped else pll
        return min((r for r in rates if r <= most), key=lambda r: abs(r - hertz))


class Boot(Block):
    bl31: Annotated[str, one_of("patched", "stock")]
    cci_snoops: bool
    inner_broadcast: bool


class Region(Block):
    base: Address
    size: Annotated[Size, within(4, GIB, as_size)]


class Board(BaseBoard):
    kind: ClassVar[str] = "a ZynqMP board"
    is_zynqmp: ClassVar[bool] = True

    family: str = Field(default=DEFAULT_FAMILY, exclude=True)
    cpu: Cpu
    cache: Cache
    memguard: MemGuardLimits
    memory: Memory
    dram: Dram
    interconnect: Interconnect
    smmu: Smmu
    apm: Apm
    gic: Gic
    uart: Uart
    watchdog: Watchdog
    r5: R5
    fabric: Fabric
    masters: dict[Name, Annotated[Master, BeforeValidator(of_its_kind)]]
    boot: Boot
    secure_only: dict[Name, Region] = Field(default_factory=dict)

    @property
    def cores(self) -> int:
        return self.cpu.cores

    @property
    def plan_address(self) -> int:
        return self.memory.plan

    @property
    def master_kinds(self) -> dict[str, str]:
        return {name: master.kind for name, master in self.masters.items()}

    @property
    def geometry(self) -> dict[str, int]:
        cache = self.cache
        sizes = cache.model_dump(include={"line", "l1_size", "l1_ways", "l2_size", "l2_ways"})
        return sizes | {
            "l2_bank_span": max(2 << max(cache.l2_bank_bits, default=0), cache.line),
            "dram_row_span": 1 << self.dram.row_shift,
        }

    @model_validator(mode="after")
    def _layout_fits_ram(self) -> Self:
        memory = self.memory
        regions = [
            (memory.host, HOST_SIZE, "memory.host"),
            (memory.plan, PLAN_SIZE, "memory.plan"),
            (memory.shared, SHARED_SIZE, "memory.shared"),
            (memory.partitions, self.cpu.cores * memory.partition_size, "memory.partitions"),
            (self.r5.memory, self.r5.memory_size, "r5.memory"),
        ]
        end = min(memory.base + memory.size, 2 * GIB)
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
            if (tbu := (master.stream + master.channels - 1) >> 10) >= self.smmu.tbus:
                raise ValueError(f"masters.{name}.stream is on TBU {tbu}; raise smmu.tbus")
        return self

    _parts_agree = model_validator(mode="after")(check_board)


def built_in_boards() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(ROOT.glob("boards/*/board.toml"))}
