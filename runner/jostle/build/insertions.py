"""Reads and applies unified diffs that only add lines, and quote none. `git apply` cannot be
trusted with those: without context it may put the lines elsewhere, and still report success."""

import re
from collections import defaultdict

Insertions = dict[int, list[bytes]]
"""The lines to add, by the number of the line that they follow."""

_HUNK = re.compile(rb"@@ -(\d+),0 \+\d+(?:,(\d+))? @@\n")


def read_insertions(diff: bytes) -> dict[str, Insertions]:
    """The insertions of each file. Raises ValueError at anything but an addition."""
    files: dict[str, Insertions] = defaultdict(dict)
    name = ""
    lines = iter(diff.splitlines(keepends=True))
    for line in lines:
        if line.startswith(b"+++ b/"):
            name = line[6:].decode().strip()
        elif name and (hunk := _HUNK.fullmatch(line)):
            added = [next(lines, b"") for _ in range(int(hunk[2] or 1))]
            if not all(each.startswith(b"+") for each in added):
                raise ValueError(f"the hunk {line.strip().decode()} of {name} is cut short")
            files[name][int(hunk[1])] = [each[1:] for each in added]
        elif not line.startswith(b"--- a/"):
            raise ValueError(f"{line[:60]!r} is no addition")
    return dict(files)


def lines_of(text: bytes) -> list[bytes]:
    """Splits only at line feeds, as diff does."""
    return re.findall(rb"[^\n]*\n|[^\n]+", text)


def insert(original: bytes, insertions: Insertions) -> bytes:
    lines = lines_of(original)
    for after in sorted(insertions, reverse=True):
        lines[after:after] = insertions[after]
    return b"".join(lines)
