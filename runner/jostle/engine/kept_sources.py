"""Copies of the user's files that a run reads, laid out so that they find each other."""

import os
import re
import shlex
from collections.abc import Iterator, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from jostle.base.sources import ROOT
from jostle.base.spelling import fold, value_of
from jostle.base.toml import read_toml
from jostle.engine.overwrite import paths_named
from jostle.model.flow_file import is_flow_file
from jostle.model.includes import included_files
from jostle.model.point import Sweep
from jostle.model.program import ProgramWorkload
from jostle.model.program_files import folders_in
from jostle.model.workloads import Workload
from jostle_analysis.errors import InputError

_BUILT_IN = "benchmarks", "boards", "bsp", "guests"
_FROM_THE_FILE = "kind", "directory", "board", "extends", "flows", "overheads"
_FROM_THE_DIRECTORY = "sources", "include", "libraries"


@dataclass(frozen=True)
class KeptSources:
    root: Path
    """The nearest folder that holds them all."""
    files: dict[str, bytes]
    """Each one's content, by its path from the root."""
    folders: Sequence[str]
    """The folders that a program names, which may hold none of the files."""

    @classmethod
    def of(
        cls, given: Sequence[Path], inputs: Sequence[Path], sweeps: Sequence[Sweep]
    ) -> "KeptSources":
        """`given` are the command's files, and `inputs` all paths that their keys may name."""
        jobs = (job for sweep in sweeps for point in sweep.points for job in point.jobs)
        workloads = {job.instance.workload.name: job.instance.workload for job in jobs}.values()
        found = [*_named(inputs), *(path for each in workloads for path in _files_of(each))]
        folders = {_plain(path) for each in workloads for path in _folders_of(each)}
        folders = {each for each in folders if each.is_dir()}
        own = {_plain(path): path for path in found if not _is_built_in(path)}
        own |= {_plain(path): path for path in given if path.is_file()}
        own |= _behind_links(own, folders)
        if not own:
            return cls(Path(), {}, [])
        root = Path(os.path.commonpath([*(path.parent for path in own), *folders]))
        files = {
            str(name.relative_to(root)): _content(name, own[name], root) for name in sorted(own)
        }
        return cls(root, files, sorted(str(each.relative_to(root)) for each in folders - {root}))

    def shell_word(self, word: str | Path) -> str:
        """The word for a shell that stands in the copy of the root."""
        if isinstance(word, Path):
            name = os.path.relpath(_plain(word), self.root)
            return shlex.quote(name if re.fullmatch(r"\w.*\.toml", name) else f"./{name}")
        names = sorted([*self.files, *self.folders], key=len, reverse=True)
        pattern = "|".join(re.escape(str(self.root / name)) for name in names)
        parts = re.split(f"({pattern})", word) if pattern else [word]
        return "".join(
            f'"$PWD"/{shlex.quote(os.path.relpath(part, self.root))}'
            if at % 2
            else shlex.quote(part)
            for at, part in enumerate(parts)
            if part or not word
        )


def _plain(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (resolve would follow links)


def _is_built_in(path: Path) -> bool:
    built_in = [*(ROOT / name for name in _BUILT_IN), Path(__file__).parents[1] / "templates"]
    return any(path.resolve().is_relative_to(each.resolve()) for each in built_in)


def _named(inputs: Sequence[Path]) -> Iterator[Path]:
    """The experiments, boards, flow files, workloads and measured overheads among the paths."""
    for path in inputs:
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file fails on a long name)
            continue
        if path.name == "manifest.json":
            yield from filter(Path.is_file, [path, path.with_name("findings.json")])
        elif path.suffix.lower() in (".toml", ".c") or path.name == "findings.json":
            yield path
        if is_flow_file(table := _table_in(path)):
            named = paths_named(table, path.parent)
            yield from _named([each for each in named if each.suffix == ".json"])


def _table_in(path: Path) -> dict[str, Any]:
    try:
        return read_toml(path) if path.suffix.lower() == ".toml" else {}
    except InputError:  # a program's data, which only looks like one of Jostle's files
        return {}


def _files_of(workload: Workload) -> list[Path]:
    if isinstance(workload, ProgramWorkload):
        return [workload.program.code.directory / name for name in workload.program.hashes]
    if _is_built_in(workload.path):
        return []
    return [workload.path, *included_files(workload.path, workload.source.encode())]


def _folders_of(workload: Workload) -> list[Path]:
    if not isinstance(workload, ProgramWorkload):
        return []
    code = workload.program.code
    return [code.directory / name for name in (".", *folders_in(code.cflags))]


def _behind_links(own: dict[Path, Path], folders: set[Path]) -> dict[Path, Path]:
    """A header is known by its real path, and the copy needs it behind a linked folder too."""
    linked = {each for each in {*(path.parent for path in own), *folders} if each != each.resolve()}
    return {
        folder / name.relative_to(folder.resolve()): path
        for folder in linked
        for name, path in own.items()
        if name.is_relative_to(folder.resolve())
    }


def _content(name: Path, path: Path, root: Path) -> bytes:
    """The file as it is, but that an absolute path in one of Jostle's keys becomes relative."""
    content = path.read_bytes()
    if not (_table_in(path) and re.search(rb"""["']/""", content)):
        return content
    document = tomlkit.parse(content.decode("utf-8-sig"))
    return tomlkit.dumps(document).encode() if _relocate(document, name.parent, root) else content


def _relocate(table: MutableMapping[str, Any], folder: Path, root: Path) -> bool:
    """Returns whether it changed anything."""

    def moved(value: Any, start: Path) -> Any:
        if isinstance(value, list):
            return [moved(each, start) for each in value]
        is_kept = isinstance(value, str) and Path(value).is_relative_to(root)
        return os.path.relpath(value, start) if is_kept and not _is_built_in(Path(value)) else value

    directory, is_changed = folder / str(value_of(dict(table), "directory", ".")), False
    for key, value in list(table.items()):
        name = fold(key.rpartition(".")[2])
        if isinstance(value, MutableMapping):
            is_changed |= _relocate(value, folder, root)
        elif name in (*_FROM_THE_FILE, *_FROM_THE_DIRECTORY):
            new = moved(value, folder if name in _FROM_THE_FILE else directory)
            if new != value:
                table[key], is_changed = new, True
    return is_changed
