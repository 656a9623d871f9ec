"""Finds the waits that lie within a victim's samples, among all that one boot recorded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from jostle_analysis.readers.records import JobDump, Samples
from jostle_analysis.readers.waits import CALL, MOST_RECORDS, SAMPLE, SAMPLE_WAIT, STALL, Records

CAUSE = "culprit", "resource", "evictor", "evicted_from"
CODE = "master", "level", "pc"
DATA = "master", "level", "address"

Totals = dict[tuple[int, ...], int]
"""Picoseconds, by the values of some of the records' fields."""

_Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Watched:
    """A victim as the accounting knows it."""

    core: int
    masters: Sequence[int]
    """Those whose waits are the victim's."""
    sample_probe: int
    """The address of the function that its core calls for each sample."""


@dataclass(frozen=True)
class BootWaits:
    """The waits within the samples that a victim took in one boot."""

    latencies: NDArray[np.float64]
    """In picoseconds."""
    operations: int
    """How many operations a sample times. A latency in the results is that of one."""
    totals: dict[tuple[str, ...], Totals]
    worst: Records
    """The waits of the longest sample, with times from its start."""
    calls: Records
    """Its core's calls of the other probes."""


def totals_by(records: Records, fields: Sequence[str]) -> Totals:
    keys = np.ascontiguousarray(repack_fields(records[list(fields)]))
    _, first, group = np.unique(keys.view(f"S{keys.itemsize}"), True, True)  # quicker as bytes
    sums = np.bincount(group, records["amount"], len(first)).astype(np.int64)
    return dict(zip(keys[first].tolist(), sums.tolist(), strict=True))


def waits_in_samples(
    records: Records, victim: Watched, dump: JobDump, timer_hertz: int, with_sites: bool
) -> BootWaits | str:
    """The victim's waits, or why they cannot be told."""
    if len(records) >= MOST_RECORDS:
        return f"one repeat had over {MOST_RECORDS:,} waits; take fewer samples, or more repeats"
    if not len(series := dump.series.get("latency", np.empty(0, np.uint32))):
        return "it times nothing"
    own = records[np.isin(records["master"], victim.masters)]
    calls = records[(records["kind"] == CALL) & (records["master"] == victim.core)]
    is_sample = calls["pc"] == victim.sample_probe
    if np.array_equal(calls["address"][is_sample], series):
        latencies = series.astype(np.float64) * (1e12 / timer_hertz)
        ends = calls["time"][is_sample]
        waits, numbers = _timed_by_core(own, ends, latencies)
    elif (marks := _marks_of(own, series)) is not None:
        latencies, ends = own["amount"][marks].astype(np.float64), own["time"][marks]
        waits, numbers = _timed_by_block(own, marks)
    else:
        return "its samples come neither from samples_add() nor from a DMA block's stopwatch"
    longest = int(series.argmax())
    worst = waits[numbers == longest]
    worst["time"] -= ends[longest] - int(latencies[longest])
    groups: list[tuple[str, ...]] = [CAUSE, CODE, DATA] if with_sites else [CAUSE]
    totals = {fields: totals_by(waits, fields) for fields in groups}
    operations = dump.values.get("sample_operations") or 1
    return BootWaits(latencies, operations, totals, worst, calls[~is_sample])


def _timed_by_core(
    own: Records, ends: _Indices, latencies: NDArray[np.float64]
) -> tuple[Records, _Indices]:
    """The stalls within the samples, each with its sample's number. One that began before its
    sample counts only from there."""
    stalls = own[(own["kind"] == STALL) & (own["time"] <= ends[-1])]
    numbers = np.searchsorted(ends, stalls["time"])
    starts = ends - latencies.astype(np.int64)
    stalls["amount"] = np.minimum(stalls["amount"], stalls["time"] - starts[numbers])
    within = stalls["amount"] > 0
    return stalls[within], numbers[within]


def _timed_by_block(own: Records, marks: _Indices) -> tuple[Records, _Indices]:
    """The same for a DMA block, whose waits precede their sample in the file. They have no time of
    their own, so each sample's are laid end to end before its end."""
    positions = np.flatnonzero(own["kind"] == SAMPLE_WAIT)
    every_mark = np.flatnonzero(own["kind"] == SAMPLE)
    mark = every_mark[np.searchsorted(every_mark, positions)]
    is_kept = np.isin(mark, marks)
    waits, numbers = own[positions[is_kept]], np.searchsorted(marks, mark[is_kept])
    so_far = np.cumsum(waits["amount"])
    waits["time"] -= so_far[np.searchsorted(numbers, numbers, "right") - 1] - so_far
    return waits, numbers


def _marks_of(own: Records, series: Samples) -> _Indices | None:
    """The positions of the block's samples that the victim reported. A block also times its
    warm-ups, so they are those of the runs that, put together, give the series."""
    positions = np.flatnonzero(own["kind"] == SAMPLE)
    edges = [0, *(np.flatnonzero(np.diff(own["pc"][positions])) + 1), len(positions)]
    ways: dict[int, list[_Indices]] = {0: []}  # to give that many samples
    for run in (positions[first:last] for first, last in pairwise(edges)):
        ways = dict(_extended(ways, run, own["address"][run], series)) | ways
        if len(series) in ways:
            return np.concatenate(ways[len(series)])
    return None


def _extended(
    ways: dict[int, list[_Indices]], run: _Indices, cycles: Samples, series: Samples
) -> Iterator[tuple[int, list[_Indices]]]:
    for taken, runs in ways.items():
        wanted = series[taken : taken + len(run)]
        if np.array_equal(cycles[: len(wanted)], wanted):
            yield taken + len(wanted), [*runs, run[: len(wanted)]]
