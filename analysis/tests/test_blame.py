"""From recorded waits to shares: which lie in a sample, and whom each is charged to."""

import numpy as np
import pytest

from jostle_analysis.readers.records import JobDump
from jostle_analysis.readers.waits import CALL, RECORD, SAMPLE, SAMPLE_WAIT, STALL
from jostle_analysis.results.blame import samples
from jostle_analysis.results.blame.samples import CAUSE, Watched, waits_in_samples
from jostle_analysis.results.blame.shares import Cause, compare
from jostle_analysis.results.blame.stored import ITSELF, REFRESH, Profile, Wait

PROBE, HOG, QUEUE = 0x1000, 1, 4
TICK = 10_000  # picoseconds


def counted(series, *rows):
    records = np.zeros(len(rows), RECORD)
    for record, row in zip(records, rows, strict=True):
        for name, value in row.items():
            record[name] = value
    dump = JobDump(series={"latency": np.array(series, np.uint32)})
    return waits_in_samples(records, Watched(0, [0], PROBE), dump, 10**8, with_sites=False)


def wait(amount, time=0, kind=STALL):
    return {
        "kind": kind,
        "time": time * TICK,
        "amount": amount * TICK,
        "culprit": HOG,
        "resource": QUEUE,
    }


def kept(ticks, time):
    return {"kind": CALL, "pc": PROBE, "address": ticks, "time": time * TICK}


def timed(cycles, run):
    return {"kind": SAMPLE, "address": cycles, "pc": run, "amount": cycles * TICK}


def total(waits):
    return sum(waits.totals[CAUSE].values()) / TICK


def test_only_the_part_of_a_stall_that_lies_in_a_sample_counts():
    between, across, within, after = wait(7, 50), wait(30, 110), wait(5, 250), wait(9, 400)
    found = counted([20, 60], between, across, kept(20, 120), within, kept(60, 300), after)
    assert total(found) == 10 + 5
    assert found.worst["time"].tolist() == [10 * TICK]


def test_a_blocks_warm_up_is_left_out_even_if_it_starts_like_the_series():
    warm_up = [wait(100, kind=SAMPLE_WAIT), timed(8, 1)]
    run = [wait(1, kind=SAMPLE_WAIT), timed(8, 2), wait(2, kind=SAMPLE_WAIT), timed(9, 2)]
    after = [wait(100, kind=SAMPLE_WAIT), timed(9, 2)]
    assert total(counted([8, 9], *warm_up, *run, *after)) == 3


def test_samples_that_are_not_the_reported_ones_give_a_reason_and_no_blame(monkeypatch):
    assert "neither" in counted([20, 61], kept(20, 120), kept(60, 300), timed(20, 1))
    monkeypatch.setattr(samples, "MOST_RECORDS", 2)
    assert "take fewer samples" in counted([20], wait(7, 110), kept(20, 120))


def profile(latency, *waits):
    rows = [
        Wait(**dict(zip(("ns", "culprit", "resource", "evictor", "evicted_from"), w, strict=False)))
        for w in waits
    ]
    return Profile(latency_ns=latency, waits=rows, code=[], buffers=[])


def test_shares_are_not_scaled_to_add_up():
    blame = compare(
        profile(200, (45, "hog", "dram-queue"), (5, REFRESH, "dram-refresh")),
        profile(100, (3, REFRESH, "dram-refresh")),
    )
    assert blame.causes == {("hog", "dram-queue"): 45, (REFRESH, "dram-refresh"): 2}
    assert blame.explained == pytest.approx(0.47)


def test_a_miss_is_the_evictors_except_for_its_waits_behind_one_that_evicts_nothing():
    miss = "writer", "llc-space"
    inside = [
        (time, who, "dram-queue", *miss) for time, who in ((20, "writer"), (5, ITSELF), (45, "dma"))
    ]
    blame = compare(profile(200, (30, *miss), *inside), profile(100))
    assert blame.causes == {miss: 55, ("dma", "dram-queue"): 45}
    assert blame.in_misses_of == {(Cause(*miss), "dma"): 45}


def test_waits_behind_itself_are_shared_among_the_culprits_unless_they_are_most():
    rivals = (60, "hog", "dram-queue"), (20, "dma", "dram-queue")
    alone = profile(100, (30, ITSELF, "dram-queue"))
    fewer = compare(profile(160, *rivals, (10, ITSELF, "dram-queue")), alone)
    assert fewer.by_culprit() == {"hog": 45, "dma": 15}
    most = compare(profile(300, *rivals, (150, ITSELF, "dram-queue")), alone)
    assert most.by_culprit() == {ITSELF: 120, "hog": 60, "dma": 20}
