"""The blame is true: it explains the added time, spares a bystander, and agrees with removal."""

import pytest

from jostle_analysis.results.blame.shares import summed
from jostle_analysis.results.blame.stored import HYPERVISOR

# Each experiment, with the channel at which most of its time is lost.
CHANNELS = {
    "llc-space": "LLC space",
    "llc-bank": "LLC bank",
    "dram-rows": "DRAM",
    "dram-queue": "DRAM",
    "dram-prefetched": "DRAM",
    "dram-fabric": "DRAM",
    "dram-pipelined-reads": "DRAM",
    "dram-pipelined-writes": "DRAM",
    "dram-copy": "DRAM",
    "dram-display": "DRAM",
    "dram-r5": "DRAM",
    "interconnect": "interconnect",
    "tbu": "TBU",
    "tcu": "TCU",
    "throttling": "throttling",
    "hypervisor": "LLC space",
}

# The keys that take a resource out of the way. For the engine, the stressor gets one of its own.
IDEAL = {
    "llc-space": "colours={victim='lower-half',stressors='upper-half'}",
    "llc-bank": "board.cache.l2_bank_time=1ps",
    "interconnect": "stressors.hog.master=fpd-dma",
    "tbu": "board.smmu.micro_tlb_entries=256",
    "tcu": "board.smmu.macro_tlb_entries=16384",
    "throttling": "memguard.cores.0.budget=100000",
}


def share_of(explanation, culprit=None, resource=None):
    shares = explanation.shares().items()
    return sum(
        s for c, s in shares if culprit in (None, c.culprit) and resource in (None, c.resource)
    )


@pytest.mark.parametrize(("name", "channel"), CHANNELS.items())
def test_the_waits_explain_the_added_time_and_spare_a_bystander(explain, name, channel):
    explanation = explain(name)
    by_channel = summed(
        (c.resource, time) for c, time in explanation.blame.mean.by_channel().items()
    )
    assert 0.85 <= explanation.blame.mean.explained <= 1.15
    assert abs(share_of(explanation, "bystander")) < 0.05
    assert next(iter(by_channel)) == channel
    assert next(iter(explanation.blame.mean.by_culprit())) == (
        HYPERVISOR if name == "throttling" else "hog"
    )


@pytest.mark.parametrize("name", ["llc-space", "dram-queue", "dram-fabric", "tbu", "interconnect"])
def test_removing_the_blamed_stressor_gives_back_what_was_charged(explain, name):
    explanation, without = explain(name), explain(name, "scenarios.all=['bystander']")
    assert (explanation.mean - without.mean) / explanation.added == pytest.approx(
        share_of(explanation, "hog"), abs=0.15
    )


@pytest.mark.parametrize(("resource", "ideal"), IDEAL.items())
def test_making_the_blamed_resource_ideal_gives_back_what_was_charged(explain, resource, ideal):
    explanation = explain(resource)
    given_back = 1 - explain(resource, ideal).added / explanation.added
    assert given_back == pytest.approx(share_of(explanation, resource=resource), abs=0.15)


def test_two_culprits_at_different_channels_each_give_back_their_own_share(explain):
    both = "stressors.bystander={kind='bandwidth',size='2MiB',cores=2}", "stressors.hog.cores=1"
    explanation = explain("tbu", *both)
    for gone, left in ("hog", "bystander"), ("bystander", "hog"):
        without = explain("tbu", *both, f"scenarios.all=['{left}']")
        assert share_of(explanation, gone) > 0.25
        assert (explanation.mean - without.mean) / explanation.added == pytest.approx(
            share_of(explanation, gone), abs=0.15
        )


def test_a_victim_that_misses_anyway_does_not_blame_the_evictor(explain):
    """Its list is eight times the L2, so no eviction by another core costs it anything."""
    keys = (
        "victim.size=8MiB",
        "victim.stride=64B",
        "stressors.hog={kind='bandwidth',size='2MiB',operation='read'}",
    )
    explanation = explain("dram-rows", *keys, "stressors.hog.cores=3")
    assert share_of(explanation, "hog") > 0.85
    assert share_of(explanation, resource="llc-space") < 0.25


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("tbu", marks=pytest.mark.smoke),
        "llc-space",
        "dram-copy",
        "dram-pipelined-writes",
    ],
)
def test_accounting_changes_no_byte_of_the_logs(explain, tmp_path, name):
    counted, plain = explain(name), explain(name, accounting=None)
    logs = [[p.read_bytes() for p in sorted(tmp_path.glob(f"{n}/raw/*/*.log"))] for n in "01"]
    assert len(logs[0]) == 2
    assert logs[0] == logs[1]
    assert counted.point.waits
    assert not plain.point.waits
