"""Finds and reads the files that a program's keys name."""

import glob
import os
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from jostle.model.board_values import MIB
from jostle.model.program_keys import FILE_OPTIONS, FOLDER_OPTIONS
from jostle_analysis.errors import InputError
from jostle_analysis.results.paths import CHECKSUMS, RERUN

CXX_SUFFIXES = ".cc", ".cpp", ".cxx", ".c++", ".C"
SOURCE_SUFFIXES = ".c", ".S", ".s", *CXX_SUFFIXES
_HEADER_SUFFIXES = ".h", ".hh", ".hpp", ".hxx", ".inc"
MAX_FILES = 2000
MAX_BYTES = 256 * MIB
"""Both limits hold for each key."""


def matching(patterns: Sequence[str], directory: Path, where: str) -> list[str]:
    """The paths of the files that the patterns match, from `directory`. No file comes twice."""
    found: dict[str, None] = {}
    for pattern in patterns:
        if os.path.exists(directory / pattern):  # noqa: PTH110 (Path.exists fails on a long name)
            names = [pattern]
        else:
            matches = glob.iglob(pattern, root_dir=directory, recursive=True)  # noqa: PTH207
            own = (name for name in matches if not _is_a_kept_copy(name, pattern, directory))
            names = sorted(islice(own, MAX_FILES + 1))
        files = [os.path.normpath(name) for name in names if (directory / name).is_file()]
        found |= dict.fromkeys(files)
        if max(len(found), len(names)) > MAX_FILES:
            raise InputError(f"{where}: over the limit of {MAX_FILES} files; narrow {pattern}")
        if not files:
            raise InputError(f"{where}: {_why_nothing_matches(pattern, directory, bool(names))}")
    if sum((directory / name).stat().st_size for name in found) > MAX_BYTES:
        raise InputError(f"{where}: the files are over the limit of {MAX_BYTES // MIB}MiB")
    return list(found)


def _is_a_kept_copy(name: str, pattern: str, directory: Path) -> bool:
    """A `**` would reach the sources that a result folder beside the experiment has kept."""
    folders = [] if RERUN in Path(pattern).parts else Path(name).parents
    return any(
        each.name == RERUN and (directory / each.parent / CHECKSUMS).is_file() for each in folders
    )


def _why_nothing_matches(pattern: str, directory: Path, is_folder: bool) -> str:
    if is_folder:
        return f"{pattern} is not a file; for those in a folder, write {pattern.rstrip('/')}/*"
    if "\\" in pattern:
        cure = "write / between folders"
    elif " " in pattern or "," in pattern:
        cure = 'for several, write a list, as in ["a.c", "b.c"]'
    else:
        cure = "check the path"
    return f"no file matches {pattern[:200]} in {directory}; {cure}"


def sources_matching(patterns: Sequence[str], directory: Path, where: str) -> list[str]:
    """The same for sources. Headers are passed over, as are other files that a wildcard matches."""
    sources: dict[Path, str] = {}
    for name in matching(patterns, directory, where):
        if name.endswith(SOURCE_SUFFIXES):
            sources.setdefault((directory / name).resolve(), name)
        elif name in map(os.path.normpath, patterns) and not name.endswith(_HEADER_SUFFIXES):
            raise InputError(
                f"{where}: {name} does not end in {', '.join(SOURCE_SUFFIXES)}; "
                "name an archive in libraries, and data in files"
            )
    if not sources:
        raise InputError(f"{where}: they match no C, C++ or assembly file; add one")
    return list(sources.values())


def read_file(path: Path, where: str) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{where}: cannot read {path}: {error.strerror}; check it") from None


def folders_in(cflags: Sequence[str]) -> list[str]:
    """The folders that these options add to the search for headers."""
    return list(_values_of(FOLDER_OPTIONS, cflags))


def headers_in(cflags: Sequence[str]) -> list[str]:
    """The headers that these options include in every source."""
    return list(_values_of(FILE_OPTIONS, cflags))


def _values_of(options: Sequence[str], cflags: Sequence[str]) -> Iterator[str]:
    for word, following in pairwise([*cflags, ""]):
        for option in filter(word.startswith, options):
            yield word.removeprefix(option) or following
