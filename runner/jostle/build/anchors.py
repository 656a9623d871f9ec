"""Finds where an insertion goes by the names around it, so that a patch suits more than one commit.

An anchor holds only names and patterns, since Jostle quotes no line of upstream's.
"""

import re
from typing import Self

from pydantic import model_validator

from jostle.base.schema import Model
from jostle.build.insertions import Insertions, lines_of


class Anchor(Model):
    """One line of a file. Each key is a regular expression."""

    within: str | None = None
    """The line that opens the part to search. Without it, the whole file is searched."""
    until: str = r"^\}"
    """The line that closes that part."""
    after: str | None = None
    before: str | None = None

    @model_validator(mode="after")
    def _has_one_side(self) -> Self:
        if (self.after is None) == (self.before is None):
            raise ValueError("an anchor needs either after or before")
        return self

    def find(self, lines: list[bytes]) -> int:
        """The number of the line that the insertion follows. Raises LookupError unless exactly one
        line fits, since a wrong place might still compile."""
        part = range(len(lines))
        if self.within is not None:
            start = _only(self.within, lines, part)
            ends = _matches(self.until, lines, range(start + 1, len(lines)))
            part = range(start, ends[0] + 1 if ends else len(lines))
        if self.after is not None:
            return _only(self.after, lines, part) + 1
        assert self.before is not None
        return _only(self.before, lines, part)


def anchored(original: bytes, insertions: Insertions, anchors: list[Anchor]) -> Insertions:
    """Moves each of a file's insertions to its anchor. Both are in the order of the diff."""
    lines, moved = lines_of(original), Insertions()
    for added, anchor in zip(insertions.values(), anchors, strict=True):
        moved.setdefault(anchor.find(lines), []).extend(added)
    return moved


def _matches(pattern: str, lines: list[bytes], part: range) -> list[int]:
    return [index for index in part if re.search(pattern.encode(), lines[index])]


def _only(pattern: str, lines: list[bytes], part: range) -> int:
    if len(found := _matches(pattern, lines, part)) != 1:
        raise LookupError(f"has {len(found) or 'no'} lines that match {pattern}, and needs one")
    return found[0]
