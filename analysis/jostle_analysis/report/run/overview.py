"""The first screen of a reproduction's page: a row for each paper."""

from collections.abc import Sequence

from jostle_analysis.report.document import (
    Inline,
    Link,
    Paragraph,
    ReportSection,
    Span,
    Table,
    Text,
)
from jostle_analysis.report.run.analysis import RunAnalysis
from jostle_analysis.report.run.claims import paper_anchor
from jostle_analysis.studies.claims import Verdict, held_in_words

_HEADER = "Paper", "Predictions", "What holds", "What does not", "Figures"
_ABOUT = (
    "A prediction is a published value to which nothing was fitted. Weak ones, which could hardly "
    "fail, count only in the brackets. A topic with * rests on weak ones alone."
)


def overview(analysis: RunAnalysis) -> ReportSection:
    papers, rows = analysis.result.manifest.papers, []
    for number, chapter in enumerate(analysis.chapters(), start=1):
        if not (name := chapter.paper):
            continue
        paper, anchor = papers[name], f"#{paper_anchor(number)}"
        authors = paper.citation.partition(":")[0]
        title = (Link(paper.title, anchor), Span(authors, "quiet")) if paper.title else None
        predictions = [each for each in chapter.verdicts if each.category == "prediction"]
        figures = [Link(of.number, f"#{each.name}") for of, each in analysis.figures.get(name, ())]
        row: list[Text] = [title or Link(authors, anchor), held_in_words(predictions)]
        rows.append([*row, *topics_in_words(chapter.verdicts), _with_commas(figures)])
    return ReportSection(None, [Table(_HEADER, rows), Paragraph(Span(_ABOUT, "quiet"))])


def topics_in_words(verdicts: Sequence[Verdict]) -> tuple[Text, Text]:
    """The topics that hold, and those that do not. A topic holds only if each of its claims ran and
    held, and not all were fitted. Claims without a topic are only counted."""
    topics: dict[str, list[Verdict]] = {}
    for each in verdicts:
        topics.setdefault(each.topic or "published values", []).append(each)
    held, missed, not_run = [], [], []
    for topic, own in topics.items():
        outcomes = {each.holds for each in own}
        unfitted = [each for each in own if each.role != "calibration"]
        if "no" in outcomes:
            counted = [each for each in own if each in unfitted or each.holds == "no"]
            missed.append(f"{topic} ({held_in_words(counted)})")
        elif "not-run" in outcomes:
            not_run.append(topic + " (in part)" * ("yes" in outcomes))
        elif unfitted:
            held.append(topic + "*" * all(each.is_weak for each in unfitted))
    aside = [Span(f"Not run: {'; '.join(not_run)}", "quiet")] * bool(not_run)
    return _sentence(held), (_sentence(missed), *aside)


def _sentence(topics: Sequence[str]) -> str:
    text = "; ".join(topics)
    return text[:1].upper() + text[1:]


def _with_commas(links: Sequence[Link]) -> tuple[Inline, ...]:
    return (*(Link(f"{each.text},", each.target) for each in links[:-1]), *links[-1:])
