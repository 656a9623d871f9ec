"""The evidence as a document, and the files that hold it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from jostle_analysis.base.tables import write_csv
from jostle_analysis.base.wording import cell_in_words
from jostle_analysis.report.conclusions import table_of
from jostle_analysis.report.document import (
    Alert,
    Block,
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
from jostle_analysis.report.evidence.assessment import (
    BLAME,
    DID_NOT_FINISH,
    UNTESTED,
    WORST_UNDER_IT,
    Assessment,
)
from jostle_analysis.report.evidence.baselines import BASELINE, NO_BASELINE
from jostle_analysis.report.evidence.platforms import Evidence, Platform, collect_evidence
from jostle_analysis.report.html import write_page
from jostle_analysis.report.model_error import model_error_sections
from jostle_analysis.studies.conclusions import Row, columns_of

_PAGE = "evidence.html"
_SCOPE = (
    "This is what was observed, arranged as input to a multicore interference analysis under "
    "AMC 20-193.",
    Span("It claims no compliance, and no bound beyond what was observed.", "strong"),
    "The victims are benchmarks, unless one is your own, and Jostle is not a qualified tool. "
    "A simulated number comes from a model, and is no evidence about a chip.",
)
_OBJECTIVES = (
    (
        "MCP_Resource_Usage_1, configuration settings",
        "Each board's configuration, and the keys of each mitigation",
    ),
    (
        "MCP_Resource_Usage_3, interference channels and their mitigation",
        "The channels, with the counters, the effects and what remains",
    ),
    (
        "MCP_Resource_Usage_4, demand and capacity",
        "The stressors' traffic, and the share that a mitigation leaves them. "
        "It shows no capacity to suffice",
    ),
    (
        "MCP_Software_1, time to complete",
        "The longest latencies seen. None is a worst-case execution time",
    ),
)
_TERMS = (
    (
        "Channel",
        "A shared resource through which one job can delay another. These are the channels that "
        "Jostle knows, and a board may have more",
    ),
    (
        "Worst slowdown",
        "Beside the worst stressors that used the channel. Counters show use and not cause, so a "
        "point that used several channels counts in full under each",
    ),
    (
        "Blame",
        "The share of the added time that each culprit took at this very channel. Only jostle "
        "explain, hunt and tune count it, on the virtual board",
    ),
    ("Slowdown left", "Beside the same stressors, under the best mitigation that was tried"),
    ("Worst seen under it", "Beside any stressors, under that mitigation"),
    ("Samples", "The timed jobs of the victim's worst point. Misses also count later jobs"),
)
_CHANNEL_TITLES = {
    "channel": "Channel",
    "status": "Status",
    "slowdown": "Worst slowdown",
    "victim": "Victim",
    BLAME: "Blame",
    "mitigation": "Mitigation",
    "slowdown left": "Slowdown left",
    WORST_UNDER_IT: "Worst seen under it",
}
_SUMMARY_COLUMNS = "board", "label", *(name for name in _CHANNEL_TITLES if name != "victim")


def write_evidence(folders: Sequence[Path], out: Path) -> Document:
    """Writes evidence.csv and evidence.html into `out`."""
    evidence = collect_evidence(folders)
    groups = list(_row_groups(list(evidence.platforms.values())))
    summary = _summary(evidence, [group[0] for group in groups], out / _PAGE)
    document = Document("Interference evidence", _page(evidence), summary=summary)
    rows = [row for group in groups for row in group]
    write_csv(out / "evidence.csv", columns_of(rows), rows)
    write_page(document, out / _PAGE)
    return document


def _row_groups(platforms: Sequence[Platform]) -> Iterator[list[Row]]:
    """The rows of evidence.csv, the worst first in each group. There is a group for each platform
    on which a victim did not finish, and then one for each channel of each platform."""
    for platform in platforms:
        if timeouts := platform.timeouts():
            yield _rows(platform, "unknown", DID_NOT_FINISH, timeouts)
    for platform in platforms:
        for each in platform.assessments:
            yield _channel_rows(platform, each)


def _channel_rows(platform: Platform, assessment: Assessment) -> list[Row]:
    return _rows(platform, assessment.channel.name, assessment.status, assessment.effects() or [{}])


def _rows(platform: Platform, channel: str, status: str, effects: list[Row]) -> list[Row]:
    shared = {"board": platform.title, "label": platform.label, "channel": channel}
    return [shared | {"status": status} | effect for effect in effects]


def _shown(columns: Iterable[str], rows: Sequence[Row]) -> list[str]:
    return [name for name in columns if name != BLAME or any(BLAME in row for row in rows)]


def _summary(evidence: Evidence, worst: Sequence[Row], page: Path) -> list[ReportSection]:
    timeouts = paragraphs(
        f"The victim {row['victim']} did not finish beside {row['beside']}: {row['in']}."
        for row in worst
        if row["status"] == DID_NOT_FINISH
    )
    closing = paragraphs(
        [
            "Each slowdown is against the victim alone, with no mitigation.",
            "This is what was observed. It is no bound, and claims no compliance.",
            f"Evidence: {page}",
        ]
    )
    return [
        ReportSection(None, [*timeouts, *evidence.verdicts.blocks()]),
        ReportSection(None, [table_of(worst, _shown(_SUMMARY_COLUMNS, worst)), *closing]),
    ]


def _page(evidence: Evidence) -> list[ReportSection]:
    platforms = evidence.platforms.values()
    verdict = [block for each in platforms if each.timed_out for block in _timeouts(each)]
    verdict += [*evidence.verdicts.blocks(), Paragraph(_SCOPE)]
    objectives = Table(("Objective of AMC 20-193", "What this offers towards it"), _OBJECTIVES)
    return [
        ReportSection("Verdict", verdict),
        *(ReportSection((p.title, Span(p.label, "label")), list(_blocks(p))) for p in platforms),
        *model_error_sections(evidence.runs),
        ReportSection("Terms and objectives", [Properties(_TERMS), objectives]),
        ReportSection("Sources", [table_of(evidence.sources)]),
    ]


def _timeouts(platform: Platform) -> list[Block]:
    lead = f"On the {platform.title} ({platform.label}), a victim did not finish within its timeout"
    rest = (
        "beside these stressors, though it did alone. That is worse than every slowdown below, "
        "and no counter shows its channel."
    )
    return [Alert([Paragraph((Span(lead, "strong"), rest))]), table_of(platform.timeouts())]


def _blocks(platform: Platform) -> Iterator[Block]:
    assessments = platform.assessments
    untested = {
        n: each.channel.name for n, each in enumerate(assessments) if each.status == UNTESTED
    }
    yield Paragraph(Span(f"From {', '.join(platform.sources)}.", "quiet"))
    yield Paragraph(BASELINE)
    rows = [_channel_rows(platform, each)[0] for each in assessments]
    columns = _shown(_CHANNEL_TITLES, rows)
    header = [_CHANNEL_TITLES[name] for name in columns]
    yield replace(table_of(rows, columns), header=header, highlighted=untested.keys())
    if untested:
        yield Alert([Paragraph(f"Nobody tested {', '.join(untested.values())} here.")])
    if mitigations := platform.mitigations():
        if any(row["slowdown"] == NO_BASELINE for row in mitigations):
            cure = "Where there is no baseline, add a folder that has that victim unmitigated."
            yield Alert([Paragraph(cure)])
        yield ReportSection("The worst under each mitigation", [table_of(mitigations)])
    yield from (_channel(each) for each in assessments if each.status != UNTESTED)
    yield Details("The board's configuration", [JsonListing(platform.board)])


def _channel(assessment: Assessment) -> ReportSection:
    effects = [
        Properties([(name, cell_in_words(value)) for name, value in effect.items()])
        for effect in assessment.effects()
    ]
    meaning = Paragraph(f"{assessment.channel.meaning}.")
    stressors = table_of(assessment.stressors())
    return ReportSection(assessment.channel.name, [meaning, stressors, *effects])
