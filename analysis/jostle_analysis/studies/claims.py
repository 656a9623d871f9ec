"""Judges a paper's published values against a result. benchmarks/*/claims.toml holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from jostle_analysis.base.wording import number
from jostle_analysis.results.gangs.summaries import GANGS, GangSummary
from jostle_analysis.results.layout import CLAIM_COLUMNS
from jostle_analysis.results.manifest.papers import Claim, Paper, Selector
from jostle_analysis.results.metrics import Metric
from jostle_analysis.results.result import Point, Result
from jostle_analysis.results.terms import COMPUTED, FUNCTIONAL
from jostle_analysis.results.verdicts.doubts import foreign_traffic_in
from jostle_analysis.results.wording import coordinates_in_words

COLUMNS = tuple(CLAIM_COLUMNS)

CATEGORIES = {
    "prediction": "Predictions",
    "weak prediction": "Weak predictions, where agreement means little",
    "computed": "Computed values",
    "calibration": "Calibration values, which the virtual board was fitted to",
}


@dataclass(frozen=True)
class Verdict:
    """The judgement of one claim. The fields named in `COLUMNS` are its row in claims.csv."""

    paper: str
    claim: str
    role: str
    published: float
    obtained: float | None
    unit: str
    error_pct: float | None
    holds: Literal["yes", "no", "not-run"]
    note: str
    is_weak: bool
    test: str = "near"
    topic: str = ""

    @property
    def category(self) -> str:
        """Its role, with weak predictions apart. It is a key of `CATEGORIES`."""
        return f"weak {self.role}" if self.is_weak and self.role == "prediction" else self.role


class _NotRunError(Exception):
    """The result cannot give a value that a claim needs. The message says why."""


def judge(
    result: Result, findings: Mapping[str, Any], gangs: Mapping[str, GangSummary] | None = None
) -> list[Verdict]:
    verdicts = []
    for name, paper in result.manifest.papers.items():
        for claim in paper.claims:
            if claim.not_run:
                verdict = _not_run(name, claim, claim.not_run)
            elif not claim.gang:
                label = COMPUTED if claim.role == COMPUTED else result.label
                verdict = _judge_one(
                    name, claim, _Evaluator(result, paper, findings), result, label
                )
            elif (gang := (gangs or {}).get(claim.gang)) and gang.label:
                arithmetic = _Evaluator(result, paper, gang.findings)
                verdict = _judge_one(name, claim, arithmetic, result, gang.label)
            else:
                cure = f"jostle gang {claim.gang} --out DIR/{GANGS}/{claim.gang}"
                verdict = _not_run(name, claim, f"it needs {cure}, and then jostle report DIR")
            verdicts.append(verdict)
    return verdicts


def tally(verdicts: Sequence[Verdict]) -> list[str]:
    """How many claims held. Each category has its own sentence, as they differ in weight."""
    return [
        f"{heading}: {held_in_words(own)}."
        for category, heading in CATEGORIES.items()
        if (own := [verdict for verdict in verdicts if verdict.category == category])
    ]


def held_in_words(verdicts: Sequence[Verdict]) -> str:
    """The one wording of a count, as in `4 of 5 held, 26 not run`. It is of those that ran."""
    outcomes = [verdict.holds for verdict in verdicts]
    held, not_run = outcomes.count("yes"), outcomes.count("not-run")
    counts = [f"{held} of {len(outcomes) - not_run} held"] * (len(outcomes) > not_run)
    return ", ".join(counts + [f"{not_run} not run"] * bool(not_run))


def _not_run(paper: str, claim: Claim, reason: str) -> Verdict:
    head = paper, claim.claim, claim.role, claim.published
    return Verdict(
        *head,
        None,
        claim.unit,
        None,
        "not-run",
        " ".join(filter(None, [f"Not run: {reason}.", _source_of(claim)])),
        bool(claim.weak),
        claim.test,
        claim.topic,
    )


def _source_of(claim: Claim) -> str:
    return claim.source and f"Source: {claim.source}."


def _judge_one(
    paper: str, claim: Claim, arithmetic: "_Evaluator", result: Result, label: str
) -> Verdict:
    head = paper, claim.claim, claim.role, claim.published
    try:
        if label == FUNCTIONAL:
            raise _NotRunError("a functional run makes no timing claims")
        obtained = arithmetic.evaluate(claim.obtained)
    except _NotRunError as reason:
        return _not_run(paper, claim, str(reason))

    error = 100 * (obtained / claim.published - 1) if claim.published else None
    holds = {
        "near": error is not None and abs(error) <= claim.tolerance_pct,
        "equal": obtained == claim.published,
        "at-least": obtained >= claim.published,
        "at-most": obtained <= claim.published,
    }[claim.test]
    notes = [f"{label.capitalize()}.", claim.note, claim.weak]
    for words, expression in claim.beside.items():
        try:
            notes.append(f"{words}: {number(arithmetic.evaluate(expression))} {claim.unit}.")
        except _NotRunError as reason:
            notes.append(f"{words}: unknown, as {reason}.")
    if not claim.gang and (overrides := result.manifest.overrides):
        notes.append(f"Run with {', '.join(overrides)}.")
    elif not holds and result.manifest.on == "virtual":
        notes.append(claim.if_missed)
    return Verdict(
        *head,
        round(obtained, 4),
        claim.unit,
        None if error is None or claim.test.startswith("at-") else round(error, 2),
        "yes" if holds else "no",
        " ".join(filter(None, [*notes, _source_of(claim)])),
        bool(claim.weak),
        claim.test,
        claim.topic,
    )


class _Namespace:
    """Gives a mapping's items as attributes, dotted names too, and says which one is missing."""

    def __init__(self, items: Mapping[str, Any], message: str) -> None:
        self._items = items
        self._message = message

    def __getattr__(self, name: str) -> Any:
        prefix = f"{name}."
        inner = {k.removeprefix(prefix): v for k, v in self._items.items() if k.startswith(prefix)}
        if inner and name not in self._items:
            return _Namespace(inner, self._message)
        if self._items.get(name) is None:
            raise _NotRunError(f"{self._message} {name}")
        return self._items[name]


