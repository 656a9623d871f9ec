"""A run as a document: the sections of its page, and its summary for the terminal."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.report.conclusions import pointer_to_page
from jostle_analysis.report.document import (
    Alert,
    Block,
    Details,
    Document,
    Inline,
    ItemList,
    Link,
    Paragraph,
    ReportSection,
    Span,
    Table,
    Text,
    paragraphs,
)
from jostle_analysis.report.html import PAGE
from jostle_analysis.report.model_error import model_error_line, model_error_sections
from jostle_analysis.report.run.analysis import Chapter, RunAnalysis
from jostle_analysis.report.run.claims import HEADING, claim_details, paper_anchor
from jostle_analysis.report.run.overview import overview
from jostle_analysis.report.run.provenance import origin_of_numbers, provenance
from jostle_analysis.results.gangs.summaries import GANGS, GangSummary
from jostle_analysis.results.result import ExperimentResult, Point, Result
from jostle_analysis.results.systems import by_victim
from jostle_analysis.results.terms import FUNCTIONAL
from jostle_analysis.results.wording import coordinates_in_words, interval_in_words
from jostle_analysis.studies.claims import tally

_STATISTICS = "Samples", "Mean", "± 95%", "Shortest", "99th percentile", "Longest", "Times solo"


def run_document(analysis: RunAnalysis) -> Document:
    result, chapters = analysis.result, analysis.chapters()
    papers, first = result.manifest.papers, next(iter(result.experiments.values()))
    sections = [ReportSection(None, [origin_of_numbers(analysis)])]
    if analysis.deadlines.verdicts:
        sections.append(analysis.deadlines.section())
    if analysis.verdicts:
        sections.append(overview(analysis))
    if result.void_points():
        sections.append(_void_points(result))
    sections += [_chapter(analysis, each, number) for number, each in enumerate(chapters, start=1)]
    sections += model_error_sections([result.manifest])
    return Document(
        f"Reproduction of {', '.join(papers)}" if papers else first.title,
        [*sections, provenance(result)],
        result.label,
        [ReportSection(None, list(_summary(analysis)))],
        analysis.findings,
        failure=analysis.failure(),
    )


def _summary(analysis: RunAnalysis) -> Iterator[Block]:
    for name, experiment in analysis.result.experiments.items():
        answer = ItemList(analysis.conclusions[name].answer)
        yield ReportSection((experiment.title, Span(experiment.label, "label")), [answer])
    for gang in analysis.gangs.values():
        heading = (gang.title, Span(gang.label, "label")) if gang.label else gang.title
        yield ReportSection(heading, [ItemList(gang.answer)])
    if analysis.deadlines.verdicts:
        yield analysis.deadlines.section()
    if analysis.verdicts:
        scores = [sentence for each in analysis.scores.values() for sentence in each.answer]
        yield ReportSection(HEADING, [ItemList(tally(analysis.verdicts) + scores)])
    yield from model_error_line([analysis.result.manifest])
    yield pointer_to_page(analysis.result.folder)


def _void_points(result: Result) -> ReportSection:
    items = [
        f"{experiment.name}, point {point.number} "
        f"({coordinates_in_words({'scenario': point.scenario} | point.axes)}): {point.void}"
        for experiment, point in result.void_points()
    ]
    void = ReportSection("Void points, which the answer leaves out", [ItemList(items)])
    return ReportSection(None, [Alert([void])])


def _chapter(analysis: RunAnalysis, chapter: Chapter, number: int) -> ReportSection:
    """A paper shows its counts and its own figures, and folds the rest away."""
    papers, name = analysis.result.manifest.papers, chapter.paper
    figures = analysis.figures.get(name or "", [])
    replaced = {of.experiment for of, _ in figures}
    answers: list[Block] = [_experiment(analysis, e, e in replaced) for e in chapter.experiments]
    answers += [_gang(each, analysis.gangs[each]) for each in chapter.gangs]
    if not name:
        return ReportSection("Further experiments" if papers else "Answer", answers)
    paper = papers[name]
    blocks: list[Block] = [Paragraph(Span(paper.citation, "quiet"))] if paper.title else []
    blocks.append(ItemList(tally(chapter.verdicts)))
    blocks += [
        Alert([Paragraph(f"{each}: {failure}.")])
        for each in chapter.experiments
        if (failure := analysis.conclusions[each].failure)
    ]
    if score := analysis.scores.get(name):
        blocks += paragraphs(score.answer) + [replace(each, name=name) for each in score.figures]
    blocks += [figure for _, figure in figures]
    blocks += claim_details(chapter.verdicts, analysis.result.label)
    is_all = not (figures or score)
    blocks.append(Details("What each experiment found", answers, is_open=is_all))
    return ReportSection(paper.title or paper.citation, blocks, paper_anchor(number))


def _named(experiment: str, figures: Sequence[LazyFigure]) -> Iterator[LazyFigure]:
    """A figure's files have the experiment's name, then its own, and a number if those recur."""
    uses: Counter[str] = Counter()
    for figure in figures:
        name = "-".join(filter(None, [experiment, re.sub(r"[^\w-]", "-", figure.name)[:40]]))
        uses[name] += 1
        yield replace(figure, name=f"{name}-{uses[name]}" if uses[name] > 1 else name)


def _experiment(analysis: RunAnalysis, name: str, has_paper_figure: bool) -> ReportSection:
    result, conclusions = analysis.result, analysis.conclusions[name]
    experiment, papers = result.experiments[name], result.manifest.papers
    blocks = paragraphs(conclusions.answer)
    blocks += () if has_paper_figure else _named(name, conclusions.figures)
    for victim, view in by_victim(experiment).items():
        if view.having("latency") and result.label != FUNCTIONAL and not papers:
            whose = f" of {victim}" * experiment.is_system
            blocks.append(Details(f"Latency{whose} at each point, in ns", [_latency_table(view)]))
    if len(result.experiments) == 1 and not papers:
        return ReportSection(None, blocks)  # the page has its title
    heading: tuple[Inline, ...] = experiment.title, Span(name, "code")
    if experiment.label != result.label:
        heading += (Span(experiment.label, "label"),)
    return ReportSection(heading, blocks)


def _gang(name: str, gang: GangSummary) -> ReportSection:
    heading: Text = gang.title
    if gang.label:
        heading = Link(gang.title, f"{GANGS}/{quote(name)}/{PAGE}"), Span(gang.label, "label")
    return ReportSection(heading, paragraphs(gang.answer))


def _latency_table(experiment: ExperimentResult) -> Table:
    names_boards = bool(experiment.boards)
    header = ["Point", "Scenario", "Setting", *["Board"] * names_boards]
    rows = [
        [str(point.number), point.scenario, coordinates_in_words(point.axes)]
        + [point.board or ""] * names_boards
        + _statistics(point)
        for point in experiment.having("latency")
    ]
    return Table([*header, *_STATISTICS], rows, range(len(header), len(header) + len(_STATISTICS)))


def _statistics(point: Point) -> list[str]:
    latency = point.metrics["latency"].statistics
    times = latency.mean, latency.ci95, latency.min, latency.p99, latency.max
    slowdown = f"{point.slowdown:.2f}" if "slowdown" in point.metrics else ""
    return [
        str(latency.count),
        *("" if time is None else f"{time:.1f}" for time in times),
        slowdown + interval_in_words(point),
    ]
