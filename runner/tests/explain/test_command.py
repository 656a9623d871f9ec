"""`jostle explain`, as a user runs it."""

import json
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

EXPERIMENTS = Path(__file__).with_name("experiments")

PROGRAM = """\
static volatile long table[32 * 1024];
static volatile long small[8];

static void __attribute__((noinline)) scan(void) {
    for (int i = 0; i < 32 * 1024; i += 8) table[i * 521 % (32 * 1024)]++;
}

void step(void) {
    for (int i = 0; i < 2000; i++) small[i % 8]++;
    scan();
}
"""
SYSTEM = """\
repeats = 2
[victims.filter]
kind = "program"
sources = ["filter.c"]
entry = "step"
period = "300us"
deadline = "100us"
samples = 4
warmup = 1
check_memory = false
[victims.display]
kind = "dma-stream"
operation = "read"
period = "300us"
samples = 4
[stressors.planner]
kind = "bandwidth"
size = "2MiB"
cores = 3
"""


def findings_in(folder):
    return json.loads((folder / "findings.json").read_text())


@pytest.mark.usefixtures("saved_figures")
def test_a_system_is_explained_down_to_the_line_and_the_variable(jostle, tmp_path):
    (tmp_path / "filter.c").write_text(PROGRAM)
    (tmp_path / "system.toml").write_text(SYSTEM)
    printed = jostle("explain", "system.toml", "--out=out")
    found = findings_in(tmp_path / "out")
    assert (found["victim"], found["scenario"]) == ("filter", "planner")
    assert (found["blame"][0]["stressor"], found["blame"][0]["resource"]) == (
        "planner",
        "llc-space",
    )
    assert found["explained"] == pytest.approx(sum(row["share"] for row in found["blame"]))
    assert 0.85 <= found["explained"] <= 1.15
    assert 0.85 <= found["worst"]["explained"] <= 1.15
    assert found["given_back"]["planner"] == pytest.approx(1, abs=0.15)
    assert (found["code"][0]["function"], found["code"][0]["line"]) == ("scan", "filter.c:5")
    assert found["buffers"][0]["buffer"] == "table"
    assert found["buffers"][0]["share"] > 0.85
    assert {each["victim"] for each in found["explanations"]} == {"filter", "display"}
    assert "in scan at filter.c:5" in printed
    assert (tmp_path / "out/figures/blame.png").exists()

    trace = json.loads((tmp_path / "out/traces/filter.planner.trace.json").read_text())
    whole, *stalls = (event for event in trace["traceEvents"] if event["ph"] == "X")
    assert 1000 * whole["dur"] == pytest.approx(
        found["solo_ns"] + found["worst"]["added_ns"], abs=1
    )
    assert 1000 * sum(each["dur"] for each in stalls) > 0.85 * found["worst"]["added_ns"]
    for a, b in pairwise(sorted(stalls, key=lambda each: each["tid"])):
        assert a["tid"] != b["tid"] or a["ts"] + a["dur"] <= b["ts"] + 1e-6
    assert stalls[-1]["ts"] + stalls[-1]["dur"] <= whole["dur"] + 1e-6


def test_the_setting_that_it_ends_with_gains_what_it_says(jostle, tmp_path):
    experiment = EXPERIMENTS / "tbu.toml"
    printed = jostle("explain", experiment, "--out=out")
    found = findings_in(tmp_path / "out")
    options = shlex.split(printed.partition("Try ")[2].partition(": in a run")[0])
    assert options[1].startswith("smmu.")
    jostle("run", experiment, *options, "--out=again")
    mean = next(
        float(row["mean"])
        for row in jostle.rows("again/summary.csv")
        if (row["scenario"], row["metric"]) == ("all", "latency")
    )
    gain = 1 - (mean - found["solo_ns"]) / found["added_ns"]
    assert found["setting"]["gain"] == pytest.approx(gain, abs=0.1)
    assert gain > 0.7

    before = (tmp_path / "out/findings.json").read_bytes()
    assert jostle("report", "out") == printed[printed.index("Beside") :]
    jostle("explain", experiment, "--out=out", "--overwrite")
    assert (tmp_path / "out/findings.json").read_bytes() == before

    jostle("report", "out", "--out=evidence")
    blamed = {row["channel"]: row["blame"] for row in jostle.rows("evidence/evidence.csv")}
    assert blamed["TBU"].startswith("hog ")
    assert not blamed["LLC space"]

    next(tmp_path.glob("out/raw/as-given/raw/*/0001.waits.json")).write_text("{}")
    assert "0001.waits.json" in jostle("report", "out", status=2)


def test_misses_that_no_sample_shows_are_pointed_out(jostle, tmp_path):
    (tmp_path / "late.toml").write_text(
        "repeats = 1\nstressors.cpu = { kind = 'bandwidth' }\nvictim = { kind = 'dma-stream', "
        "line = '4KiB', lines = 16, period = '300us', fifo = '16B', samples = 4 }\n"
    )
    assert "no timed sample is as long" in jostle("explain", "late.toml", "--out=out")
    assert "another command made it" in jostle("run", "late.toml", "--out=out", status=2)


def test_noise_is_blamed_on_nobody(jostle, tmp_path):
    keys = {"scenarios.all": "['bystander']", "repeats": 4}
    printed = jostle("explain", EXPERIMENTS / "dram-fabric.toml", "--out=out", set=keys)
    found = findings_in(tmp_path / "out")
    assert "is not shown to be slower" in printed
    assert (found["blame"], found["explained"], found["setting"]) == ([], None, None)


def test_a_victim_that_does_not_finish_fails_the_command(jostle):
    keys = {"timeout": "4ms"}
    error = jostle("explain", EXPERIMENTS / "throttling.toml", "--out=out", set=keys, status=1)
    assert "does not finish" in error


def test_on_a_board_it_gives_what_removal_and_the_counters_show(jostle, serial_rig, tmp_path):
    keys = {"stressors.bystander": "{kind='dma-bandwidth',master='lpd-dma'}", "victim.samples": 256}
    board = "--on=hardware", f"--port={serial_rig().port}"
    printed = jostle("explain", EXPERIMENTS / "tbu.toml", *board, "--out=out", set=keys)
    found = findings_in(tmp_path / "out")
    rows = {row["stressor"]: row for row in found["blame"]}
    assert found["method"] == "removal"
    assert rows.keys() == {"hog", "bystander"}
    assert all(row["resource"] == "unknown" and row["share"] > 0.1 for row in rows.values())
    assert "TBU" in rows["hog"]["counters"]
    assert "TBU" not in rows["bystander"]["counters"]
    assert "needs a virtual board" in printed
    assert not (tmp_path / "out/traces").exists()


def test_what_cannot_be_explained_is_refused_before_anything_runs(jostle, tmp_path):
    (tmp_path / "alone.toml").write_text("victim.kind = 'pointer-chase'\n")
    assert "add a stressor" in jostle("explain", "alone.toml", status=2)
    assert "no timing" in jostle("explain", "smmu-latency", "--on=qemu", status=2)
    assert "one value" in jostle("explain", "smmu-latency", "--set=victim.pages=[8,16]", status=2)
    assert not (tmp_path / "results").exists()
