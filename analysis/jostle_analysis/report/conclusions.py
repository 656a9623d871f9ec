"""The report of a folder that has one set of conclusions: a hunt's, a tuning's or a gang's."""

import json
from collections.abc import Sequence
from pathlib import Path

from jostle_analysis.base.files import write_atomically
from jostle_analysis.base.tables import write_csv
from jostle_analysis.base.wording import cell_in_words
from jostle_analysis.report.document import (
    Alert,
    Details,
    Document,
    JsonListing,
    Paragraph,
    Properties,
    ReportSection,
    Span,
    Table,
    paragraphs,
)
from jostle_analysis.report.html import PAGE, write_page
from jostle_analysis.report.model_error import (
    model_error_findings,
    model_error_line,
    model_error_sections,
)
from jostle_analysis.results.manifest import (
    GangManifest,
    RunManifest,
    SearchManifest,
)
from jostle_analysis.studies.conclusions import Conclusions, Row, columns_of


def write_conclusions(
    folder: Path,
    conclusions: Conclusions,
    manifest: GangManifest | SearchManifest,
    runs: Sequence[RunManifest] = (),
) -> Document:
    """`runs` are the runs of a search."""
    for table in (table for table in conclusions.tables if table.name):
        write_csv(folder / f"{table.name}.csv", columns_of(table.rows), table.rows)
    document = Document(
        manifest.title,
        _page(conclusions, manifest, runs),
        manifest.label,
        _summary(folder, conclusions, manifest.label, runs),
        conclusions.findings | model_error_findings(runs),
        failure=conclusions.failure,
    )
    write_findings_and_page(folder, document)
    return document


def write_findings_and_page(folder: Path, document: Document) -> None:
    write_atomically(folder / "findings.json", json.dumps(document.findings, indent=2) + "\n")
    write_page(document, folder / PAGE)


def pointer_to_page(folder: Path) -> Paragraph:
    """The last line that a command prints about a result folder."""
    return Paragraph(f"Report: {folder / PAGE}")


def table_of(rows: Sequence[Row], columns: Sequence[str] = ()) -> Table:
    """The rows in words, with all their columns unless some are named."""
    columns = columns or columns_of(rows)
    return Table(columns, [[cell_in_words(row.get(name, "")) for name in columns] for row in rows])


def _page(
    conclusions: Conclusions, manifest: GangManifest | SearchManifest, runs: Sequence[RunManifest]
) -> list[ReportSection]:
    answer = paragraphs([*conclusions.answer, *conclusions.closing])
    if conclusions.failure:
        answer.append(Alert([Paragraph(conclusions.failure)]))
    tables = [ReportSection(t.title, [table_of(t.rows)]) for t in conclusions.tables if t.rows]
    overrides = ", ".join(manifest.overrides) or "none"
    provenance = Properties([("Started", manifest.created), ("Overrides", overrides)])
    return [
        ReportSection(None, [Paragraph(Span(manifest.label, "label"))]),
        ReportSection("Answer", answer),
        ReportSection("Figures and tables", [*conclusions.figures, *tables]),
        *model_error_sections(runs),
        ReportSection(
            "Provenance", [provenance, Details("The manifest", [JsonListing(manifest.as_table())])]
        ),
    ]


def _summary(
    folder: Path, conclusions: Conclusions, label: str, runs: Sequence[RunManifest]
) -> list[ReportSection]:
    *sections, last = [ReportSection(None, paragraphs(conclusions.answer))] + [
        ReportSection((table.title, Span(label, "label")), [table_of(table.rows)])
        for table in conclusions.tables
        if table.rows and table.is_brief
    ]
    closing = *model_error_line(runs), *paragraphs(conclusions.closing), pointer_to_page(folder)
    return [*sections, ReportSection(last.heading, [*last.blocks, *closing])]
