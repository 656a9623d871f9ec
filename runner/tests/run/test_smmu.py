"""The SMMU experiments, from firmware to findings."""

import json
import re

import pytest

from jostle_analysis.readers.captures import axi_interfaces, read_capture
from jostle_analysis.result import load_result

AT_100_MHZ = {"fabric.clock": "100MHz", "victim.samples": 1024}


def findings(folder):
    return json.loads((folder / "findings.json").read_text())


def means(folder):
    points = load_result(folder).experiments["smmu-latency"].points
    return {(p.scenario, p.axes["smmu.enabled"]): p.metrics["latency"].mean for p in points}


def test_the_paper_is_reproduced_and_each_miss_is_explained(reproduce, tmp_path):
    claims = reproduce("smmu")
    assert ",".join(claims[0]) == "paper,claim,role,published,obtained,unit,error_pct,holds,note"
    for claim in claims:
        if claim["holds"] != "yes":
            assert len(claim["note"]) > len("Simulated.") + 40

    found = findings(tmp_path / "out")
    assert found["micro_tlb_entries"] == 64
    hit, macro_hit, walk = found["latency_cycles"].values()
    assert hit + 5 < macro_hit < walk - 10
    figures = {path.stem for path in (tmp_path / "out/figures").glob("*.pdf")}
    assert figures == {"fig3-tlb-depth", "fig4-fig5-read-timing", "fig7-latency", "fig8-throughput"}
    page = (tmp_path / "out/report.html").read_text()
    assert page.index("What holds") < page.index("<img") < page.index("slows fabric-dma")
    assert not re.search(r'(src|href)="(?!data:|#)', page)


@pytest.mark.parametrize(
    ("entries", "policy", "direction"),
    [
        (8, "lru", "write"),
        (32, "lru", "read"),
        (45, "random", "read"),
        (128, "round-robin", "write"),
    ],
)
def test_the_probe_finds_a_depth_that_it_was_not_told(jostle, tmp_path, entries, policy, direction):
    settings = {
        "board.smmu.micro_tlb_entries": entries,
        "board.smmu.micro_tlb_policy": policy,
        "victim.direction": direction,
    }
    jostle("run", "smmu-tlb-depth", "--out", "out", set=settings)
    assert findings(tmp_path / "out")["micro_tlb_entries"] == entries


def test_a_depth_beyond_the_probe_is_not_guessed(jostle, tmp_path):
    answer = jostle("run", "smmu-tlb-depth", "--out", "out", set={"victim.max_pages": 20})
    assert "more than 20 entries" in answer
    assert findings(tmp_path / "out")["micro_tlb_entries"] is None


def test_a_micro_tlb_that_holds_both_ends_the_interference(jostle, tmp_path):
    jostle("run", "smmu-latency", "--out", "a", set=AT_100_MHZ)
    jostle(
        "run", "smmu-latency", "--out=b", "--set=board.smmu.micro_tlb_entries=128", set=AT_100_MHZ
    )
    small, large = means(tmp_path / "a"), means(tmp_path / "b")
    assert small["interf_tbu", True] > 1.3 * small["interf_tbu", False]
    assert large["interf_tbu", True] == pytest.approx(large["interf_tbu", False], rel=0.02)
    assert large["interf_tcu", True] > 1.3 * large["interf_tcu", False]

    comparison = jostle("compare", "a", "b")
    assert "seed alone" not in comparison
    assert "board.smmu.micro_tlb_entries: 64 -> 128" in comparison
    assert re.search(r"interf_tbu \(SMMU on.*latency.* -2\d\.\d%", comparison)
    assert re.search(r"solo \(SMMU off.*latency.*within the spread", comparison)


def test_a_victim_behind_another_tbu_keeps_its_translations(jostle, tmp_path):
    jostle("run", "smmu-latency", "--out", "out", set=AT_100_MHZ | {"victim.master": "hp0"})
    latency = means(tmp_path / "out")
    assert latency["interf_tbu", True] == pytest.approx(latency["interf_tbu", False], rel=0.02)


def test_a_small_macro_tlb_tells_the_two_stressors_apart(jostle, tmp_path):
    settings = AT_100_MHZ | {"board.smmu.macro_tlb_entries": 64, "smmu.prefetch": "false"}
    jostle("run", "smmu-latency", "--out", "out", set=settings | {"victim.pages": 32})
    latency = means(tmp_path / "out")
    assert latency["interf_tcu", True] > 1.8 * latency["solo", True]


@pytest.mark.parametrize("operation", ["read", "write"])
@pytest.mark.smoke
def test_the_blocks_own_timing_agrees_with_the_capture(jostle, tmp_path, operation):
    jostle("run", "smmu-timing", "--out", "out", set={"victim.operation": operation})
    for point in load_result(tmp_path / "out").experiments["smmu-timing"].points:
        (bus,) = axi_interfaces(read_capture(point.capture))
        seen = getattr(bus, f"{operation}s").latency
        assert seen.tolist() == point.metrics["latency_cycles"].samples.tolist()


