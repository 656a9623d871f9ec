"""`jostle report` over several folders, and `jostle compare` as a gate."""

import json
from xml.etree import ElementTree

import pytest

CPU = """
victim = { kind = "pointer-chase", size = "128KiB", samples = 64, warmup = 1 }
stressors.near = { kind = "linked-lists", operation = "read", target = "llc-bank" }
stressors.far = { kind = "bandwidth", size = "2MiB", cores = 1 }
cases.free = {}
cases.held.memguard = { event = "l1d-refill", budget = 50 }
"""
DMA = """
victim = { kind = "fabric-dma", samples = 128 }
stressors.beside = { kind = "iotlb-thrash" }
stressors.elsewhere = { kind = "iotlb-thrash", master = "lpd-dma", cores = 1 }
sweep.smmu.page_size = ["4KiB", "2MiB"]
"""


def test_each_channel_gets_its_own_stressors_and_mitigation(jostle, tmp_path):
    for name, text in ("cpu", CPU), ("dma", DMA):
        (tmp_path / f"{name}.toml").write_text(text)
        jostle("run", f"{name}.toml", "--out", f"<{name}>")

    def worst_by_channel(*folders):
        jostle("report", *folders, "--out=evidence")
        return {row["channel"]: row for row in reversed(jostle.rows("evidence/evidence.csv"))}

    rows = worst_by_channel("<cpu>")
    untested = {name for name, row in rows.items() if row["status"] == "untested"}
    assert untested == {"core", "interconnect", "TBU", "TCU"}
    assert rows["LLC bank"]["beside"].startswith("near")
    assert rows["LLC space"]["beside"] == rows["DRAM"]["beside"]
    assert rows["DRAM"]["beside"].startswith("far (bandwidth) (free) [95%: ")
    assert "memguard.budget = 50" in rows["LLC bank"]["mitigation"]
    assert float(rows["LLC bank"]["slowdown left"]) < 1.2 < float(rows["LLC bank"]["slowdown"])

    rows = worst_by_channel("<cpu>", "<dma>")
    assert [name for name, row in rows.items() if row["status"] != "exercised"] == ["core"]
    assert rows["TBU"]["mitigation"] == "smmu.page_size = 2 MiB"
    page = (tmp_path / "evidence/evidence.html").read_text()
    # The worst under a mitigation is of any channel, and so may name the other master.
    tbu = page.partition("<h3>TBU")[2].partition("<h3>")[0]
    assert "<td>iotlb-thrash on fpd-dma" in tbu
    assert "<td>iotlb-thrash on lpd-dma" not in tbu
    assert "claims no compliance" in page
    assert "memguard.budget = 50" in page.partition("under each mitigation")[2].partition("<h3>")[0]
    assert "<cpu>" not in page

    manifest = json.loads((tmp_path / "<dma>/manifest.json").read_text())
    for point in manifest["experiments"]["dma"]["points"]:
        point["jobs"] = {}  # as the earliest folders are read
    (tmp_path / "<dma>/manifest.json").write_text(json.dumps(manifest | {"label": "measured"}))
    jostle("report", "<cpu>", "<dma>", "--out=evidence")
    tbus = [row for row in jostle.rows("evidence/evidence.csv") if row["channel"] == "TBU"]
    assert [(row["label"], row["status"]) for row in tbus] == [
        ("simulated", "untested"),
        ("measured", "exercised"),
    ]


def test_the_verdict_comes_first_and_all_slowdowns_share_a_baseline(jostle, tmp_path):
    (tmp_path / "e.toml").write_text(
        """
        repeats = 1
        victim = { kind = "fabric-dma", pages = 256, samples = 64, deadline = "1ms" }
        stressors.beside = { kind = "iotlb-thrash" }
        """
    )
    large = {"smmu.page_size": "2MiB"}  # which speeds the victim up when it is alone, too
    jostle("run", "e.toml", "--out=free")
    jostle("run", "e.toml", "--out=large", set=large)
    jostle("run", "e.toml", "--out=late", set=large | {"victim.deadline": "100ns"})

    def evidence(*folders):
        said = jostle("report", *folders, "--out=evidence").splitlines()[0]
        rows = jostle.rows("evidence/evidence.csv")
        row = next(row for row in rows if row["channel"] == "interconnect")
        return said, row, (tmp_path / "evidence/evidence.html").read_text()

    def means(folder):
        rows = jostle.rows(f"{folder}/summary.csv")
        return [float(row["mean"]) for row in rows if row["metric"] == "latency"]

    said, row, page = evidence("free", "large")
    assert said.startswith("Every deadline held")
    assert page.index("Worst response") < page.index("slowdown")
    left = means("large")[1] / means("free")[0]
    assert left < 0.9 * means("large")[1] / means("large")[0]
    assert float(row["slowdown left"]) == pytest.approx(left, rel=1e-3)
    assert f"<td>{left:.3g}<" in page.partition("under each mitigation")[2].partition("<h3>")[0]

    said, _, page = evidence("large", "late")
    assert said == "Deadlines: 1 missed, 1 held."
    assert "<td>no baseline" in page
    (tmp_path / "large/raw/e/0001.log").unlink()
    assert evidence("free", "large")[0] == "Deadlines: 1 not shown, 1 held."


def test_the_gate_fails_what_got_worse_or_went_missing(jostle, small, tmp_path):
    enough = "--set=victim.samples=1024"  # for each repeat to meet many of DRAM's refreshes
    jostle("run", small, enough, "--out=before")
    jostle("run", small, enough, "--out=slower", "--set=board.smmu.macro_tlb_latency=150ns")

    def failures(first, second, *options, status):
        jostle("compare", first, second, "--junit=gate.xml", *options, status=status)
        cases = ElementTree.parse(tmp_path / "gate.xml").iterfind("testsuite/testcase")
        return [case.get("name") for case in cases if case.find("failure") is not None]

    worse = failures("before", "slower", "--fail-above=5%", "--statistic=median", status=1)
    assert worse[:2] == ["thrash: median latency", "thrash: mean throughput"]
    assert not any(name.startswith("solo") for name in worse)
    assert failures("before", "slower", "--fail-above=50%", status=0) == []
    assert failures("slower", "before", "--fail-above=5%", status=0) == []
    jostle("run", small, "--out=other", '--set=scenarios.renamed=["thrash"]')
    assert failures("before", "other", "--fail-above=50%", status=1) == ["thrash"]


@pytest.mark.parametrize(
    ("option", "said"), [("--fail-above=0.05", "as in 5%"), ("--junit=x", "add --fail-above")]
)
def test_an_unclear_gate_is_refused(jostle, option, said):
    assert said in jostle("compare", "a", "b", option, status=2)
