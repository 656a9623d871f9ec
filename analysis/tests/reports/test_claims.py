from pathlib import Path

import pytest

from jostle_analysis.report.run.overview import topics_in_words
from jostle_analysis.results.manifest import RunManifest
from jostle_analysis.results.manifest.papers import Paper
from jostle_analysis.results.metrics import metric
from jostle_analysis.results.result import ExperimentResult, Point, Result
from jostle_analysis.studies.claims import judge, tally
from jostle_analysis.studies.score import score


def verdict(label="simulated", void=None, where=None, **claim):
    point = Point(0, "solo", {"size": 1}, {}, {"latency": metric("ns", [100, 108])}, void, None)
    paper = {
        "citation": "",
        "experiments": ["e"],
        "points": {"p": {"experiment": "e", "where": where or {"size": 1}}},
        "claims": [
            {"claim": "", "unit": "ns", "obtained": "p.latency.mean", "published": 100} | claim
        ],
    }
    on = "virtual" if label == "simulated" else "hardware"
    papers = {"paper": Paper.model_validate(paper)}
    manifest = RunManifest.model_construct(label=label, on=on, overrides=[], papers=papers)
    result = Result(Path(), manifest, {"e": ExperimentResult("e", label, {}, {}, [point])})
    (only,) = judge(result, {"depth": 64, "unknown": None})
    return only


@pytest.mark.parametrize(
    ("claim", "holds", "error"),
    [
        ({}, "yes", 4),
        ({"published": 110}, "no", -5.45),
        ({"published": 110, "tolerance_pct": 10}, "yes", -5.45),
        ({"obtained": "findings.depth", "published": 63, "test": "equal"}, "no", 1.59),
        ({"obtained": "p.latency.max", "published": 108, "test": "at-least"}, "yes", None),
        ({"obtained": "p.latency.min", "published": 108, "test": "at-least"}, "no", None),
    ],
)
def test_a_claim_holds_within_its_tolerance_and_no_further(claim, holds, error):
    found = verdict(**claim)
    assert (found.holds, found.error_pct) == (holds, error)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ({"void": "it overflowed"}, "it overflowed"),
        ({"where": {"size": 2}}, "0 points with scenario solo, size 2"),
        ({"obtained": "p.throughput.mean"}, "has no throughput"),
        ({"obtained": "findings.unknown"}, "did not find unknown"),
        ({"label": "functional"}, "no timing claims"),
        ({"obtained": "", "not_run": "it needs a chip", "source": "A"}, "a chip. Source: A."),
    ],
)
def test_what_the_result_cannot_give_is_not_run(case, reason):
    found = verdict(**case)
    assert (found.holds, found.obtained) == ("not-run", None)
    assert reason in found.note


def test_the_models_excuse_is_given_only_for_the_models_miss():
    assert "Why." in verdict(published=50, if_missed="Why.").note
    assert "Why." not in verdict(if_missed="Why.").note
    assert verdict("measured", published=50, if_missed="Why.").note == "Measured."


def test_the_tally_keeps_weak_and_fitted_agreement_apart_from_predictions():
    weak = verdict(weak="It could hardly fail.")
    assert (weak.role, weak.note) == ("prediction", "Simulated. It could hardly fail.")
    others = [verdict(role="calibration"), verdict(), verdict(published=50), verdict(void="lost")]
    assert tally([weak, *others]) == [
        "Predictions: 1 of 2 held, 1 not run.",
        "Weak predictions, where agreement means little: 1 of 1 held.",
        "Calibration values, which the virtual board was fitted to: 1 of 1 held.",
    ]


def test_the_score_counts_only_the_predictions_that_ran():
    claim = {"claim": "", "unit": "", "published": 1, "not_run": "x"}
    paper = Paper.model_validate(
        {"citation": "", "experiments": [], "points": {}, "claims": [claim]}
    )
    uncounted = [verdict(role="calibration"), verdict(weak="Why."), verdict(void="lost")]
    found = score(paper, [verdict(), verdict(published=52), *uncounted], "simulated")
    assert found.findings == {"predictions_run": 2, "predictions_held": 1, "median_error_pct": 52}
    assert score(paper, uncounted, "simulated").answer == [
        "No prediction ran, so there is no score."
    ]


def test_a_topic_holds_only_if_all_of_it_ran_and_held_unfitted():
    topics = {
        "sound": [{}, {"role": "calibration"}],
        "easy": [{"weak": "Why."}],
        "fitted": [{"role": "calibration"}],
        "wrong": [{}, {"published": 50}, {"role": "calibration"}],
        "partial": [{}, {"void": "lost"}],
    }
    held, (missed, not_run) = topics_in_words(
        [verdict(topic=topic, **claim) for topic, claims in topics.items() for claim in claims]
    )
    assert (held, missed) == ("Sound; easy*", "Wrong (1 of 2 held)")
    assert not_run.text == "Not run: partial (in part)"
