"""The manual's tables of what the virtual board gives, from benchmarks/*/simulated.csv."""

import csv
from collections.abc import Iterator

from jostle.base.sources import ROOT
from jostle.engine.model_errors import known_errors
from jostle.engine.papers import built_in_papers
from jostle_analysis.report.run.claims import claim_cells
from jostle_analysis.results.manifest.papers import Paper
from jostle_analysis.studies.claims import CATEGORIES, Verdict, held_in_words

Row = tuple[str, ...]


def papers() -> dict[str, Paper]:
    return {name: each for name, each in built_in_papers().items() if not each.is_collection}


def verdicts_of(name: str, paper: Paper) -> Iterator[Verdict]:
    with (ROOT / "benchmarks" / name / "simulated.csv").open(newline="", encoding="utf-8") as file:
        rows = {row["claim"]: row for row in csv.DictReader(file)}
    for claim in paper.claims:
        row = rows.get(claim.claim, {})
        value, error = (
            float(row[key]) if row.get(key) else None for key in ("simulated", "error_pct")
        )
        yield Verdict(
            name, claim.claim, claim.role, claim.published, value, claim.unit, error,
            "not-run" if not row else "yes" if row["holds"] == "yes" else "no", "",
            bool(claim.weak), claim.test,
        )  # fmt: skip


def count_rows() -> Iterator[Row]:
    """The first is the header."""
    yield (
        "Paper",
        *(f"{each}s".capitalize() if "pre" in each else each.capitalize() for each in CATEGORIES),
    )
    for name, paper in papers().items():
        verdicts = list(verdicts_of(name, paper))
        counts = (held_in_words([v for v in verdicts if v.category == each]) for each in CATEGORIES)
        yield f"[{paper.title}](papers/{name}.md)", *counts


def claim_rows(name: str, paper: Paper) -> Iterator[Row]:
    yield "Claim", "Role", "Published", "Ours", "Unit", "Error", "Holds"
    for each in verdicts_of(name, paper):
        yield each.claim, *claim_cells(each), "**no**" if each.holds == "no" else each.holds


def error_rows() -> Iterator[Row]:
    yield "Channel", "Predictions scored", "Median error", "Worst error"
    for channel, error in sorted(known_errors().items(), key=lambda each: each[0].lower()):
        median, worst = (f"{error[key]:,.0f}%" for key in ("median_pct", "worst_pct"))
        yield channel, str(error["predictions"]), median, worst
