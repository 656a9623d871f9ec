"""How the blame guides a hunt and a tuning."""

from functools import partial
from pathlib import Path

import pytest

from jostle.backends.target import Target
from jostle.engine.request import Choices
from jostle.engine.run import backend_for
from jostle.workflows.search.base_experiment import BaseExperiment, read_without_sweep
from jostle.workflows.search.climb import Climb, ScoredMix
from jostle.workflows.search.initial_trials import initial_trials_of
from jostle.workflows.search.mixes import HuntScope, MixSpace
from jostle_analysis.results.search.journal import Journal
from jostle_analysis.studies.conclusions import Conclusions
from jostle_analysis.studies.searches.convergence import add_convergence


@pytest.fixture(scope="module")
def space():
    config = read_without_sweep("smmu-latency", Choices())
    base = BaseExperiment(config, Choices(), None, partial(backend_for, Target()))
    return MixSpace(base, HuntScope(["dma-bandwidth", "iotlb-thrash", "ustress"]))


def scored(mix):
    """Each kind has a channel of its own, and no start has the worst parameters."""
    blame = {}
    for slot, keys in mix.items():
        if keys["kind"] == "ustress":
            blame[slot, "DRAM"] = 10 * len(keys["cores"])
        elif (keys["kind"], slot) == ("iotlb-thrash", "fpd-dma"):
            blame[slot, "TBU"] = 40 if keys.get("pages") == 4096 else 8
        elif (keys["kind"], slot) == ("dma-bandwidth", "lpd-dma"):
            blame[slot, "interconnect"] = 5 * (1 + (keys.get("span") == "4KiB"))
    return ScoredMix(mix, sum(blame.values()), blame)


def test_a_climb_joins_each_channels_best_stressor_and_finds_its_worst_parameters(space):
    climb, batch, tried = Climb(space), [each.keys for each in initial_trials_of(space)], []
    for _ in range(8):
        climb.learn(batch, [scored(mix) for mix in batch])
        tried += batch
        batch = climb.propose(8)
    assert max(scored(mix).score for mix in tried) == 30 + 40 + 10
    assert len(set(map(repr, tried))) == len(tried)


def test_a_climb_changes_first_the_stressor_that_has_the_blame(space):
    mix = {
        "fpd-dma": {"kind": "iotlb-thrash", "master": "fpd-dma", "cores": [1, 2]},
        "lpd-dma": {"kind": "dma-bandwidth", "master": "lpd-dma", "cores": [3]},
    }
    for blamed, other in ("fpd-dma", "lpd-dma"), ("lpd-dma", "fpd-dma"):
        climb = Climb(space)
        climb.learn([mix], [ScoredMix(mix, 100, {(blamed, "DRAM"): 100})])
        changed = [each for each in climb.propose(4) if each[other]["kind"] == mix[other]["kind"]]
        assert len(changed) >= 3
        assert all(each[other].keys() <= mix[other].keys() for each in changed)


@pytest.mark.parametrize(
    ("effects", "has_stopped", "said"),
    [
        ([10.0] * 99 + [10.4], True, "had stopped improving"),
        ([10.0] * 99 + [10.6], False, "still improving"),
        ([None] * 99 + [10.0], False, "still improving"),
        ([10.0] * 50, False, "too short to tell"),
    ],
)
def test_a_hunt_says_whether_it_had_stopped_improving(effects, has_stopped, said):
    conclusions = Conclusions(findings={"victim_timed_out": False})
    add_convergence(conclusions, effects, starts=47)
    assert conclusions.findings["stopped_improving"] is has_stopped
    assert said in conclusions.answer[0]


def test_a_tuning_tries_first_what_the_blame_points_at(jostle, tmp_path):
    experiment = Path(__file__).parents[1] / "explain/experiments/tbu.toml"
    jostle("tune", experiment, "--limit=1.2x", "--no-hunt", "--trials=1", "--out=out")
    first, *others = Journal.load(tmp_path / "out/raw/pass-1").trials
    assert first.keys == {"smmu.page_size": "2MiB"}
    assert any("qos.hp0.level" in trial.keys for trial in others)


def test_a_storm_of_hypercalls_does_not_starve_the_victims(jostle):
    storm = "{kind='iotlb-storm',master='lpd-dma',pages=0}"
    keys = {"stressors.hog": storm, "timeout": "20ms"}
    jostle("run", Path(__file__).parents[1] / "explain/experiments/tbu.toml", "--out=out", set=keys)
    assert not any(row["void"] for row in jostle.rows("out/summary.csv"))


def test_starved_cores_end_a_trial_soon_and_count_as_the_worst(jostle, findings, tmp_path):
    """Reads of one row through the coherent ports keep the cores' writes out of DRAM for ever."""
    (tmp_path / "e.toml").write_text(
        'repeats = 1\n[victim]\nkind = "pointer-chase"\nsize = "4MiB"\nstride = "1KiB"\n'
        "warmup = 0\nsamples = 8"
    )
    fixed = "--fix=fabric-bandwidth.operation=read", "--fix=fabric-bandwidth.span=4KiB"
    fixed += "--fix=bandwidth.operation=write", "--fix=bandwidth.target=dram"
    printed = jostle("hunt", "e.toml", "--only=fabric-bandwidth,bandwidth", *fixed, "--out=out")
    assert "does not finish" in printed
    assert findings()["victim_timed_out"]
    assert findings()["trials"] < 20
    assert any("starve the cores" in row["void"] for row in jostle.rows("out/summary.csv"))
