"""`jostle tune`, the SMMU's mitigations, and the walk-through in docs/guides/hunt.md."""

import re
import shlex
import subprocess
from xml.etree import ElementTree

import pytest

from jostle.base.sources import ROOT
from jostle_analysis.result import load_result
from jostle_analysis.results.verdicts.limits import Limit

THRASH = "--only=iotlb-thrash", "--fix=iotlb-thrash.payload=16B", "--fix=iotlb-thrash.pages=64"


def means(folder):
    (result,) = load_result(folder).experiments.values()
    return [point.metrics["latency"].mean for point in result.points]


@pytest.mark.usefixtures("saved_figures")
def test_it_finds_large_pages_and_drops_what_does_nothing(jostle, small, findings, tmp_path):
    jostle("tune", small, "--limit=1.2x", "--trials=8", *THRASH, "--out=out")
    found = findings()
    (setting,) = found["settings"].items()
    assert setting in [("smmu.page_size", "2MiB"), ("smmu.victim_page_size", "2MiB")]
    assert found["holds"]
    assert found["holds_against_hunt"]
    assert found["throughput_left"] > 0.95

    jostle("run", "out/tuned.toml", "--out=again")
    solo, stressed = means(tmp_path / "again")
    assert stressed < 1.2 * solo
    program = '#include "settings.h"\nint main(void) { return !(jostle_tuned_calls->arguments[0] & '
    (tmp_path / "use.c").write_text(program + "JOSTLE_LARGE_PAGES); }")
    includes = "-Iout/hypervisor", f"-I{ROOT}/bsp"
    subprocess.run(["gcc", "-Wall", "-Werror", *includes, "use.c"], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)


def test_a_hunt_that_breaks_the_answer_joins_the_next_pass(jostle, small, findings, tmp_path):
    fixed = "master=fpd-dma", "payload=16KiB", "span=16KiB", "channels=2"
    options = "--only=dma-bandwidth", *(f"--fix=dma-bandwidth.{each}" for each in fixed)
    command = "tune", small, "--limit=1.6x", "--trials=4", "--passes=2", *options, "--out=out"
    with jostle.start(*command) as process:
        said = process.communicate()[0]
    assert said.index("Pass 1") < said.index("BREAKS the limit") < said.index("Pass 2")
    assert "qos.fpd-dma.level" in findings()["settings"]
    assert 'kind = "dma-bandwidth"' in (tmp_path / "out/tuned.toml").read_text()


def test_a_last_hunt_that_breaks_the_answer_fails_and_shows_in_the_evidence(jostle, small):
    fixed = "master=fpd-dma", "payload=16KiB", "span=16KiB", "channels=2"
    options = "--only=dma-bandwidth", *(f"--fix=dma-bandwidth.{each}" for each in fixed)
    command = "tune", small, "--limit=1.2x", "--trials=8", "--passes=1", *options, "--out=out"
    assert "the last hunt breaks the limit" in jostle(*command, status=1)
    jostle("report", "out", "--out=evidence")
    rows = {row["channel"]: row for row in jostle.rows("evidence/evidence.csv")}
    assert float(rows["TBU"]["slowdown left"]) < 1.2 < float(rows["TBU"]["worst seen under it"])
    assert "dma-bandwidth" in rows["TBU"]["that was beside"]
    jostle("report", "out/raw/pass-1/hunt", "--out=mitigated")
    rows = {row["channel"]: row for row in jostle.rows("mitigated/evidence.csv")}
    assert rows["DRAM"]["status"] == "only under a mitigation"


def test_if_nothing_suffices_it_says_so_and_writes_the_nearest(jostle, findings, tmp_path):
    (tmp_path / "cpu.toml").write_text(
        'victim = { kind = "pointer-chase", size = "64KiB", samples = 32, warmup = 1 }\n'
        'stressors.s = { kind = "bandwidth", target = "llc", cores = 1 }'
    )
    said = jostle("tune", "cpu.toml", "--limit=median=1ns", "--trials=3", "--out=out", status=1)
    assert "no setting that was tried keeps the limit" in said
    nearest = min(float(row["of_limit_pct"]) for row in jostle.rows("out/summary.csv"))
    assert 100 * findings()["share_of_limit"] == pytest.approx(nearest, rel=0.5)
    assert (tmp_path / "out/tuned.toml").exists()


