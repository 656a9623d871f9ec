"""The verdict on a run's deadlines: one table, its findings, and checks for JUnit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from jostle_analysis.base.wording import counted, in_a_list, number, time_in_words
from jostle_analysis.report.conclusions import pointer_to_page
from jostle_analysis.report.document import (
    Block,
    Document,
    Paragraph,
    ReportSection,
    Span,
    Table,
    Text,
    paragraphs,
)
from jostle_analysis.report.model_error import model_error_line
from jostle_analysis.results.result import ExperimentResult, Result
from jostle_analysis.results.slack import FIFO_PEAK, FIFO_SIZE, misses_of
from jostle_analysis.results.terms import SOLO
from jostle_analysis.results.verdicts.deadlines import DeadlineVerdict, judge_deadlines, where
from jostle_analysis.results.verdicts.doubts import FEWEST_FOR_A_TAIL
from jostle_analysis.results.verdicts.gate import Check

VERDICT_COLUMNS = (
    "Victim",
    "Deadline",
    "Worst response",
    "Slack",
    "Misses",
    "Samples",
    "Worst in",
    "Verdict",
)
_TIMES = "worst_response", "slack", "jitter"


@dataclass(frozen=True)
class Deadlines:
    """The verdicts of a run, by the victims' names."""

    result: Result
    verdicts: Mapping[str, DeadlineVerdict]

    @classmethod
    def of(cls, result: Result) -> "Deadlines":
        is_one = len(result.experiments) == 1
        verdicts = {
            each.victim if is_one else f"{name}.{each.victim}": each
            for name, experiment in result.experiments.items()
            for each in judge_deadlines(experiment)
        }
        return cls(result, verdicts)

    @property
    def holds(self) -> bool:
        is_kept = all(each.holds for each in self.verdicts.values()) and not self.missed
        return bool(self.verdicts) and is_kept

    @property
    def missed(self) -> list[str]:
        judged = [name for name, each in self.verdicts.items() if each.is_missed]
        return judged + self._missed_unjudged()

    def _missed_unjudged(self) -> list[str]:
        """The victims that count misses of a deadline which the experiment does not give."""
        judged = {each.victim for each in self.verdicts.values()}
        return [
            name
            for experiment in self.result.experiments.values()
            for name in experiment.victims
            if name not in judged and any(misses_of(point, name) for point in experiment.points)
        ]

    def findings(self) -> dict[str, Any]:
        victims = {name: _findings_of(each) for name, each in self.verdicts.items()}
        return {"holds": self.holds, "label": self.result.label, "victims": victims}

    def section(self) -> ReportSection:
        verdicts = list(self.verdicts.items())
        failed = [index for index, (_, each) in enumerate(verdicts) if not each.holds]
        table = Table(
            VERDICT_COLUMNS, [verdict_row(*pair) for pair in verdicts], range(1, 6), failed
        )
        blocks: list[Block] = [table, Paragraph(Span(self._answer(), "strong"))]
        heading = "Observed deadlines", Span(self.result.label, "label")
        return ReportSection(heading, blocks + paragraphs(self._remarks()))

    def document(self) -> Document:
        """What `jostle check` prints. Its failure is why the run leaves a deadline unknown."""
        section = self.section()
        closing = *model_error_line([self.result.manifest]), pointer_to_page(self.result.folder)
        section = replace(section, blocks=[*section.blocks, *closing])
        title = next(iter(self.result.experiments))
        checks = [
            Check(title, name, _outcome(each), not each.holds)
            for name, each in self.verdicts.items()
        ]
        unknown = (each.unknown for each in self.verdicts.values())
        failure = next(filter(None, unknown), None)
        checks += [Check(title, n, "it counts misses", True) for n in self._missed_unjudged()]
        label, findings = self.result.label, self.findings()
        return Document(title, [section], label, None, findings, checks, failure)

    def _answer(self) -> str:
        if missed := self.missed:
            verb = "miss their deadlines" if missed[1:] else "misses its deadline"
            return f"{in_a_list(missed)} {verb}."
        if not self.holds:
            return "The run does not show that every deadline holds."
        return "Every deadline held in all the jobs that were observed. That is no bound."

    def _remarks(self) -> Iterator[str]:
        unknown: dict[str, list[str]] = {}
        for name, each in self.verdicts.items():
            if each.unknown:
                unknown.setdefault(each.unknown, []).append(name)
            yield from _about(name, each)
        yield from (f"{in_a_list(names)}: {why}." for why, names in unknown.items())
        few = [name for name, each in self.verdicts.items() if _samples(each) < FEWEST_FOR_A_TAIL]
        if few and self.holds:
            yield (
                f"With under {FEWEST_FOR_A_TAIL} samples of {in_a_list(few)}, rare slow jobs may "
                "well be unseen."
            )
        for experiment in self.result.experiments.values():
            yield from _scope(experiment, {each.victim for each in self.verdicts.values()})


