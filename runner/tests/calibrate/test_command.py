"""`jostle calibrate` as a user runs it, on simulated runs whose boards were changed on purpose."""

import json
import re
import shutil
import tomllib

import pytest

from jostle.backends.virtual import VirtualBackend
from jostle.base.sources import ROOT
from jostle.engine.request import Choices, request_experiment
from jostle.engine.run import run
from jostle.workflows.calibration.targets import most_varied, rebuild, usable_points
from jostle_analysis.result import load_result

CONTENTION = """
[victim]
kind = "fabric-dma"
samples = 512
[stressors.thrash]
kind = "iotlb-thrash"
[sweep]
smmu.enabled = [false, true]
[fabric]
clock = "300MHz"
"""
ALONE = """
[victim]
kind = "fabric-dma"
samples = 128
[smmu]
enabled = false
[fabric]
clock = "300MHz"
"""


def simulate(folder, experiment, *overrides):
    """Without the report, which takes longer than these runs do."""
    if "\n" in experiment:
        (folder / "probe.toml").write_text(experiment)
        experiment = str(folder / "probe.toml")
    request = request_experiment(experiment, Choices(overrides=overrides, seed=7))
    run(request, VirtualBackend("zynqmp", 2), folder / "target", lambda *_: None)
    return folder / "target"


def row(output, key):
    (line,) = [line for line in output.splitlines() if line.startswith(key)]
    return re.split(r"\s{2,}", line.strip())[1:]


def nanoseconds(text):
    return float(text.removesuffix("ns"))


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("alone"), ALONE, "board.fabric.port_latency=90ns")


def test_it_recovers_keys_that_were_changed_on_purpose(jostle, tmp_path):
    changes = "board.fabric.port_latency=85ns", "board.smmu.macro_tlb_latency=130ns"
    target = simulate(tmp_path, CONTENTION, *changes)
    keys = "fabric.port_latency", "smmu.macro_tlb_latency", "masters.lpd-dma.clock"
    output = jostle("calibrate", target, "--board=zcu104", *(f"--fit={key}" for key in keys))

    text = (tmp_path / "zcu104-calibrated.toml").read_text()
    board = tomllib.loads(text)
    assert nanoseconds(board["fabric"]["port_latency"]) == pytest.approx(85, abs=4)
    assert nanoseconds(board["smmu"]["macro_tlb_latency"]) == pytest.approx(130, abs=8)
    assert row(output, keys[0])[:2] == ["16ns", board["fabric"]["port_latency"]]
    assert row(output, keys[2]) == ["500MHz", "500MHz", "left alone: no point is sensitive to it"]
    assert board["masters"]["lpd-dma"]["clock"] == "500MHz"
    before, after = map(float, re.search(r"([\d.]+)% before, ([\d.]+)% after", output).groups())
    assert after < 2 < 10 < before
    assert text.count('fitted to the simulated run "target"') == 2
    assert "measured" not in output


def test_the_new_board_runs_as_the_target_did(jostle, tmp_path, alone):
    output = jostle("calibrate", alone, "--board=zcu104", "--out=boards/new.toml")
    assert row(output, "smmu.macro_tlb_latency")[2] == "left alone: no point is sensitive to it"
    jostle("run", alone.with_name("probe.toml"), "--board=boards/new.toml", "--out=again")
    wanted, found = (
        load_result(folder).experiments["probe"].points[0].metrics["latency"].statistics.median
        for folder in (alone, tmp_path / "again")
    )
    assert found == pytest.approx(wanted, abs=7)


@pytest.mark.smoke
def test_two_keys_on_one_path_cannot_be_told_apart(jostle, tmp_path, alone):
    keys = "--fit=fabric.port_latency", "--fit=interconnect.latency"
    message = jostle("calibrate", alone, "--board=zcu104", *keys, status=2)
    # A step of one of them may also vanish within a cycle of the fabric's clock.
    assert "identifies no key" in message
    assert re.search(r"latency: it is confounded with (fabric.port_|interconnect.)latency", message)
    assert not list(tmp_path.iterdir())


def test_the_tlb_depth_is_taken_from_its_finding(jostle, tmp_path):
    changes = "board.smmu.micro_tlb_entries=16", "victim.max_pages=20", "victim.direction=read"
    output = jostle("calibrate", simulate(tmp_path, "smmu-tlb-depth", *changes), "--board=zcu104")
    assert row(output, "smmu.micro_tlb_entries")[:2] == ["64", "16"]
    assert "left alone" in row(output, "fabric.port_latency")[2]
    board = tomllib.loads((tmp_path / "zcu104-calibrated.toml").read_text())
    assert board["smmu"]["micro_tlb_entries"] == 16


def test_a_users_own_workload_is_found_or_asked_for(jostle, tmp_path):
    (lab := tmp_path / "lab").mkdir()
    shutil.copy(ROOT / "guests/victims/fabric-dma.c", lab / "mine.c")
    target = simulate(lab, ALONE.replace("fabric-dma", "mine.c"), "board.fabric.port_latency=90ns")
    command = "calibrate", target, "--fit=fabric.port_latency"
    assert re.search("mine.c.*--workloads", jostle(*command, status=2))
    output = jostle(*command, "--workloads=lab")
    before, after, _ = row(output, "fabric.port_latency")
    assert (before, nanoseconds(after)) == ("90ns", pytest.approx(90, abs=8))
    assert "the very board that made this run" in output


def test_points_are_varied_shortened_and_keep_their_settings(tmp_path, zcu104):
    sweeps = "board.dram.read_cycles=9,10", "victim.payload=16B,4KiB", "victim.samples=512"
    sources = usable_points(load_result(simulate(tmp_path, ALONE, *sweeps)))
    short, long = (rebuild(source, zcu104, tmp_path).point for source in most_varied(sources, 2))
    assert (short.board.dram.read_cycles, long.board.dram.read_cycles) == (9, 10)
    short, long = (point.jobs[0].instance.values for point in (short, long))
    assert (short["payload"], long["payload"]) == (16, 4096)
    assert 32 < long["samples"] < short["samples"] == 512


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--fit=fabric.port_latncy", "did you mean fabric.port_latency?"),
        ("--out=mine.toml", "nothing is overwritten"),
        ("--out=mine.toml/new.toml", "cannot write"),
    ],
)
def test_bad_options_are_refused(jostle, tmp_path, alone, option, cause):
    (tmp_path / "mine.toml").write_text("mine")
    assert cause in jostle("calibrate", alone, option, status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_runs_without_timing_are_refused(jostle, tmp_path, alone):
    copy = shutil.copytree(alone, tmp_path / "copy")
    shutil.rmtree(copy / "raw")
    assert re.search("no point with latencies.*not run yet", jostle("calibrate", copy, status=2))

    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps(manifest | {"label": "functional"}))
    assert "functional run" in jostle("calibrate", copy, status=2)
