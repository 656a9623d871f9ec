"""A request gets its own response, or none and a note."""

import pytest

from .builders import channel, held, pulses


@pytest.fixture(params=[("ar", "r", "reads"), ("aw", "b", "writes")], ids=["reads", "writes"])
def traffic(request, buses):
    """The latencies and the notes, with an ID of 5 if `ids` is set."""
    address, response, kind = request.param

    def measure(samples, asked, answered, more=None, ids=False, **options):
        probes = channel(address, samples, *asked) | channel(response, samples, *answered)
        probes |= {f"{side}id[3:0]": [5] * samples for side in (address, response) if ids}
        probes |= {name.format(address): cells for name, cells in (more or {}).items()}
        (bus,) = buses(probes, **options)
        return getattr(bus, kind).latency.tolist(), " ".join(bus.notes)

    return measure


@pytest.mark.parametrize("ids", [False, True])
def test_a_response_in_the_cycle_of_its_request(traffic, ids):
    asked, answered = (4, 9, 14, 17), (4, 11, 14, 17)
    reset = {"resetn": held(20, {0: 0}, 1)}
    assert traffic(20, asked, answered, reset, ids) == ([0, 2, 0, 0], "")
    assert traffic(20, asked, answered, ids=ids, assume_idle=True) == ([0, 2, 0, 0], "")
    assert traffic(60, (25, 27, 31), (25, 27, 31), ids=ids) == ([0, 0, 0], "")
    latencies, notes = traffic(20, asked, answered, ids=ids)
    assert latencies == []
    assert "may answer that one or the one before" in notes


def test_a_response_in_the_cycle_of_the_next_request(traffic):
    assert traffic(20, (2, 7, 12), (7, 12, 17)) == ([5, 5, 5], "")
    assert traffic(20, (2, 7, 12), (2, 7, 12, 17)) == ([5, 5, 5], "")
    assert traffic(14, (2, 7, 12), (2, 7, 12))[0] == []


def test_traffic_that_never_pauses_has_no_latency(traffic):
    """Each request takes 11 cycles, and the nearest response comes after 3."""
    asked, answered = range(2, 40, 4), range(1, 40, 4)
    latencies, notes = traffic(40, asked, answered)
    assert latencies == []
    assert "without a pause" in notes
    assert traffic(40, asked, answered, assume_idle=True) == ([3] * 9, "")


@pytest.mark.parametrize(("asked", "answered"), [(0, 3), (2, 1)])
def test_nor_has_it_if_one_edge_falls_just_after_a_response(traffic, asked, answered):
    assert traffic(42, range(asked, 42, 4), range(answered, 42, 4))[0] == []


def test_a_pipeline_that_fills_or_drains_in_the_window_is_paired(traffic):
    assert traffic(60, range(0, 60, 4), range(11, 60, 4)) == ([11] * 13, "")
    assert traffic(60, range(2, 48, 4), range(1, 60, 4)) == ([11] * 12, "")


def test_a_pause_settles_a_window_that_is_cut_at_both_edges(traffic):
    assert traffic(24, (2, 12, 22), (1, 5, 16)) == ([3, 4], "")


def test_with_one_id_probed_only_requests_that_are_alone_are_paired(traffic):
    ids = {"{}id[3:0]": held(20, {2: 1})}
    latencies, notes = traffic(20, (1, 2, 12), (5, 9, 15), ids)
    assert latencies == [3]
    assert "overtake" in notes


def test_a_response_too_many_after_a_reset(traffic):
    latencies, notes = traffic(20, (4, 12), (6, 9, 15), {"rst": pulses(20, 0)})
    assert latencies == []
    assert "more responses than requests" in notes


def test_a_valid_that_is_tied_high_answers_nothing(traffic):
    assert traffic(20, (4, 12), range(20))[0] == []


def test_bursts_that_nothing_marks_are_not_paired(buses):
    (bus,) = buses(channel("ar", 20, 1, 10) | channel("r", 20, 4, 5, 6, 7, 14, 15, 16, 17))
    assert (len(bus.reads), bus.reads.ambiguous) == (0, 2)
    assert "probe RLAST or ARLEN" in bus.notes[0]
