"""Replaces an earlier result for `--overwrite`. It deletes nothing that Jostle did not write."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from os.path import realpath
from pathlib import Path

from filelock import FileLock, Timeout

from jostle.engine.result_files import LOCK, ResultFiles, result_files, stored_table
from jostle_analysis.base.files import exclusive_lock, partial_of
from jostle_analysis.errors import InputError
from jostle_analysis.report.html import PAGE
from jostle_analysis.results.gangs.run import RECORD
from jostle_analysis.results.migrations import FORMAT
from jostle_analysis.results.paths import CHECKSUMS, MANIFEST

ELSEWHERE = "choose another --out (with make, OUT=)"


@dataclass(frozen=True)
class Overwrite:
    """Permission to replace the result that a folder holds."""

    inputs: Sequence[Path] = ()
    """The files that the new run reads, which must not be deleted."""

    def check(self, folder: Path) -> ResultFiles:
        """Refuses a result folder that cannot be replaced without a loss. Returns its files."""
        top = Path(realpath(folder))
        if Path.cwd().is_relative_to(top):
            raise InputError(
                f"--overwrite does not replace {folder}, since the command runs in it; "
                f"run it from outside, or {ELSEWHERE}"
            )
        if (folder / ".git").exists():
            raise InputError(f"--overwrite does not replace {folder}, a checkout; {ELSEWHERE}")
        if type(version := stored_table(folder).get("format")) is int and version > FORMAT:
            raise InputError(f"{folder} is from a later Jostle; upgrade, or {ELSEWHERE}")
        files = result_files(folder)
        if files.in_the_way:
            raise InputError(
                f"--overwrite deletes only what Jostle wrote, and {files.in_the_way[0]} is not "
                f"that; move it out of {folder}, or {ELSEWHERE}"
            )
        own = {top / path.relative_to(folder) for path in files.own}
        if used := next((path for path in self.inputs if Path(realpath(path)) in own), None):
            raise InputError(
                f"--overwrite would delete {used}, which this run reads; "
                f"copy it out of {folder}, or {ELSEWHERE}"
            )
        return files

    def clear(self, folder: Path) -> None:
        """Deletes the result, all but its manifest, which the caller replaces. The caller holds the
        folder's lock. If this is cut short, the folder is still one that can be replaced."""
        with ExitStack() as stack:
            stack.enter_context(exclusive_lock(folder / MANIFEST))  # as a report does
            files = self.check(folder).own
            nested = [path.parent for path in files if path.name == LOCK]
            for other in (*nested, *_enclosing_results(folder)):
                stack.callback(lock_folder(other).release)
            for path in sorted(files, key=_order_of_deletion):
                if path not in (folder / MANIFEST, partial_of(folder / MANIFEST)):
                    path.unlink(missing_ok=True)
        for path in sorted({each for file in files for each in file.parents}, reverse=True):
            if folder in path.parents:
                with suppress(OSError):  # it holds an empty folder, or a new file
                    path.rmdir()


def lock_folder(folder: Path) -> FileLock:
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another run is writing to {folder}; wait, or {ELSEWHERE}") from None
    return lock


def paths_named(value: object, folder: Path) -> Iterator[Path]:
    """Each text in a table as a path from `folder`, since any key may name an input."""
    if isinstance(value, dict):
        for key, each in value.items():
            if key == "overheads" and isinstance(each, str):  # it names a result folder
                yield folder / each / MANIFEST
            yield from paths_named(each, folder)
    elif isinstance(value, list):
        for each in value:
            yield from paths_named(each, folder)
    elif isinstance(value, str) and "\0" not in value:
        yield from (folder / word for word in {value, *value.split()})


def _enclosing_results(folder: Path) -> Iterator[Path]:
    """The result folders of which this one is a part, such as a search's."""
    for path in Path(realpath(folder)).parents:
        if path.name in ("raw", "gangs") and (path.parent / LOCK).exists():
            yield path.parent


def _order_of_deletion(path: Path) -> tuple[int, bool]:
    """A file goes before those that show it to be Jostle's."""
    last = PAGE, "winner.toml", "tuned.toml", RECORD, Path(CHECKSUMS).name, MANIFEST, LOCK
    return last.index(path.name) if path.name in last else -1, path.suffix != ".pdf"
