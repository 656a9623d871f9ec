"""What a study gives: an answer in words, named findings, figures and tables."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from jostle_analysis.plotting.files import Drawing, LazyFigure

Row = dict[str, Any]
"""Values by the names of their columns. None stands for a value that is missing."""


@dataclass(frozen=True)
class DataTable:
    """Rows that are written as a CSV file and shown in the report."""

    name: str
    """The stem of the file. Without one, the table is only shown."""
    title: str
    rows: list[Row]
    is_brief: bool = True
    """Whether it is short enough to print on the terminal too."""


@dataclass
class Conclusions:
    answer: list[str] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)
    figures: list[LazyFigure] = field(default_factory=list)
    failure: str | None = None
    """A finding that must fail the command."""
    tables: list[DataTable] = field(default_factory=list)
    """Only searches and gangs have these. An experiment's numbers are all in summary.csv."""
    closing: list[str] = field(default_factory=list)
    """Sentences that follow the brief tables. Only an explanation has them."""


def captioned(caption: str, drawings: Iterable[Drawing], name: str = "") -> list[LazyFigure]:
    return [LazyFigure(drawing, caption, name) for drawing in drawings]


def columns_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))
