"""Numbers and values as text, for figures, reports and messages."""

import re
from collections.abc import Sequence
from typing import Any


def value_in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return re.sub(r"^([\d.]+)([A-Za-z]{1,3})$", r"\1 \2", str(value))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    """The value to three significant digits, or with all its digits before the point."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def time_unit(nanoseconds: float) -> tuple[float, str]:
    """The unit that suits a time: its size in nanoseconds, and its name."""
    units = (1e9, "s"), (1e6, "ms"), (1e3, "us")
    return next((each for each in units if abs(nanoseconds) >= each[0]), (1, "ns"))


def time_in_words(nanoseconds: float) -> str:
    """The time to four significant digits, in the unit that suits it."""
    size, unit = time_unit(nanoseconds)
    return f"{nanoseconds / size:.4g} {unit}"


def in_a_list(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def cell_in_words(value: Any) -> str:
    if value is None:
        return "missing"
    return number(value) if isinstance(value, float) else str(value)
