"""What a study gives: an answer in words, named findings, and figures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Exhibit:
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Conclusions:
    answer: list[str]
    findings: dict[str, Any] = field(default_factory=dict)
    exhibits: list[Exhibit] = field(default_factory=list)
    failure: str | None = None
    """What it found that must fail the command."""


def captioned(caption: str, figures: Iterable[Figure]) -> list[Exhibit]:
    return [Exhibit(caption, figure) for figure in figures]