def test_it_colours_the_host_for_an_interrupt(jostle, findings, tmp_path):
    """The budget is the user's, so that colours are the only mitigation left."""
    (tmp_path / "irq.toml").write_text(
        'repeats = 1\nmemguard.budget = 0\nstressors.s = { kind = "bandwidth", size = "1MiB" }\n'
        '[victim]\nkind = "interrupt-latency"\ninterval = "200us"\ncold_code = true\n'
        "warmup = 2\nsamples = 30"
    )
    jostle("tune", "irq.toml", "--limit=1.3x", "--trials=3", "--no-hunt", "--out=out")
    assert findings()["holds"]
    assert findings()["settings"]["colours.host"] == "15"
    assert "JOSTLE_COLOUR_HOST" in (tmp_path / "out/hypervisor/settings.h").read_text()


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("1.05x", Limit("mean", 1.05, True)),
        ("25%", Limit("mean", 1.25, True)),
        ("P99 <= 400 ns", Limit("p99", 400, False)),
        ("max=1.5us", Limit("max", 1500, False)),
    ],
)
def test_a_limit_as_people_write_it(text, limit):
    assert Limit.parse(text) == limit


@pytest.mark.parametrize("text", ["fast", "400", "0x", "p95=3ns", "-2x", ""])
def test_a_bad_limit_is_refused(jostle, small, text):
    assert "is no limit" in jostle("tune", small, f"--limit={text}", status=2)


def test_a_percentage_that_could_be_the_whole_is_refused(jostle, small):
    assert "write 1.05x or 2.05x" in jostle("tune", small, "--limit=105%", status=2)


@pytest.mark.usefixtures("saved_figures")
def test_the_mitigations_are_told_from_those_that_do_not_help(jostle, findings):
    only = {"scenarios.tbu": '["interf_tbu"]', "victim.samples": 504}
    assert "No help: " in jostle("run", "smmu-mitigations", "--out=out", set=only)
    cases = findings()["mitigations"]["tbu"]
    helpful = {case for case, each in cases.items() if each["helps"]}
    assert helpful == {case for case in cases if "large pages" in case} | {"another TBU"}
    assert cases["none"]["slowdown"] > 1.35
    assert cases["large pages, victim"]["slowdown"] < 1.15
    assert cases["half rate"]["throughput_left"] == pytest.approx(0.53, abs=0.05)


def test_io_colours_keep_the_victims_translations_in_a_small_macro_tlb(jostle, tmp_path):
    """The victim pauses long enough for the stressor to go through every set."""
    (tmp_path / "e.toml").write_text(
        """
        victim = { kind = "fabric-dma", pages = 15, gap = 1500, samples = 60, warmup = 1 }
        stressors.s = { kind = "iotlb-thrash", pages = 256, cores = 3 }
        smmu.prefetch = false
        virtual_board.smmu = { macro_tlb_entries = 128, macro_tlb_ways = 2 }
        sweep.smmu.victim_sets = [0, 16]
        """
    )
    jostle("run", "e.toml", "--out=out")
    # The pause is near DRAM's refresh interval, so a mean depends on where the samples start.
    (result,) = load_result(tmp_path / "out").experiments.values()
    solo, walking, coloured_solo, hitting = (
        min(point.metrics["latency"].samples) for point in result.points
    )
    assert coloured_solo == pytest.approx(solo, rel=0.1)
    assert solo + 50 < hitting < walking - 50
    said = jostle("run", "e.toml", "--set=smmu.victim_sets=8", "--out=few", status=1)
    assert "more pages than its share of the macro-TLB's sets" in said


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"smmu.victim_sets": 48}, "not a power of two"),
        ({"smmu.victim_sets": 512}, "the nearest valid value is 256"),
        ({"smmu.victim_sets": 64, "smmu.page_size": "2MiB"}, "4KiB pages"),
    ],
)
def test_io_colours_that_cannot_be_are_refused(jostle, small, settings, said):
    assert said in jostle("run", small, set=settings, status=2)


def test_the_walk_through(jostle, findings, tmp_path):
    guide = (ROOT / "docs/guides/hunt.md").read_text().partition("## For deadlines")[0]
    guide = re.sub(r" --set victim.samples=\d+", "", guide)
    commands = re.findall(r"^    jostle (.*)$", guide, re.MULTILINE)
    budget = "--trials 6 --set victim.samples=128 --only dma-bandwidth,iotlb-thrash"
    assert [each.split()[0] for each in commands[:2]] == ["hunt", "tune"]
    for command in commands:
        words = shlex.split(re.sub(r"--trials \d+", budget, command))
        process = jostle.run(*words, *["--passes=1"] * (words[0] == "tune"))
        is_missed = words[0] == "tune" and not findings("tuned")["holds_against_hunt"]
        assert process.returncode == is_missed, process.stderr

    assert findings("worst")["gain"] > 1
    rows = jostle.rows("evidence/evidence.csv")
    bus = next(row for row in rows if row["channel"] == "interconnect")
    assert "winner" in bus["beside"]
    assert float(bus["slowdown left"]) < float(bus["slowdown"])
    trials = (load_result(each) for each in tmp_path.glob("worst/raw/batch-*"))
    points = [p for each in trials for e in each.experiments.values() for p in e.having("latency")]
    assert float(bus["longest (ns)"]) >= max(p.metrics["latency"].statistics.max for p in points)
    assert ElementTree.parse(tmp_path / "gate.xml").getroot().get("failures") == "0"
