"""What each partition owns under a hypervisor: cores, memory, devices, interrupts and colours."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from jostle.base.sources import ROOT
from jostle.model.board_values import PAGE
from jostle.model.features.colours import COLOURS, in_words
from jostle.model.jobs import Job
from jostle.model.memory_map import HOST_SIZE, PLAN_SIZE, SHARED_SIZE
from jostle.model.point import Point
from jostle.platforms.zynqmp.board import ZynqMpBoard
from jostle.platforms.zynqmp.firmware import board_header
from jostle.platforms.zynqmp.masters import CHANNEL_SPACING, FABRIC_STREAMS
from jostle_analysis.errors import InputError

TIMER_INTERRUPTS = 27, 30
"""The timers' interrupts. Each core has its own, and they belong to its guest."""


class Span(NamedTuple):
    """A range of addresses or other numbers, with its owner's name for messages."""

    owner: str
    base: int
    size: int = 1

    @property
    def end(self) -> int:
        return self.base + self.size


@dataclass(frozen=True)
class Device:
    """One channel of a DMA master."""

    name: str
    registers: int
    interrupt: int
    streams: range


@dataclass(frozen=True)
class Cell:
    """A partition, as a hypervisor sees it."""

    name: str
    core: int
    memory: Span
    colours: frozenset[int] | None = None
    devices: tuple[Device, ...] = ()
    has_victim: bool = False


@dataclass(frozen=True)
class Layout:
    """The cells of a board. It refuses to give anything to two of them."""

    board: ZynqMpBoard
    cells: tuple[Cell, ...]
    reserved: tuple[Span, ...]
    """The memory that belongs to no single cell."""

    def __post_init__(self) -> None:
        devices = [device for cell in self.cells for device in cell.devices]
        registers = [Span(each.name, each.registers, PAGE) for each in devices]
        memory = [*self.reserved, *(cell.memory for cell in self.cells)]
        interrupts = [Span(each.name, each.interrupt) for each in devices]
        streams = [Span(each.name, each.streams.start, len(each.streams)) for each in devices]
        _refuse_twice("CPU", str, [Span(cell.name, cell.core) for cell in self.cells])
        _refuse_twice("address", hex, memory + registers)
        _refuse_twice("interrupt", str, [*_own_interrupts(self.board), *interrupts])
        _refuse_twice("stream", hex, streams)
        _refuse_clashing_colours(self.cells)

    def signature(self, sources: Iterable[str]) -> int:
        """A checksum of this layout and of these sources. It is never native mode's zero."""
        found = (path for name in sources for path in [ROOT / name, *(ROOT / name).rglob("*")])
        texts = [path.read_text() for path in sorted(found) if path.is_file()]
        cells = [
            (each.core, each.memory, sorted(each.colours or ()), each.devices)
            for each in self.cells
        ]
        parts = [board_header(self.board), repr(cells), repr(self.reserved), *texts]
        return zlib.crc32("".join(parts).encode()) or 1


def board_layout(board: ZynqMpBoard) -> Layout:
    """The layout at boot: a cell on each core, with every colour and no device."""
    memory = board.memory
    cells = []
    for core in range(board.cpu.cores):
        name, base = f"partition {core}", memory.partitions + core * memory.partition_size
        cells.append(Cell(name, core, Span(name, base, memory.partition_size)))
    reserved = (
        Span("memory.host", memory.host, HOST_SIZE),
        Span("memory.plan", memory.plan, PLAN_SIZE),
        Span("memory.shared", memory.shared, SHARED_SIZE),
    )
    r5 = [Span("r5.memory", board.r5.memory, board.r5.memory_size)] if board.is_zynqmp else []
    return Layout(board, tuple(cells), (*reserved, *r5))


def point_layout(point: Point) -> Layout:
    """The layout while the point runs."""
    layout = board_layout(ZynqMpBoard.of(point.board))
    cells = []
    # A core that lacks only the host's colours has none of its own.
    shared = frozenset(range(COLOURS.count(point.board))) - COLOURS.of_host(point)
    colours = {core: own for core, own in COLOURS.by_core(point).items() if own != shared}
    for cell in layout.cells:
        jobs = point.jobs_on(cell.core)
        devices = tuple(
            device for job in jobs for device in _devices_of(job, ZynqMpBoard.of(point.board))
        )
        # The victims of a system may share their colours.
        has_victim = any(job.is_victim for job in jobs) and not point.experiment.victims
        cells.append(
            replace(cell, colours=colours.get(cell.core), devices=devices, has_victim=has_victim)
        )
    return replace(layout, cells=tuple(cells))


def _devices_of(job: Job, board: ZynqMpBoard) -> Iterator[Device]:
    """The channels that a job uses. A workload's cores take its channels in turn."""
    if (name := job.instance.master) is None:
        return
    master = board.masters[name]
    streams = FABRIC_STREAMS if master.kind == "fabric" else 1
    channels = job.instance.claimed[job.rank :: job.ranks]
    for channel in board.channels_of_rank(name, job.rank) or channels:
        yield Device(
            f"channel {channel} of masters.{name}",
            master.base + channel * CHANNEL_SPACING,
            master.interrupt + channel,
            range(master.stream + channel, master.stream + channel + streams),
        )


def _own_interrupts(board: ZynqMpBoard) -> list[Span]:
    return [
        Span("cpu.pmu_interrupt", board.cpu.pmu_interrupt, board.cpu.cores),
        Span("r5.a53_ipi.interrupt", board.r5.a53_ipi.interrupt),
    ]


def _refuse_twice(what: str, show: Callable[[int], str], spans: Iterable[Span]) -> None:
    for first, second in combinations(spans, 2):
        if (shared := max(first.base, second.base)) < min(first.end, second.end):
            raise InputError(
                f"{what} {show(shared)} is given to both {first.owner} and {second.owner}; "
                "move one of them"
            )


def _refuse_clashing_colours(cells: Iterable[Cell]) -> None:
    """Refuses cells whose colours overlap, unless they are stressors' and the very same."""
    for first, second in combinations(cells, 2):
        shared = (first.colours or frozenset()) & (second.colours or frozenset())
        if shared and (first.colours != second.colours or first.has_victim or second.has_victim):
            raise InputError(
                f"colours {in_words(shared)} are given to both {first.name} and {second.name}; "
                "change one of them in [colours]"
            )
