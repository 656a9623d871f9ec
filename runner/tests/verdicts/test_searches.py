"""What `tune` says holds is not broken by what a user would try next."""

from functools import partial

import pytest
import tomlkit

from jostle.backends.target import Target
from jostle.engine.request import Choices
from jostle.engine.run import backend_for
from jostle.workflows.search.base_experiment import BaseExperiment, read_without_sweep
from jostle.workflows.search.initial_trials import initial_trials_of
from jostle.workflows.search.mixes import HuntScope, MixSpace
from jostle_analysis.results.metrics import metric, pooled
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.verdicts.limit_status import limit_status
from jostle_analysis.results.verdicts.limits import Limit

DMA = "--only=dma-bandwidth", "--fix=dma-bandwidth.master=fpd-dma", "--fix=dma-bandwidth.channels=2"


def test_a_hunt_starts_from_every_mode_on_all_free_cores_and_masters(inputs):
    config = read_without_sweep(str(inputs / "loop.toml"), Choices())
    base = BaseExperiment(config, Choices(), None, partial(backend_for, Target()))
    mixes = [start.keys for start in initial_trials_of(MixSpace(base, HuntScope()))]
    assert {tuple(mix["cpu"]["cores"]) for mix in mixes if "cpu" in mix} == {(1, 2, 3)}
    on_cpus = [mix["cpu"] for mix in mixes if list(mix) == ["cpu"]]
    beside_dma = [mix for mix in mixes if {"cpu", "fpd-dma", "lpd-dma", "hp0", "hp3"} <= set(mix)]
    assert {mix["cpu"]["kind"] for mix in beside_dma} == {keys["kind"] for keys in on_cpus}
    assert sorted(keys["kind"] for keys in on_cpus) == sorted(
        ["bandwidth"] * 4
        + ["flood"] * 3
        + ["linked-lists"] * 6
        + ["many-lists", "mixed-traffic", "ustress"]
    )
    placed = {(keys["kind"], *mix) for mix in mixes for keys in mix.values()}
    for kind in "dma-bandwidth", "iotlb-storm", "iotlb-thrash":
        assert {(kind, "fpd-dma"), (kind, "lpd-dma"), (kind, "fpd-dma", "lpd-dma")} <= placed
    assert {("fabric-bandwidth", "hp0"), ("fabric-bandwidth", "hp3")} <= placed
    assert any(keys.get("coherent") for mix in mixes for keys in mix.values())


def test_no_built_in_cpu_stressor_breaks_the_answer(jostle, inputs, run_into, findings, tmp_path):
    assert run_into("colours", "tuned-vs-builtin.toml").points[-1].slowdown > 1.5
    # Against DMA masters as well, three passes of eight trials find no setting that holds.
    options = "--limit=1.5x", "--trials=8", "--only=bandwidth,flood,linked-lists"
    said = jostle("tune", inputs / "loop.toml", *options, "--out=out")
    assert "The limit holds" in said
    assert findings()["holds"]
    tuned = tomlkit.parse((tmp_path / "out/tuned.toml").read_text())
    tuned.pop("scenarios", None)
    tuned["stressors"] = tomlkit.parse((inputs / "tuned-vs-builtin.toml").read_text())["stressors"]
    tuned["stressors"]["around"] = {"kind": "flood", "operation": "write-around"}
    tuned["stressors"]["small"] = {"kind": "linked-lists", "target": "llc-bank", "size": "64KiB"}
    solo, *others = run_into("again", tomlkit.dumps(tuned), seed=9).points
    alone = run_into("alone", 'victim.kind = "control-loop"').points[0].metrics["latency"].mean
    assert max(point.metrics["latency"].mean for point in (solo, *others)) < 1.5 * alone


def test_a_victim_that_does_not_finish_is_the_worst_result(jostle, inputs, findings, tmp_path):
    path = inputs / "void-tune.toml"
    said = jostle("hunt", path, "--only=dma-bandwidth,iotlb-storm", "--trials=1", "--out=hunt")
    assert said.startswith("The victim does not finish within the timeout")
    assert findings("hunt")["victim_timed_out"]
    assert {keys["kind"] for keys in findings("hunt")["winner"].values()} == {"dma-bandwidth"}

    options = "--limit=20x", "--trials=1", "--passes=1", "--out=out"
    assert "the last hunt breaks the limit" in jostle("tune", path, *DMA, *options, status=1)
    assert findings()["holds"] is findings()["holds_against_hunt"] is False

    assert "did not finish" in jostle("report", "hunt", "out", "--out=evidence").splitlines()[0]
    first = jostle.rows("evidence/evidence.csv")[0]
    assert (first["status"], "dma-bandwidth" in first["beside"]) == ("the victim did not finish", 1)
    page = (tmp_path / "evidence/evidence.html").read_text()
    assert page.index("did not finish") < page.index("This is what was observed")


def test_a_run_leads_with_it_too_whichever_core_noticed(jostle, inputs, findings):
    settings = {"stressors.mild.kind": "dma-bandwidth", "repeats": 1}
    said = jostle("run", inputs / "void-tune.toml", "--out=out", set=settings, status=1)
    assert "victim ran out of time" in said
    assert findings()["victim_timed_out"] == [{"scenario": "mild"}]


@pytest.mark.parametrize(("limit", "samples"), [("1.5x", 8), ("p99=2x", 32), ("max=1ms", 99)])
def test_a_limit_needs_enough_samples(jostle, inputs, tmp_path, limit, samples):
    options = f"--limit={limit}", f"--set=victim.samples={samples}", "--out=out"
    assert "cannot show a limit" in jostle("tune", inputs / "loop.toml", *options, status=2)
    assert not (tmp_path / "out").exists()


def test_a_limit_that_is_looser_than_the_deadline_says_so(jostle, inputs, findings):
    options = "--limit=3x", "--set=victim.deadline=5us", "--only=ustress", "--trials=1"
    assert "MISSES" in jostle("tune", inputs / "loop.toml", *options, "--out=out")
    assert findings()["deadline_misses"] >= 2 * 3 * 32


def timed(scenario, *draws):
    latency = pooled([metric("ns", draw) for draw in draws])
    return Point(0, scenario, {}, {}, {"latency": latency}, None, None)


@pytest.mark.parametrize(
    ("limit", "draws", "holds"),
    [
        ("150ns", [[140] * 10, [141] * 10, [139] * 10], True),
        ("150ns", [[120] * 10, [170] * 10, [145] * 10], False),
        ("150ns", [[140] * 2, [141] * 2, [139] * 2], False),
        ("p99=150ns", [[140] * 2000 + [900] * 5, [140] * 2000], True),
        ("p99=150ns", [[140] * 199 + [900], [140] * 200], False),
        ("max=150ns", [[140] * 50, [140] * 50], True),
        ("max=150ns", [[140] * 20, [140] * 20], False),
    ],
    ids=["clear", "noisy", "few", "rare-tail", "unsure-tail", "max", "max-of-few"],
)
def test_keeping_a_limit_is_not_yet_holding_it(limit, draws, holds):
    free = ExperimentResult("e", "simulated", {}, {}, [timed("solo", [100] * 50, [100] * 50)])
    found = limit_status([Limit.parse(limit)], [timed("s", *draws)], free)
    assert (found.breaks, found.holds) == (False, holds)
