"""What a gang file's runs mean, in the forms that the terminal, the page and the tables take."""

from dataclasses import dataclass, field
from typing import Any

from jostle_analysis.studies.conclusions import Exhibit

Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    name: str
    """Of its file."""
    title: str
    rows: list[Row]
    """None stands for a value that is missing."""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))


@dataclass
class Account:
    answer: list[str] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)
    exhibits: dict[str, Exhibit] = field(default_factory=dict)
    """By the names of their files."""
    tables: list[Table] = field(default_factory=list)
    failure: str | None = None