def _samples(verdict: DeadlineVerdict) -> int:
    return len(verdict.worst.metrics["latency"].samples) if verdict.worst else 0


def _findings_of(verdict: DeadlineVerdict) -> dict[str, Any]:
    metrics = verdict.worst.metrics if verdict.worst else {}
    found: dict[str, Any] = {"holds": verdict.holds, "deadline_ns": verdict.deadline_ns}
    found |= {f"{name}_ns": metrics[name].mean if metrics else None for name in _TIMES}
    found |= {
        "misses": verdict.misses,
        "samples": _samples(verdict),
        "slowdown": metrics["slowdown"].mean if "slowdown" in metrics else None,
        "scenario": verdict.worst and verdict.worst.scenario,
        "axes": verdict.worst and verdict.worst.axes,
        "unknown": verdict.unknown,
    }
    fifo = (name for name in (FIFO_PEAK, FIFO_SIZE) if name in metrics)
    return found | {f"{name}_bytes": int(metrics[name].samples.max()) for name in fifo}


def verdict_row(name: Text, verdict: DeadlineVerdict) -> list[Text]:
    words = "holds" if verdict.holds else "MISSED" if verdict.is_missed else "not shown"
    deadline = time_in_words(verdict.deadline_ns)
    if (point := verdict.worst) is None:
        return [name, deadline, "", "", "", "0", "", words]
    worst, slack = (time_in_words(point.metrics[each].mean) for each in _TIMES[:2])
    counts = f"{verdict.misses:,}", f"{_samples(verdict):,}"
    return [name, deadline, worst, slack, *counts, where(point), words]


def _about(name: str, verdict: DeadlineVerdict) -> Iterator[str]:
    if (point := verdict.worst) is None:
        return
    if {FIFO_PEAK, FIFO_SIZE} <= point.metrics.keys():
        peak, size = (point.metrics[each].samples.max() for each in (FIFO_PEAK, FIFO_SIZE))
        yield f"{name} needed {int(peak):,} B of its FIFO of {int(size):,} B."
    if verdict.misses > _samples(verdict):
        yield (
            f"{name} has more misses than samples. Skipped releases count as misses, and so do "
            "late jobs after its last sample."
        )


def _scope(experiment: ExperimentResult, judged: set[str]) -> Iterator[str]:
    """What the verdict leaves out."""
    if unjudged := [name for name in experiment.victims if name not in judged]:
        yield f"Without a deadline, and so not judged: {in_a_list(unjudged)}."
    if not combines_all_stressors(experiment):
        yield "No scenario has all the stressors at once."


def combines_all_stressors(experiment: ExperimentResult) -> bool:
    stressors = experiment.experiment.get("stressors", {})
    scenarios = (experiment.stressors_of(p) for p in experiment.points if p.scenario != SOLO)
    return len(stressors) <= max(map(len, scenarios), default=0)


def _outcome(verdict: DeadlineVerdict) -> str:
    if verdict.worst is None or (verdict.unknown and not verdict.misses):
        return str(verdict.unknown)
    worst = verdict.worst.metrics["worst_response"].mean
    return (
        f"observed ({where(verdict.worst)}): {verdict.misses:,} missed in "
        f"{counted(_samples(verdict), 'sample')}; the worst response is {number(worst)} ns, and "
        f"the deadline {number(verdict.deadline_ns)} ns"
    )