def test_more_samples_than_the_block_holds_come_in_batches(jostle, tmp_path):
    (tmp_path / "long.toml").write_text('[victim]\nkind = "fabric-dma"\nsamples = 10_000\n')
    jostle("run", "long.toml", "--out", "out")
    rows = {row["metric"]: row for row in jostle.rows("out/summary.csv")}
    assert (rows["latency"]["count"], rows["smmu_reads"]["mean"]) == ("10000", "10000")


def test_compare_does_not_take_another_seed_for_a_change(jostle):
    settings = {"fabric.clock": "300MHz", "smmu.enabled": "false", "victim.samples": 256}
    for repeats, said in (1, "may be the seed"), (4, "within the spread"):
        for seed in "12":
            options = "--out", f"{repeats}-{seed}", "--seed", seed, f"--set=repeats={repeats}"
            jostle("run", "smmu-latency", *options, set=settings)
        comparison = jostle("compare", f"{repeats}-1", f"{repeats}-2")
        rows = [row for row in comparison.splitlines() if "%" in row and "0.0%" not in row]
        assert rows
        assert all(said in row for row in rows)
        assert ("may come from the seed alone" in " ".join(comparison.split())) == (repeats == 1)


def test_unlike_results_refuse_to_be_compared(jostle):
    jostle("run", "smmu-timing", "--out", "a")
    jostle("run", "smmu-tlb-depth", "--out", "b", set={"victim.max_pages": 4})
    assert "victim fabric-dma" in jostle("compare", "a", "b", status=2)
    assert "no manifest.json" in jostle("compare", "a", "c", status=2)


def test_overlapping_transactions_raise_the_throughput(jostle, tmp_path):
    settings = {"victim.payload": "16B", "victim.in_flight": "1,8", "victim.samples": 256}
    jostle("run", "smmu-throughput", "--out", "out", set=settings)
    points = load_result(tmp_path / "out").experiments["smmu-throughput"].points
    rates = {(p.scenario, p.axes["victim.in_flight"]): p.metrics["throughput"].mean for p in points}
    assert rates["solo", 1] == pytest.approx(16e3 / points[0].metrics["latency"].mean)
    assert rates["solo", 8] > 3 * rates["solo", 1]
    losses = [100 * (1 - rate / rates["solo", depth]) for (_, depth), rate in rates.items()]
    assert findings(tmp_path / "out")["worst_throughput_loss_pct"] == round(max(losses), 2)


def test_timing_says_what_the_smmu_saw_and_dram_favours_no_hit(jostle, tmp_path):
    settings = {"smmu.enabled": "false,true", "board.smmu.micro_tlb_entries": "64,512"}
    answer = jostle("run", "smmu-timing", "--out", "out", set=settings)
    for case, seen in [
        ("micro-TLB hit, SMMU on.* 64", "0 of 7 reads missed"),
        ("macro-TLB hit, SMMU on.* 64", "7 of 7 reads missed"),
        ("macro-TLB hit, SMMU on.* 512", "0 of 7 reads missed"),
        ("full table walk, SMMU off.* 64", "the SMMU translated nothing"),
    ]:
        assert re.search(f"{case}: .*; {seen}", answer)
    cycles = findings(tmp_path / "out")["latency_cycles"]
    assert len({count for case, count in cycles.items() if "hit, SMMU off" in case}) == 1


def test_the_answer_leads_with_the_experiments_own_settings(jostle):
    settings = {"fabric.clock": "300MHz,100MHz", "victim.samples": 256}
    answer = jostle("run", "smmu-latency", set=settings).splitlines()[1]
    assert re.search(r"slows [^(]*\(SMMU on, fabric clock 100 MHz\):.*greatest.*300 MHz", answer)


def test_large_pages_and_a_bank_for_each_channel_reach_the_smmu(jostle, tmp_path):
    settings = {"fabric.clock": "100MHz", "smmu.enabled": "true", "victim.samples": 256}
    settings |= {"smmu.contexts": "channel", "smmu.victim_page_size": "4KiB,2MiB"}
    jostle("run", "smmu-latency", "--out", "out", set=settings)
    points = load_result(tmp_path / "out").experiments["smmu-latency"].points
    small, large = (p.metrics for p in points if p.scenario == "interf_tbu")
    assert small["smmu_read_allocations"].mean > 200
    assert large["smmu_read_allocations"].mean < small["smmu_read_allocations"].mean / 4
    assert large["latency"].mean < small["latency"].mean


def test_a_coherent_copy_works_with_large_pages(jostle):
    settings = {"victim.payload": "4KiB", "qos.lpd-dma.level": 0, "smmu.enabled": "true"}
    jostle("run", "qos-sweep", "--out", "out", set=settings | {"smmu.page_size": "2MiB"})
    assert {row["void"] for row in jostle.rows("out/summary.csv")} == {""}


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"smmu.page_size": "64KiB"}, "use 4KiB or 2MiB"),
        ({"smmu.victim_page_size": "2MiB", "colours.victim": "0-7"}, "holds every colour"),
    ],
)
def test_pages_that_cannot_be_had_are_refused(jostle, settings, said):
    assert said in jostle("run", "dma-copy", set=settings | {"smmu.enabled": "true"}, status=2)