class _Evaluator:
    def __init__(self, result: Result, paper: Paper, findings: Mapping[str, Any]) -> None:
        self._result = result
        self._paper = paper
        self._findings = findings

    def evaluate(self, expression: str) -> float:
        functions = {"min": min, "max": max, "at": _sample_at}
        arithmetic = SimpleEval(names=lambda node: self._named(node.id), functions=functions)
        try:
            return float(arithmetic.eval(expression))
        except (InvalidExpression, ArithmeticError, TypeError, ValueError) as error:
            raise _NotRunError(f"{expression:.200} gives no number ({error})") from None

    def _named(self, name: str) -> _Namespace:
        if name == "findings":
            return _Namespace(self._findings, "the run did not find")
        point = selected_point(self._result, self._paper.points[name])
        if point.void:
            raise _NotRunError(f"point {point.number} is void: {point.void}")
        if foreign := foreign_traffic_in([point]):
            raise _NotRunError(f"in point {point.number}, {foreign}")
        metrics = {key: _statistics(key, metric) for key, metric in point.metrics.items()}
        return _Namespace(metrics, f"point {point.number} has no")


def matching_points(result: Result, wanted: Selector) -> list[Point]:
    experiment = result.experiments.get(wanted.experiment)
    return [
        point
        for point in (experiment.points if experiment else [])
        if experiment
        and point.scenario == wanted.scenario
        and all(experiment.setting(point, key) == to for key, to in wanted.where.items())
    ]


def selected_point(result: Result, wanted: Selector) -> Point:
    if len(matches := matching_points(result, wanted)) != 1:
        where = coordinates_in_words({"scenario": wanted.scenario} | wanted.where)
        raise _NotRunError(f"{wanted.experiment} has {len(matches)} points with {where}")
    return matches[0]


def _statistics(name: str, metric: Metric) -> _Namespace:
    more = {"samples": metric.samples, "ci95": metric.least_spread}
    return _Namespace(asdict(metric.statistics) | more, f"{name} has no")


def _sample_at(series: _Namespace, index: _Namespace, wanted: float) -> float:
    """The sample of `series` that was taken where `index` is `wanted`."""
    found = np.flatnonzero(index.samples == wanted)
    if len(found) == 0:
        raise _NotRunError(f"the sweep does not reach {wanted}")
    return float(series.samples[found[0]])
