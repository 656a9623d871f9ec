"""What the figures of a user's own experiment show."""

from itertools import product

import numpy as np
import pytest

from jostle_analysis.plotting.scales import SweepScale
from jostle_analysis.plotting.tails import exceedance
from jostle_analysis.results.jobs import jobs_of
from jostle_analysis.results.metrics import metric
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.studies.victim_figures import latency_figures, timeline_figures


def point(samples, axes=None, number=0, deadline=100, worst=None, **more):
    worst = worst or max(samples)
    times = {"latency": samples, "deadline": deadline, "worst_response": worst}
    metrics = {name: metric("ns", value) for name, value in times.items()}
    metrics |= {"slack": metric("ns", deadline - worst), "slowdown": metric("", 1)}
    metrics |= {name: metric("", value) for name, value in more.items()}
    return Point(number, "solo", axes or {}, axes or {}, metrics, None, None)


def result(*points):
    keys = {"victim": {"period": "200ns"}, "scenarios": {}, "stressors": {}}
    return ExperimentResult("e", "simulated", keys, {}, list(points))


def drawn(figures, name):
    (figure,) = (each for each in figures if each.name == name)
    return figure.draw()


def lines_of(panel):
    return {line.get_label(): line for line in panel.lines}


def test_the_exceedance_of_the_longest_sample_is_its_own_share():
    values, shares = exceedance(np.array([5.0, 1, 1, 9]))
    assert (list(values), list(shares)) == ([1, 5, 9], [100, 50, 25])


def test_a_miss_after_the_last_sample_stands_beyond_the_deadline():
    late = result(point([40, 50], worst=130, deadline_misses=1))
    (panel,) = drawn(latency_figures(late), "exceedance").axes
    lines = lines_of(panel)
    assert (panel.get_yscale(), panel.get_xlabel()) == ("log", "Response time (ns)")
    assert lines["deadline, 100 ns"].get_xdata()[0] == 100
    assert list(lines["solo: worst job after the samples"].get_xdata()) == [130]


def test_a_long_series_keeps_its_one_slow_sample():
    samples = np.full(100_000, 40.0)
    samples[54_321] = 90
    dots = drawn(latency_figures(result(point(samples))), "samples").axes[0].lines[0]
    assert (len(dots.get_ydata()) < 5000, max(dots.get_ydata())) == (True, 90)


def test_a_job_skips_the_releases_that_it_runs_past_and_a_frame_does_not():
    job, frame = point([50, 450, 50]), point([50, 450, 50], released_frames=3)
    assert list(jobs_of(result(job), job)[0].releases) == [0, 200, 800]
    assert list(jobs_of(result(frame), frame)[0].releases) == [0, 200, 400]
    lines = lines_of(drawn(timeline_figures({"loop": result(job)}, ""), "timeline").axes[0])
    assert list(lines["skipped release"].get_xdata()) == [0.4, 0.6]
    assert list(lines["miss"].get_xdata()) == [0.3]


def test_a_frame_that_is_on_time_misses_if_its_fifo_overflows():
    frames = point([50, 50], released_frames=2, fifo_use=[64, 80], fifo_size=64)
    assert list(jobs_of(result(frames), frames)[0].is_missed) == [False, True]


@pytest.mark.parametrize(
    ("key", "steps", "labels", "is_numeric"),
    [
        ("victim.size", ["1MiB", "64B", "4KiB"], ["64 B", "4 KiB", "1 MiB"], True),
        ("memguard.budget", [0, 200, 50], ["50", "200", "off"], True),
        ("smmu.enabled", [True, False], ["on", "off"], False),
        ("memguard.budget", [50, "20%"], ["50", "20%"], False),
    ],
)
def test_numbers_rise_along_their_axis_and_no_limit_comes_last(key, steps, labels, is_numeric):
    scale = SweepScale.of(result(*(point([1], {key: step}) for step in steps)), key)
    assert (scale.labels, scale.is_numeric) == (labels, is_numeric)


def test_two_numeric_keys_give_a_map_that_frames_the_miss_and_shows_the_void():
    points = [
        point([10 * x * y], {"y": y, "x": x}, at, deadline_misses=int(x * y > 10))
        for at, (y, x) in enumerate(product([4, 1], [1, 2, 3]))
    ]
    points[3] = Point(3, "solo", {"y": 1, "x": 1}, {}, {}, "lost", None)
    figures = latency_figures(result(*points))
    longest = drawn(figures, "heat-map").axes[1]
    assert longest.images[0].get_array().tolist() == [[None, 20, 30], [40, 80, 120]]
    assert [np.round(patch.get_center()).tolist() for patch in longest.patches] == [[2, 1]]
    assert "void" in [text.get_text() for text in longest.texts]
    assert list(drawn(figures, "sweep").axes[1].lines[0].get_ydata()) == [40, 80, 120]
