"""The parts of a reproduction's page that compare it with the published values."""

from collections.abc import Sequence

from jostle_analysis.report.document import (
    Block,
    Details,
    Paragraph,
    Span,
    Table,
    Text,
)
from jostle_analysis.studies.claims import Verdict

HEADING = "Against the published values"

_ABOUT_ROLES = (
    "A parameter of the virtual board was fitted to each calibration value, so agreement there "
    "proves nothing. None was fitted to a prediction. A weak prediction follows from an input or a "
    "fitted value, or could agree for the wrong reason; its note says which."
)
_HEADER = "Claim", "Role", "Published", "Obtained", "Unit", "Error", "Holds"
_RIGHT_ALIGNED = [_HEADER.index(name) for name in ("Published", "Obtained", "Error", "Holds")]
_SIGNS = {"at-least": "≥ ", "at-most": "≤ "}


def paper_anchor(number: int) -> str:
    return f"paper-{number}"


def claim_details(verdicts: Sequence[Verdict], label: str) -> list[Block]:
    """One paper's claims in folded tables, with the misses apart."""
    titles = {
        "no": "Claims that do not hold, with the likely causes",
        "yes": "Claims that hold",
        "not-run": "Claims that were not run",
    }
    about = Paragraph(Span(_ABOUT_ROLES, "quiet"))
    return [
        Details(f"{title} ({len(rows)})", [Table(_HEADER, rows, _RIGHT_ALIGNED), about])
        for outcome, title in titles.items()
        if (rows := [_row(each, label) for each in verdicts if each.holds == outcome])
    ]


def _row(verdict: Verdict, label: str) -> list[Text]:
    note = verdict.note.removeprefix(f"{label.capitalize()}.")  # the page has this label
    holds = Span(verdict.holds, "strong") if verdict.holds == "no" else verdict.holds
    return [(verdict.claim, Span(note, "quiet")), *claim_cells(verdict), holds]


def claim_cells(verdict: Verdict) -> list[str]:
    """Its role, the published value, ours, the unit and the error."""
    return [
        verdict.category,
        _SIGNS.get(verdict.test, "") + _five_digits(verdict.published),
        "" if verdict.obtained is None else _five_digits(verdict.obtained),
        verdict.unit,
        "" if verdict.error_pct is None else f"{verdict.error_pct:+.1f}%",
    ]


def _five_digits(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.5g}"
