"""Matches names as users type them, and suggests the nearest one when none matches."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from jostle.base.toml import Table
from jostle_analysis.errors import InputError

_MOST_LISTED, _FEW = 24, 5  # names in a message: all of them, or else the nearest


def fold(name: str) -> str:
    """The form in which names are compared: in lower case, and with _ for -."""
    return name.strip().casefold().replace("-", "_")


def spelt_as(name: str, choices: Iterable[str]) -> str | None:
    """The choice that `name` matches after `fold`, or None. An exact match goes first."""
    matches = [choice for choice in choices if fold(choice) == fold(name)]
    return name if name in matches else next(iter(matches), None)


def value_of(table: Table, key: str, default: Any = None) -> Any:
    """The value of a key in an unchecked table, which may spell the key in any way."""
    name = spelt_as(key, table)
    return default if name is None else table[name]


def suggest(name: str, choices: Iterable[str]) -> str:
    spellings = {fold(choice): choice for choice in choices}
    if near := get_close_matches(fold(name)[:80], spellings, n=1):
        return f"did you mean {spellings[near[0]]}?"
    if len(spellings) > _MOST_LISTED:
        return f"the nearest of {len(spellings)} are {', '.join(_nearest(name, spellings))}"
    return f"use one of {', '.join(spellings.values())}" if spellings else "remove it"


def _nearest(name: str, spellings: dict[str, str]) -> list[str]:
    """The few nearest choices. Those that contain the name come first."""
    part = fold(name)[:80]
    ranked = get_close_matches(part, spellings, n=len(spellings), cutoff=0)
    return [spellings[each] for each in sorted(ranked, key=lambda each: part not in each)[:_FEW]]


def choose(name: object, choices: Iterable[str]) -> str:
    """The choice that `name` spells. Raises ValueError, as a validator must, if there is none."""
    choices = list(choices)
    if (chosen := spelt_as(str(name), choices)) is None:
        raise ValueError(f"{str(name)[:80]!r} is not a choice; {suggest(str(name), choices)}")
    return chosen


def find_file(name: str, known: dict[str, Path], what: str) -> Path:
    """A built-in file by its name, or the user's own by its path."""
    if (built_in := spelt_as(name, known)) is not None:
        return known[built_in]
    if name.lower().endswith(".toml") or Path(name).exists():
        return Path(name)
    raise InputError(f"there is no {what} {name!r}; {suggest(name, known)}")
