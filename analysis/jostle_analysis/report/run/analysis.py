"""All that is concluded from a run, and the order in which its page presents that."""

from dataclasses import dataclass, field
from typing import Any

from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.report.deadlines import Deadlines
from jostle_analysis.report.html import PAGE
from jostle_analysis.report.model_error import model_error_findings
from jostle_analysis.results.gangs.summaries import GangSummary
from jostle_analysis.results.result import Result
from jostle_analysis.results.terms import SOLO
from jostle_analysis.studies.claims import Verdict, judge
from jostle_analysis.studies.conclusions import Conclusions
from jostle_analysis.studies.experiment import conclude
from jostle_analysis.studies.papers.catalogue import paper_figures
from jostle_analysis.studies.papers.figure import PaperFigure, Reproduction
from jostle_analysis.studies.score import score


@dataclass(frozen=True)
class Chapter:
    """A part of the page: one paper's results, or all that belong to no paper."""

    paper: str | None
    experiments: list[str]
    gangs: list[str]
    verdicts: list[Verdict]


@dataclass(frozen=True)
class RunAnalysis:
    result: Result
    conclusions: dict[str, Conclusions]
    findings: dict[str, Any]
    verdicts: list[Verdict]
    gangs: dict[str, GangSummary]
    deadlines: Deadlines
    scores: dict[str, Conclusions] = field(default_factory=dict)
    """The score against each collection of measurements, by its name."""
    figures: dict[str, list[tuple[PaperFigure, LazyFigure]]] = field(default_factory=dict)
    """Each paper's own figures, by its name."""

    def chapters(self) -> list[Chapter]:
        """A result that no paper names, such as an included experiment, goes in a last chapter.
        If there is only one paper, it goes with that paper."""
        papers = self.result.manifest.papers
        experiments, gangs = list(self.conclusions), list(self.gangs)
        if len(papers) <= 1:
            return [Chapter(next(iter(papers), None), experiments, gangs, self.verdicts)]
        chapters = []
        for name, paper in papers.items():
            own_gangs = {*paper.gangs, *(claim.gang for claim in paper.claims)}
            chapter = Chapter(
                name,
                [each for each in experiments if each in paper.experiments],
                [each for each in gangs if each in own_gangs],
                [each for each in self.verdicts if each.paper == name],
            )
            experiments = [each for each in experiments if each not in chapter.experiments]
            gangs = [each for each in gangs if each not in chapter.gangs]
            chapters.append(chapter)
        return chapters + ([Chapter(None, experiments, gangs, [])] if experiments or gangs else [])

    def failure(self) -> str | None:
        """A study's failure, or else void points, or else an experiment that could not run."""
        experiments = self.result.experiments.values()
        for name, conclusions in self.conclusions.items():
            if conclusions.failure:
                return f"{name}: {conclusions.failure}; see {self.result.folder / PAGE}"
        if void := self.result.void_points():
            experiment, point = void[0]
            total = sum(len(each.points) for each in experiments)
            return (
                f"{len(void)} of {total} points are void, such as point {point.number} of "
                f"{experiment.name}: {point.void}"
            )
        for experiment in experiments:
            wanted = [p for p in experiment.points if p.scenario != SOLO] or experiment.points
            if all(point.is_skipped for point in wanted):
                return f"{experiment.name} cannot run on this board: {wanted[0].void}"
        return None


def analyse(result: Result, gangs: dict[str, GangSummary]) -> RunAnalysis:
    conclusions = {name: conclude(each) for name, each in result.experiments.items()}
    findings = _merge_findings(result, conclusions)
    deadlines = Deadlines(result, {}) if result.manifest.papers else Deadlines.of(result)
    if deadlines.verdicts:
        findings["deadlines"] = deadlines.findings()
    claims = judge(result, findings, gangs)
    scores = {
        name: score(paper, [each for each in claims if each.paper == name], result.label)
        for name, paper in result.manifest.papers.items()
        if paper.is_collection
    }
    findings |= {name: each.findings for name, each in scores.items()}
    findings |= model_error_findings([result.manifest])
    figures = {
        name: paper_figures(
            name, Reproduction(result, paper, [v for v in claims if v.paper == name], findings)
        )
        for name, paper in result.manifest.papers.items()
    }
    return RunAnalysis(result, conclusions, findings, claims, gangs, deadlines, scores, figures)


def _merge_findings(result: Result, conclusions: dict[str, Conclusions]) -> dict[str, Any]:
    """A finding whose name is already taken gets its experiment's name in front."""
    findings: dict[str, Any] = {"label": result.label}
    for experiment, each in conclusions.items():
        for name, value in each.findings.items():
            findings[f"{experiment}.{name}" if name in findings else name] = value
    return findings
