"""Checks that every host must pass. Each takes a function that runs an experiment under one."""

from pathlib import Path

import pytest

from jostle_analysis.results.loading import load_result

ROGUE = Path(__file__).with_name("rogue.toml")
REFUSED_CALLS = {
    "colours": "COLOUR",
    "channel": "CLAIM",
    "budget": "REGULATE",
    "qos": "QOS",
    "stop": "STOP",
    "result": "RECORD",
    "end": "RECORD",
    "stuck": "INTERRUPT_STUCK",
}


@pytest.fixture
def check_confinement(jostle, tmp_path):
    def check(*options):
        wishes = {"stressors.rogue.wish": ",".join([*REFUSED_CALLS, "nothing"])}
        jostle.run("run", ROGUE, *options, "--out=rogue", set=wishes)
        (result,) = load_result(tmp_path / "rogue").experiments.values()
        voids = {
            point.axes["stressors.rogue.wish"]: point.void
            for point in result.points
            if point.scenario == "rogue"
        }
        assert voids.pop("nothing") is None
        assert voids.keys() == REFUSED_CALLS.keys()
        for wish, call in REFUSED_CALLS.items():
            assert f"rogue.0 on core 1 was refused the hypercall JOSTLE_{call}(" in voids[wish]

    return check


@pytest.fixture
def check_host_moves(jostle, tmp_path):
    """The host fails a point unless its MMU then finds it in the colours."""

    def check(*options):
        (tmp_path / "moves.toml").write_text(
            'repeats = 1\nvictim = { kind = "pointer-chase", size = "16KiB", samples = 8 }\n'
            'stressors.s = { kind = "bandwidth", size = "16KiB", cores = 1 }\n'
            'sweep.colours.host = ["0", "all", "5,7", "15"]'
        )
        jostle("run", "moves.toml", *options, "--out=moves")
        (result,) = load_result(tmp_path / "moves").experiments.values()
        pages = [point.metrics["pages_by_colour"].samples for point in result.points[1::2]]
        unused = [[colour for colour, count in enumerate(each) if count == 0] for each in pages]
        assert unused == [[0], [], [5, 7], [15]]

    return check


@pytest.fixture
def check_interrupt_order(jostle, tmp_path):
    """The order of a ZCU104 under Bao: 7,260 ns, 2,125 with coloured guests, and 940 with a
    coloured host too, against 910 alone."""

    def check(*options):
        settings = {"victim.samples": 5, "victim.warmup": 2}
        jostle("run", "host-colours", *options, "--out=order", set=settings)
        (result,) = load_result(tmp_path / "order").experiments.values()
        medians = [point.metrics["latency"].statistics.median for point in result.points]
        alone, (shared, guests, host) = medians[0], medians[1::2]
        assert shared > 1.2 * guests
        assert guests > 1.5 * host
        assert host < 1.1 * alone

    return check
