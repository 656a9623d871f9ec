"""The files that a workload includes, beyond the headers that the firmware's signature covers."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from jostle.base.sources import ROOT

_INCLUDE_PATH = ROOT / "guests", ROOT / "bsp"
_NAMED = re.compile(
    rb'#\s*include\s*(?:"([^"\n]+)"|<(/[^>\n]+)>)'
    rb'|__has_include\s*\(\s*"([^"\n]+)"'
    rb'|\.incbin\s*\\"([^"\\\n]+)'
)
_NAMED_IN_A_PROGRAM = re.compile(
    rb'(?:#\s*include(?:_next)?|__has_include\s*\(|\.incbin|\.include)\s*\\?["<]([^">\\\n]+)'
)
_BY_MACRO = re.compile(rb'#\s*include\b\s*[^\s"<]')
_FILE_NAME = re.compile(rb'"([^"\n]+)"|([\w./-]+\.\w+)')


def included_by(path: Path, source: bytes) -> list[bytes]:
    """The contents of the included files, in an order that does not depend on where they are. No
    condition is worked out, so that every guest's compiler and every machine finds the same
    files."""
    return list(included_files(path, source).values())


def included_files(path: Path, source: bytes) -> dict[Path, bytes]:
    """The same contents, by their paths."""

    def files_named(name: str, folder: Path) -> list[Path]:
        search_path = [folder] if name.endswith(".h") else [folder, *_INCLUDE_PATH]
        return _readable(name, search_path)[:1]

    return _follow({path: source}, _NAMED, files_named)


def included_by_all(
    sources: Mapping[Path, bytes], search_path: Sequence[Path]
) -> dict[Path, bytes]:
    """The files that a program includes, with their contents. A name counts in every folder that
    has it, whichever one the compiler takes it from."""
    files_named = cache(lambda name, folder: _readable(name, [folder, *search_path]))
    return _follow(sources, _NAMED_IN_A_PROGRAM, files_named)


def _follow(
    sources: Mapping[Path, bytes],
    directive: re.Pattern[bytes],
    files_named: Callable[[str, Path], list[Path]],
) -> dict[Path, bytes]:
    found = dict(sources)
    for pattern in directive, _FILE_NAME:
        waiting = list(found)
        while waiting:
            includer = waiting.pop(0)
            for match in pattern.finditer(found[includer]):
                for file in files_named(os.fsdecode(match[match.lastindex or 0]), includer.parent):
                    if file not in found:
                        found[file] = file.read_bytes()
                        waiting.append(file)
        # A macro may name any file, so then whatever looks like a file's name counts.
        if not any(map(_BY_MACRO.search, found.values())):
            break
    return {path: content for path, content in found.items() if path not in sources}


def _readable(name: str, folders: Sequence[Path]) -> list[Path]:
    files = [] if "\0" in name else [folder / name for folder in folders]
    return [f.parent.resolve() / f.name for f in files if os.access(f, os.R_OK) and f.is_file()]
