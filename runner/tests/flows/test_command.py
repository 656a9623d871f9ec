"""`jostle flows`, and the file that it reads."""

import json
import re

import pytest

from jostle.base.sources import ROOT
from jostle.engine.request import read_config
from jostle.model.flow_file import read_flow_file
from jostle_analysis.errors import InputError
from jostle_analysis.schedulability.flows import (
    BUILT_IN_OVERHEADS,
    SYMBOLS,
    Flow,
    FlowSet,
    Span,
    terms,
)
from jostle_analysis.schedulability.flows.limits import run_problem
from jostle_analysis.schedulability.flows.regulation import regulation_for

MANUAL = (ROOT / "docs/guides/flows.md").read_text()
EXAMPLE = re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1]
OURS = {symbol: {"min": 10.0004, "mean": 15, "median": 15, "max": 20.0004} for symbol in SYMBOLS}


@pytest.fixture
def saved(tmp_path):
    def save(old="", new="", findings=None):
        assert old in EXAMPLE
        (tmp_path / "flows.toml").write_text(EXAMPLE.replace(old, new, 1))
        if findings is not None:
            (tmp_path / "run").mkdir()
            (tmp_path / "run/findings.json").write_text(json.dumps(findings))
        return tmp_path / "flows.toml"

    return save


def ask(jostle, *arguments):
    process = jostle.run("flows", *arguments)
    output = process.stdout
    assert not process.stderr
    return process.returncode, json.loads(output) if "--json" in arguments else output


@pytest.mark.smoke
def test_the_manuals_example_prints_what_the_manual_shows(jostle, saved):
    status, output = ask(jostle, saved())
    assert status == 0
    assert all(line.rstrip() in MANUAL for line in output.splitlines())


def test_an_experiments_flows_are_analysed_as_they_run(saved, tmp_path):
    wanted = read_flow_file(saved("vms = 3", "vms = 3\ncontrol_packets = true"))
    saved()
    experiment, victim = tmp_path / "experiment.toml", 'victim.kind = "broker"\n'
    for flows in 'flows = "flows.toml"', "[flows]\n" + EXAMPLE.replace("[[", "[[flows."):
        experiment.write_text(victim + flows)
        assert read_flow_file(experiment) == wanted
    experiment.write_text(victim)
    with pytest.raises(InputError, match="an experiment with no"):
        read_flow_file(experiment)


def test_the_defaults_are_those_of_the_running_system(jostle, saved):
    flow_set = read_flow_file(saved())
    assert (flow_set.control_packets, flow_set.overheads) == (True, BUILT_IN_OVERHEADS)
    assert read_config(saved(), None).check().broker.flow_set == flow_set
    as_in_the_paper = saved("vms = 3", 'vms = 3\noverheads = "paper"\ncontrol_packets = false')
    assert "published overheads and no control packets" in ask(jostle, as_in_the_paper)[1]


def test_a_bandwidth_that_the_dma_cannot_get_does_not_count(jostle, saved):
    path = saved("485MB/s", "5000MB/s")
    path.write_text(path.read_text().replace("12KiB", "64KiB"))
    status, output = ask(jostle, path)
    assert (status, output.split(",")[0]) == (1, "Not schedulable at 1074 MB/s")
    assert "To count on 5000 MB/s" in output


@pytest.mark.parametrize(
    ("old", "new", "status", "words"),
    [
        ('"40us"', '"5ms"', 1, "VM 1 may have 53 packets under way"),
        ('"40us"', '"3.5ms"', 1, "brake may have 36 packets under way"),
        ("vms = 3", "vms = 5", 0, "takes up to 4"),
        ("vms = 3", "vms = 2", 0, "VM 2 is the broker's"),
    ],
)
def test_a_set_that_cannot_run_says_so(jostle, saved, old, new, status, words):
    code, found = ask(jostle, saved(old, new), "--json")
    assert (code, found["schedulable"]) == (status, not status)
    assert words in found["run_refusal"]
    assert words in ask(jostle, saved(old, new))[1]
    with pytest.raises(InputError, match=words):
        read_config(saved(old, new), None).check()


def test_buffers_beyond_the_brokers_reach_are_refused():
    large = Flow("large", 1, 2, 16 * 2**20, 10**12, 10**12)
    assert run_problem(FlowSet((large,), 3, 10**9)) is None
    assert "the broker reaches 216MiB" in run_problem(FlowSet((large, large), 3, 10**9))


