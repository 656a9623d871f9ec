import json

import numpy as np
import pytest

from jostle.model.features.colours import ColourSettings


def colours_of(point, job):
    return np.flatnonzero(point.metrics[f"{job}pages_by_colour"].samples).tolist()


@pytest.mark.usefixtures("saved_figures")
def test_colouring_removes_the_victims_evictions(points, tmp_path):
    small = {"victim.samples": 128, "stressors.stream.size": "1MiB"}
    _, shared, alone, coloured = points("colouring", set=small)
    assert shared.metrics["l2_refills"].mean > 0.8 * 128 * 32
    # What remains is the first touch of its own code, samples and variables.
    assert max(each.metrics["l2_refills"].mean for each in (alone, coloured)) < 0.02 * 128 * 32
    assert coloured.metrics["stream.dram_bandwidth"].mean > 1000
    assert colours_of(shared, "") == colours_of(shared, "stream.2.") == list(range(16))
    assert colours_of(coloured, "") == list(range(8))
    assert colours_of(coloured, "stream.2.") == list(range(8, 16))
    assert json.loads((tmp_path / "out0/findings.json").read_text())["colours_shared"] == 0
    assert (tmp_path / "out0/figures/colouring-2.png").exists()


def test_a_stressor_that_outgrows_its_colours_is_flagged(jostle):
    settings = {"stressors.stream.target": "llc", "victim.samples": 64, "victim.size": "32KiB"}
    settings |= {"cases.coloured.colours.stressors": "14,15"}
    answer = jostle("run", "colouring", set=settings)
    assert "With stream (coloured), a stressor that aims at the L2 spills" in answer


def test_a_dma_master_follows_its_partitions_colours_through_the_smmu(points):
    """The victim checks that each copy arrives."""
    copy = 'victim = { kind = "zdma-copy", payload = "16KiB", samples = 4 }\n'
    (point,) = points(copy, set={"colours.victim": "1,6"})
    assert colours_of(point, "") == [1, 6]
    assert point.metrics["latency"].statistics.count == 4


def test_one_boot_goes_from_any_colours_to_any_others(points):
    chase = 'victim.kind = "pointer-chase"\nsweep.colours.victim = ["15", "0-2,9", "all", "3-4"]'
    found = [colours_of(point, "") for point in points(chase, "--on=qemu")]
    assert found == [[15], [0, 1, 2, 9], list(range(16)), [3, 4]]


@pytest.mark.parametrize("text", ["0-3,8", "8, 0 - 3", "0..3; 8", "0 1 2 3 8", [8, "0-3"]])
def test_a_set_has_one_spelling(text):
    assert ColourSettings(victim=text).victim == "0-3,8"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"colours.victim": "0-8"}, "colours.stressors and colours.victim overlap in 8,"),
        ({"colours.stressors": "all"}, "give one of them colours from 8-15"),
        ({"colours.cores.1": "15-15"}, "overlap in 15"),
        ({"colours.stressors": "8-16"}, "so choose from 0-15"),
        ({"colours.victim": "3-1"}, "is not a colour or a range"),
        ({"colours.victim": "lower"}, "did you mean lower-half?"),
        ({"colours.victim": "0-0", "victim.size": "15MiB"}, "its partition has 14MiB"),
        ({"board.cache.l2_size": "64KiB"}, "so choose from 0"),
    ],
)
def test_colours_that_cannot_work_are_refused(jostle, settings, cause):
    halves = {"colours.victim": "lower-half", "colours.stressors": "upper-half"}
    assert cause in jostle("run", "colouring", set=halves | settings, status=2)


def test_coloured_buffers_need_the_smmu(jostle):
    halves = {"colours.victim": "lower-half", "colours.stressors": "upper-half"}
    assert "only the SMMU can" in jostle("run", "dma-copy", set=halves, status=2)
