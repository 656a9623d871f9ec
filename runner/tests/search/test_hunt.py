"""`jostle hunt`, at small budgets."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean

import optuna
import pytest

from jostle.backends.target import Target
from jostle.engine.request import Choices
from jostle.engine.run import backend_for
from jostle.workflows.search.base_experiment import BaseExperiment, read_without_sweep
from jostle.workflows.search.mixes import HuntScope, MixSpace
from jostle.workflows.search.optimiser import SearchBudget, optimise
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.result import load_result
from jostle_analysis.results.search.journal import Journal

DMA = "--only=dma-bandwidth", "--batch=2"


def added(folder, scenario):
    (result,) = load_result(folder).experiments.values()
    means = {point.scenario: point.metrics["latency"].mean for point in result.points}
    return means[scenario] - means["solo"]


@pytest.mark.usefixtures("saved_figures")
def test_the_winner_is_measured_again_and_runs_as_an_experiment(jostle, small, findings, tmp_path):
    jostle("hunt", small, *DMA, "--trials=8", "--out=out", "--set=board.smmu.pending_walks=7")
    found, trials = findings(), jostle.rows("out/summary.csv")
    best = max(trials, key=lambda row: float(row["added_ns"]))["trial"]
    fresh = sorted(tmp_path.glob(f"out/raw/{best}/fresh-*"))
    assert len(trials) == 8
    assert len({load_result(each).manifest.seed for each in fresh} - {1}) == 3
    theirs, ours = (fmean(added(each, name) for each in fresh) for name in ("thrash", "winner"))
    assert found["gain"] == pytest.approx(ours / theirs)
    assert any("dma-bandwidth" in change for change in found["importance"])

    jostle("run", "out/winner.toml", "--seed=2", "--out=again")
    assert added(tmp_path / "again", "winner") == added(fresh[0], "winner")
    assert "pending_walks = 7" in (tmp_path / "out/board.toml").read_text()


def test_a_killed_hunt_resumes_with_the_same_trials(jostle, small, tmp_path):
    one = "--fix=dma-bandwidth.master=fpd-dma"
    command = "hunt", small, *DMA, one, "--trials=4", "--statistic=p99"
    with jostle.start(*command, "--out=cut", "--jobs=1") as process:
        while not (tmp_path / "cut/raw/batch-002").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGKILL)
    assert "is not finished" in jostle("report", "cut", status=2)
    jostle(*command, "--out=cut")
    jostle(*command, "--out=whole")
    for name in "summary.csv", "findings.json", "winner.toml":
        assert (tmp_path / "cut" / name).read_text() == (tmp_path / "whole" / name).read_text()
    assert "holds another run" in jostle(*command, "--out=cut", "--statistic=max", status=2)


def test_a_hunt_that_went_on_is_repeated_whole_from_its_folder(jostle, small, tmp_path):
    for trials in 2, 4:
        jostle(
            "hunt",
            small,
            *DMA,
            "--fix=dma-bandwidth.master=fpd-dma",
            f"--trials={trials}",
            "--out=out",
        )
    (tmp_path / small).unlink()
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    script = "sh", "out/rerun/run.sh", "again"
    subprocess.run(script, cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    assert len(jostle.rows("again/summary.csv")) == 4
    assert jostle.rows("again/summary.csv") == jostle.rows("out/summary.csv")


class SyntheticProblem:
    """A problem with a known top, and a side that is refused."""

    def initial_trials(self):
        return []

    def is_solved(self):
        return False

    def guided_trials(self, count):
        return []

    def suggest(self, trial):
        return {name: trial.suggest_int(name, 0, 99) for name in "xyz"}

    def refusal(self, keys):
        return "too far" if keys["x"] > 90 else None

    def scores(self, trials, folder):
        return [-sum((value - 30) ** 2 for value in trial.keys.values()) for trial in trials]


def test_the_optimiser_learns_and_a_larger_budget_goes_on_where_it_stopped(tmp_path):
    def search(folder, budget):
        return optimise(SyntheticProblem(), tmp_path / folder, budget, 1, lambda *_: None, "")

    search("twice", SearchBudget(40))
    (twice, _), (once, ranked) = (
        search("twice", SearchBudget(120)),
        search("once", SearchBudget(120)),
    )
    assert twice.trials == once.trials
    assert not any(trial.refusal for trial in ranked)
    at_random = search("random", SearchBudget(120, sampler="random"))[1]
    learnt, drawn = (
        fmean(SyntheticProblem().scores(each[:10], None)) for each in (ranked, at_random)
    )
    assert learnt > drawn / 2
    assert len(search("brief", SearchBudget(120, seconds=1e-9))[0].trials) == 8


def test_a_search_does_not_resume_from_a_choice_that_it_cannot_have_made(tmp_path):
    journal, _ = optimise(SyntheticProblem(), tmp_path, SearchBudget(8), 1, lambda *_: None, "")
    journal.trials[2].choices["y"] = "high"
    journal.save(tmp_path)
    with pytest.raises(InputError, match=r"journal\.json is damaged: choices\.y of trial-3"):
        optimise(SyntheticProblem(), tmp_path, SearchBudget(16), 1, lambda *_: None, "")


@pytest.mark.parametrize("experiment", ["smmu-latency", "colouring", "dma-copy"])
def test_every_mix_that_is_proposed_can_run(experiment):
    base = BaseExperiment(
        read_without_sweep(experiment, Choices()), Choices(), None, partial(backend_for, Target())
    )
    mixes = MixSpace(base, HuntScope())
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(1))
    proposed = [mixes.suggest(study.ask()) for _ in range(40)]
    assert [mixes.refusal(mix) for mix in proposed] == [None] * 40
    assert len({keys["kind"] for mix in proposed for keys in mix.values()}) >= 8
    assert all(0 not in keys.get("cores", ()) for mix in proposed for keys in mix.values())


def test_a_subject_keeps_its_flows_and_a_single_core_is_shared():
    assert read_without_sweep("broker-flows", Choices()).check().experiment.study == "flows"
    config = read_without_sweep("sva-walks", Choices())
    assert (
        "bandwidth"
        in MixSpace(
            BaseExperiment(config, Choices(), None, partial(backend_for, Target())), HuntScope()
        ).kinds
    )


def test_a_hunt_that_can_run_nothing_says_why(jostle):
    assert "overlap" in jostle("hunt", "broker-latency", status=2)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
@pytest.mark.smoke
def test_it_hunts_on_linux_with_a_stressor_of_the_users(jostle, findings, tmp_path):
    jostle("new", "stressor", "mine")
    (tmp_path / "e.toml").write_text(
        'board = "linux"\nrounds = 2\nstressors.s.kind = "mine.c"\n'
        'victim = { kind = "pointer-chase", size = "256KiB", samples = 8 }'
    )
    cache = {"line": "64B", "l1_size": "32KiB", "l1_ways": 8, "l2_size": "1MiB", "l2_ways": 16}
    board = {f"board.cache.{key}": value for key, value in cache.items()}
    options = "--on=hardware", "--only=mine", "--trials=2", "--out=out"
    jostle("hunt", "e.toml", *options, set=board | {"board.cpu.priority": 0})
    assert findings()["label"] == "measured"
    jostle("run", "out/winner.toml", "--on=hardware", "--out=again")
    assert "../mine.c" in json.dumps(load_result(tmp_path / "again").manifest.as_table())


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--only=thrash", "did you mean iotlb-thrash"),
        ("--fix=iotlb-thrash.page=3", "did you mean pages"),
        ("--fix=iotlb-thrash.payload=1GiB", "the nearest valid value is 4KiB"),
        ("--set=victim.pages=8,16", "give victim.pages one value"),
        ("--fix=x", "--fix x: write"),
        ("--time=soon", "--time"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(jostle, small, tmp_path, option, said):
    assert said in jostle("hunt", small, option, "--out=out", status=2)
    assert not (tmp_path / "out").exists()


def test_a_trial_that_crashes_the_board_is_void_and_the_hunt_goes_on(jostle, tmp_path):
    jostle("new", "stressor", "mine")
    source, crash = tmp_path / "mine.c", "if (job->parameters->stride > 64) __builtin_trap();"
    source.write_text(source.read_text().replace("offset = 0;", f"offset = 0; {crash}", 1))
    (tmp_path / "e.toml").write_text(
        'victim = { kind = "zdma-copy", samples = 8 }\n'
        'stressors.s = { kind = "mine.c", size = "4KiB" }'
    )
    command = "hunt", "e.toml", "--only=mine", "--fix=mine.size=4KiB", "--trials=4"
    assert "gave no result, such as trial-" in jostle(*command, "--out=out")
    rows = jostle.rows("out/summary.csv")
    for row in rows:
        crashes = max(map(int, re.findall(r"stride (\d+) B", row["stressors"])), default=0) > 64
        assert ("mine.c:" in row["void"], row["added_ns"] == "") == (crashes, crashes)

    message = jostle(*command[:-1], "--trials=1", "--fix=mine.stride=128B", "--out=none", status=1)
    assert re.search(r"no trial gave a result, the first because .* at mine\.c:", message)


def test_a_search_with_no_result_gives_up_early(tmp_path, monkeypatch):
    monkeypatch.setattr(SyntheticProblem, "scores", lambda _, trials, __: [None] * len(trials))
    monkeypatch.setattr("jostle.workflows.search.optimiser._first_reason", lambda *_: "")
    with pytest.raises(JostleError, match="no trial gave a result"):
        optimise(SyntheticProblem(), tmp_path, SearchBudget(200), 1, lambda *_: None, "")
    assert len(Journal.load(tmp_path).trials) == 32