def test_the_least_bandwidth_passes_and_a_thousandth_less_fails(jostle, saved):
    status, found = ask(jostle, saved(), "--json")
    assert (status, found["schedulable"], found["overload"]) == (0, True, None)
    least = found["min_dma_mb_per_s"]
    assert ask(jostle, saved("485MB/s", f"{least}MB/s"))[0] == 0
    status, found = ask(jostle, saved("485MB/s", f"{least / 1.001:.4f}MB/s"), "--json")
    assert (status, found["schedulable"], found["min_dma_mb_per_s"]) == (1, False, least)
    assert [share["name"] for share in found["overload"]["due"]] == ["brake"]
    assert found["overload"]["blocker"]["name"] == "camera"
    assert found["flows"][1]["slack_ns"] < 0 < found["flows"][0]["slack_ns"]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"40us"', '"16us"', "brake: 1 packet, 9.633 us\n  camera: a chunk that has just begun"),
        ('"40us"', '"3us"', "use up the deadline of brake"),
        ('"100us"\ndeadline = "40us"', '"8us"', "The load is over 100%"),
        ('"100us"\ndeadline = "40us"', '"600ns"', "as much as the period of brake"),
    ],
)
def test_a_set_that_no_bandwidth_saves_says_why(jostle, saved, old, new, words):
    status, output = ask(jostle, saved(old, new))
    assert status == 1
    assert words in output
    assert "No DMA bandwidth suffices" in output
    assert ask(jostle, saved(old, new), "--json")[1]["min_dma_mb_per_s"] is None


def test_running_out_of_time_is_an_answer_of_its_own(jostle, saved):
    status, found = ask(jostle, saved(), "--json", "--time-limit", "1ps")
    assert (status, found["schedulable"], found["verdict"]) == (1, None, "undecided")
    assert not found["min_dma_is_settled"]
    assert "too near full load" in ask(jostle, saved(), "--time-limit", "1ps")[1]
    assert "--time-limit" in jostle("flows", saved(), "--time-limit", "5", status=2)


def test_our_own_overheads_are_rounded_outwards_and_price_control_packets(saved):
    findings = {"label": "simulated", "overheads_ns": OURS}
    flow_set = read_flow_file(saved("vms", 'overheads = "run"\nvms', findings))
    assert (flow_set.overheads.HC, flow_set.overheads.label) == (Span(10_000, 20_001), "simulated")
    answer = flow_set.charged[2]
    assert (answer.sender, answer.receiver, answer.period) == (2, 1, 200 * 10**6)
    # Three queues and four steps; the lock twice, insertion past two packets, and removal.
    assert terms(flow_set)[2].cost == -(-44 * 10**6 // 485) + (7 + 6) * 20_001


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ([], "has no overheads_ns"),
        ({"label": "functional", "overheads_ns": OURS}, "functional run"),
        ({"overheads_ns": OURS | {"FT": {"min": 1}}}, "FT lacks a number"),
        ({"overheads_ns": OURS | {"QL": {"min": 2, "max": 1}}}, "QL does not have"),
        ({"overheads_ns": OURS | {"QL": {"min": 2, "max": float("nan")}}}, "QL does not have"),
    ],
)
def test_unusable_overheads_are_refused(saved, findings, words):
    with pytest.raises(InputError, match=words):
        read_flow_file(saved("vms", 'overheads = "run"\nvms', findings))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("receiver = 2", "receiver = 4", "receiver of camera is VM 4"),
        ("sender = 1", "sender = 0", "count from 1 to 3"),
        ("receiver = 2", "receiver = 1", "at both ends"),
        ('"brake"', '"Camera"', "two flows are named"),
        ('"4KiB"', '"4000B"', "nearest valid value is 3968B"),
        ('"100us"', "100", "flow.2.period: '100' has no unit"),
        ('"12KiB"', '"0B"', "flow.1.size"),
        ("period", "peroid", "did you mean period"),
        ("vms", 'overheads = "papr"\nvms', "there is no folder"),
        ("vms", 'overheads = "."\nvms', "findings.json"),
        (EXAMPLE[EXAMPLE.index("[[flow]]") :], "flow = []", r"start each flow with \[\[flow"),
    ],
)
def test_bad_files_are_refused(saved, old, new, words):
    with pytest.raises(InputError, match=words):
        read_flow_file(saved(old, new))


def test_a_file_means_the_same_however_it_is_typed(saved, tmp_path):
    typed = EXAMPLE.replace("dma_bandwidth", "DMA-Bandwidth").replace("[[flow]]", "[[Flow]]")
    typed = typed.replace("200us", "0.2 ms")
    typed = f'overheads = "Built-In"\n{typed}'.replace("\n", "\r\n")
    (tmp_path / "typed").write_text(typed, encoding="utf-8-sig")
    assert read_flow_file(tmp_path / "typed") == read_flow_file(saved())


def test_the_regulation_meets_table_i_and_errs_towards_caution_between_its_rows():
    def setting(megabytes, chunk=4096):
        found = regulation_for(round(megabytes * 10**6), chunk)
        return found and (found.level, found.total_budget)

    rows = [setting(rate) for rate in (46.8, 148, 485, 649, 1074, 1075)]
    assert rows == [(3, 210), (10, 195), (40, 180), (60, 165), (0, 150), None]
    assert setting(149) == (11, 180)
    assert setting(300, chunk=1024)[0] > setting(300)[0] > setting(300, chunk=65536)[0]
    assert setting(600, chunk=1024) is None
