"""Tells the files that Jostle wrote in a result folder from any others."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jostle.engine.kept_files import is_kept_file, kept_checksums
from jostle_analysis.base.files import PARTIAL
from jostle_analysis.errors import InputError
from jostle_analysis.plotting.files import CREATOR
from jostle_analysis.report.html import PAGE
from jostle_analysis.results.gangs.run import RECORD, load_run
from jostle_analysis.results.paths import CHECKSUMS, MANIFEST, RERUN
from jostle_analysis.results.search.journal import JOURNAL
from jostle_analysis.results.terms import EXPLAIN, GANG, HUNT, TUNE

LOCK = ".lock"

_RUN, _SEARCH = "run", "search"
_BOARD_FILE = "board.toml"
_EVERY_KIND = r"manifest\.json|summary\.csv|findings\.json|report\.html"
_PATHS = {
    _RUN: r"claims\.csv|gangs/[^/]+\.not-run\.txt|raw/[^/]+/computed\.json"
    r"|raw/[^/]+/\d{4,}\.((old-\d+\.|failed\.)?log|(failed|board)\.txt|ila\.csv|([^/]+\.)?(vcd|out))"
    r"|raw/[^/]+/\d{4,}\.waits\.json",
    _SEARCH: r"(fresh|blame|suffered|settings)\.csv|traces/[^/]+\.trace\.json"
    r"|(winner|tuned|board)\.toml|raw/(pass-\d+/)?journal\.json"
    r"|hypervisor/settings\.h|hypervisor/.*jostle[^/]*(\.c|/config\.c|/(inc/)?(board|layout)\.h)",
    GANG: r"(stressors|table-\d)\.csv|raw/[^/]+/reference\.txt"
    r"|raw/(\d{4,}|[^/]+/[^/]+)/(run\.json|trace\.csv|plan\.bin|not-run\.txt)",
}
"""The paths that each kind of folder has, beside its figures and its nested result folders."""
_NESTED = re.compile(r"gangs/[^/]+|raw/((batch|trial|pass)-\d+(/.+)?|as-given|settings|without/.+)")
_OWN_FOLDERS = "raw", "figures", "gangs", "hypervisor", "traces", RERUN
_MANIFEST_START = re.compile(rb'\{\s*"format": \d+,\s*"label": "[a-z -]+",\s*"(on|title|ran_on)"')
_RECORD = re.compile(rb"^@J \d+ .* \*[0-9a-f]{8}\s*$", re.MULTILINE)


@dataclass
class ResultFiles:
    """The files of one result folder. No symbolic link is followed, and none is Jostle's."""

    own: list[Path] = field(default_factory=list)
    in_the_way: list[Path] = field(default_factory=list)
    """Other files that a new result might replace, or that might pass for a part of it. The
    remaining ones are in neither list."""


def stored_table(folder: Path) -> dict[str, Any]:
    """The keys of the folder's manifest, unchecked. There are none if it is no JSON object."""
    try:
        table = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return table if isinstance(table, dict) else {}


def is_result_folder(folder: Path) -> bool:
    """Whether the folder has a manifest that Jostle wrote, in any format and however damaged."""
    if not (manifest := folder / MANIFEST).is_file():
        return False
    table = stored_table(folder)
    tools = table.get("tools")
    if isinstance(tools, dict) and "jostle" in tools and ("label" in table or "format" in table):
        return True
    if _MANIFEST_START.match(manifest.read_bytes()):
        return True
    return not table and any(map(_is_raw_file, _files_below(folder / "raw")))


def _is_raw_file(path: Path) -> bool:
    is_log = path.suffix == ".log" and path.is_file()
    return path.name in (RECORD, "computed.json") or bool(
        is_log and _RECORD.search(path.read_bytes())
    )


def result_files(folder: Path) -> ResultFiles:
    found = ResultFiles()
    top = _Folder(folder)
    for path in sorted(folder.iterdir()):
        if path.name in _OWN_FOLDERS or any(_has_name(kind, path.name) for kind in _PATHS):
            top.sort(path, found)
    return found


