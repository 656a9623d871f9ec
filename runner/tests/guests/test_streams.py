"""dma-stream on the virtual board: its pace, its misses, and the settings that it refuses."""

import re

import pytest

from jostle.base.sources import ROOT

STREAM = 'repeats = 1\n[victim]\nkind = "dma-stream"\nsamples = 3\n'
# A display at 1311 MB/s, whose FIFO lasts for 1.6 us.
DISPLAY = 'operation = "read"\nline = "4KiB"\nlines = 16\nperiod = "50us"\nfifo = "2KiB"\n'


@pytest.fixture
def run(results, tmp_path):
    def run_text(text, **settings):
        (tmp_path / "stream.toml").write_text(text)
        return results("stream.toml", **settings)

    return run_text


def test_sensible_streams_hold_on_an_idle_board(run):
    points = run(
        STREAM
        + """
        [sweep]
        "victim.operation" = ["write", "read"]
        [cases]
        default = {}
        short-lines.victim = { line = 64, lines = 1024, fifo = "1KiB" }
        odd-lines.victim = { line = 4098, lines = 7, period = "33.3333us" }
        small-fifo.victim = { line = "16KiB", lines = 1, fifo = 256 }
        full-port.victim = { lines = 150 }
        translated = { smmu.enabled = true, victim = { line = 7680, lines = 8 } }
        """
    )
    assert len(points) == 12
    for point in points:
        assert point["deadline_misses"] == 0
        assert 0 < point["fifo_use"] <= point["fifo_peak"] < point["fifo_size"]
        assert 0.94 * point["deadline"] < point["latency"] < 0.97 * point["deadline"]


def test_the_pauses_set_when_a_frame_ends(run):
    pauses = {"victim.frame_blanking": "20us", "victim.line_blanking": "10us", "victim.lines": 2}
    (point,) = run(STREAM, **pauses, **{"fabric.clock": "150MHz"})
    assert (point["deadline"], point["clock"]) == (100_000, 150)
    assert point["latency"] == pytest.approx(70_000, abs=600)


def test_each_kind_of_miss_counts_and_a_frame_counts_once(run):
    late, dry, both, slow = run(
        STREAM
        + DISPLAY
        + """
        [cases]
        late.victim = { deadline = "40us" }
        dry.victim = { fifo = 512, burst = 256 }
        both.victim = { fifo = 512, burst = 256, deadline = "40us" }
        slow.victim = { operation = "write", in_flight = 1, burst = 64 }
        """
    )
    assert (late["late_frames"], late["fifo_underruns"], late["deadline_misses"]) == (3, 0, 3)
    assert late["worst_response"] > late["deadline"] == 40_000
    assert dry["late_frames"] == 0
    assert dry["fifo_peak"] > dry["fifo_size"] == 512
    assert both["late_frames"] == 3
    for point in dry, both:
        assert 3 <= point["deadline_misses"] == point["fifo_underruns"] <= point["released_frames"]
    # The device does not wait, so it has begun frames that the bus has not.
    assert slow["deadline_misses"] >= slow["released_frames"] - 1 > 6
    assert slow["fifo_overflows"] > 6


def test_counts_go_on_beyond_the_sample_memory(run, jostle):
    small = {"victim.period": "5us", "victim.lines": 1, "victim.line": 16, "fabric.clock": "25MHz"}
    (point,) = run(STREAM, **small, **{"victim.deadline": "10ns", "victim.samples": 4200})
    assert 4200 <= point["deadline_misses"] <= point["released_frames"] <= 4201
    counts = {row["metric"]: row["count"] for row in jostle.rows("out/summary.csv")}
    assert counts["latency"] == counts["fifo_use"] == "4096"


def test_stressors_overflow_a_camera_and_limits_cure_it(run):
    """This is the manual's example."""
    manual = (ROOT / "docs/guides/streams.md").read_text()
    example = re.search(r"```toml\n(.*?)```", manual, re.S)[1]
    _, free, _, limited = run(
        example + "[cases.free]\n[cases.limited]\n"
        'qos.fpd-dma.rate = "500MB/s"\nmemguard.budget = "200MB/s"'
    )
    assert 0 < free["camera.fifo_overflows"] <= free["camera.deadline_misses"]
    assert (
        free["camera.deadline_misses"] <= free["camera.late_frames"] + free["camera.fifo_overflows"]
    )
    assert limited["camera.deadline_misses"] == 0
    assert limited["camera.released_frames"] >= 32


@pytest.mark.parametrize("guest", ["bare-metal", "freertos", "freertos-r5"])
def test_two_streams_need_no_core_and_run_until_all_have_measured(run, guest):
    host = guest.removesuffix("-r5")
    *_, point = run(
        f"""
        repeats = 1
        smmu.enabled = true
        stressors.cpu = {{ kind = "bandwidth", cores = 3, target = "llc", guest = "{host}" }}
        [victims]
        loop = {{ kind = "control-loop", period = "100us", samples = 2, state = "4KiB" }}
        camera = {{ kind = "dma-stream", samples = 1, guest = "{guest}" }}
        radio = {{ kind = "dma-stream", samples = 1, master = "hp0", deadline = "50us" }}
        """
    )
    assert point["camera.released_frames"] >= 6
    assert point["camera.deadline_misses"] == 0
    assert point["radio.deadline_misses"] >= point["radio.released_frames"] - 1 >= 5


@pytest.mark.parametrize("cpu_cores", [1, 3], ids=["own core", "hosted"])
def test_a_stressor_moves_its_frames_at_their_rate(run, cpu_cores):
    _, point = run(
        f"""
        repeats = 1
        victim = {{ kind = "idle", duration = "400us" }}
        scenarios.all = ["cpu", "camera"]
        [stressors]
        cpu = {{ kind = "bandwidth", cores = {cpu_cores}, target = "llc" }}
        camera = {{ kind = "dma-stream", line = 1008, lines = 10, period = "33.333us" }}
        """
    )
    assert point["camera.bandwidth"] == pytest.approx(10_080 / 33.333, rel=0.02)


@pytest.mark.parametrize(
    ("key", "value", "others", "nearest"),
    [
        ("period", "100us", {"victim.line": 7680}, "153.6us"),
        ("period", "100us", {"victim.line_blanking": "3us"}, "116.48us"),
        ("period", "10us", {"fabric.clock": "150MHz"}, "13.654us"),
        ("deadline", "101us", {}, "100us"),
        ("burst", "1KiB", {"victim.fifo": 1000}, "992B"),
    ],
)
def test_what_cannot_work_is_refused_with_a_value_that_can(
    jostle, run, tmp_path, key, value, others, nearest
):
    (tmp_path / "bad.toml").write_text(STREAM)
    settings = others | {f"victim.{key}": value}
    message = jostle("run", "bad.toml", "--out=out", set=settings, status=2)
    assert f"victim.{key}: " in message
    assert message.endswith(f"the nearest valid value is {nearest}")
    (point,) = run(STREAM, **settings | {f"victim.{key}": nearest})
    assert point["released_frames"] >= 3