def _has_name(kind: str, name: str) -> bool:
    return bool(re.fullmatch(f"{_EVERY_KIND}|{_PATHS[kind]}", name.removesuffix(PARTIAL)))


def _files_below(folder: Path) -> Iterator[Path]:
    return (path for path in folder.rglob("*") if not path.is_dir())


class _Folder:
    def __init__(self, top: Path) -> None:
        self._top, self._table = top, stored_table(top)
        self._kind = self._find_kind()
        self._kept = kept_checksums(top)

    def _find_kind(self) -> str:
        """The kind of folder. The raw files show it if the manifest does not."""
        raw = self._top / "raw"
        if "experiments" in self._table:
            return _RUN
        if (
            self._table.keys() & {HUNT, TUNE, EXPLAIN}
            or (raw / JOURNAL).exists()
            or any(raw.glob("pass-1"))
        ):
            return _SEARCH
        is_gang = GANG in self._table or any(path.name == RECORD for path in _files_below(raw))
        return GANG if is_gang else _RUN

    def sort(self, path: Path, found: ResultFiles) -> None:
        """Adds the file, or all that is below the folder, to one of the lists."""
        name = path.relative_to(self._top).as_posix()
        if path.is_symlink():
            found.in_the_way.append(path)
        elif path.is_dir():
            is_nested = _NESTED.fullmatch(name) and (
                is_result_folder(path) if (path / MANIFEST).exists() else (path / LOCK).exists()
            )
            folder = _Folder(path) if is_nested else self
            for each in sorted(path.iterdir()):
                folder.sort(each, found)
        else:
            is_own = path.is_file() and self._is_own(path, name.removesuffix(PARTIAL))
            (found.own if is_own else found.in_the_way).append(path)

    def _is_own(self, path: Path, name: str) -> bool:
        if name == CHECKSUMS:
            return bool(self._kept) or path.suffix == PARTIAL
        if name.startswith(f"{RERUN}/"):
            is_partial = path.suffix == PARTIAL and name in self._kept
            return is_partial or is_kept_file(path, self._kept.get(name))
        if re.fullmatch(r"figures/[^/]+\.(png|pdf)", name):
            return path.suffix == PARTIAL or self._is_figure(path.with_suffix(".png"))
        if self._kind == GANG and name.startswith("raw/") and self._is_output(path):
            return True
        if not (name == LOCK or _has_name(self._kind, name)):
            return False
        if name == _BOARD_FILE:
            experiments = (self._top / each for each in ("winner.toml", "tuned.toml"))
            return any(name.encode() in each.read_bytes() for each in experiments if each.is_file())
        if name.startswith("raw/") and isinstance(names := self._table.get("experiments"), dict):
            return name.split("/")[1] in names
        return True

    def _is_figure(self, image: Path) -> bool:
        """Whether it names its creator or, as those of earlier releases are, is in the page."""
        if not image.is_file() or not (content := image.read_bytes()):
            return False
        page = self._top / PAGE
        return b"Software\0" + CREATOR.encode() in content or (
            page.is_file() and base64.b64encode(content) in page.read_bytes()
        )

    def _is_output(self, path: Path) -> bool:
        """Whether a gang's program wrote the file: it is a log, or the run's record lists it."""
        gang = self._table.get(GANG)
        tables = (
            [gang.get(key) for key in ("tasks", "best_effort")] if isinstance(gang, dict) else []
        )
        programs = [name for table in tables if isinstance(table, dict) for name in table]
        if (log := re.fullmatch(r"(.+?)(\.\d+)?\.log", path.name)) and log[1] in programs:
            return True
        for folder in (each for each in path.parents if self._top in each.parents):
            with suppress(InputError, OSError):
                run = load_run(folder)
                names = [*run.files, *(program.log for program in run.programs)]
                return path.relative_to(folder).as_posix() in names
        return False
