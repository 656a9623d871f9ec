"""A result folder while a run fills it: claimed by one run, and safe to resume after any crash."""

import json
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from jostle.backends import Outcome, Task
from jostle.backends.groups import groups_of
from jostle.engine.overwrite import ELSEWHERE, Overwrite, lock_folder
from jostle.engine.result_files import LOCK, is_result_folder
from jostle_analysis.base.files import PARTIAL, replacing, write_atomically
from jostle_analysis.base.keys import by_name
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.readers.output import output_file
from jostle_analysis.readers.records import read_log
from jostle_analysis.results.manifest import manifest_text, read_manifest
from jostle_analysis.results.metrics.repeats import repeats_in, void_of
from jostle_analysis.results.paths import (
    CAPTURE,
    FAILURE_NOTE,
    LOG,
    MANIFEST,
    OUTPUT,
    board_of,
    raw_path,
)

_FAILED_LOG = "failed.log"


def check_folder(
    folder: Path, manifest: dict[str, Any], overwrite: Overwrite | None = None
) -> None:
    """Refuses a folder that holds anything but this run, or a result that `overwrite` can replace.
    Only the keys in `manifest` count."""
    if not is_result_folder(folder):
        if folder.exists() and (
            not folder.is_dir()
            or any(path.name not in (LOCK, MANIFEST + PARTIAL) for path in folder.iterdir())
        ):
            kept = ", and --overwrite replaces only a result" if overwrite else ""
            raise InputError(f"{folder} holds something that is not a result{kept}; {ELSEWHERE}")
    elif overwrite:
        overwrite.check(folder)
    else:
        stored = read_manifest(folder).as_table()
        wanted = json.loads(json.dumps(manifest))
        if difference := _first_difference({key: stored.get(key) for key in wanted}, wanted, ""):
            raise InputError(
                f"{folder} holds another run ({difference}); "
                f"replace it with --overwrite, or {ELSEWHERE}"
            )


def _first_difference(stored: Any, wanted: Any, key: str) -> str | None:
    if stored == wanted:
        return None
    stored, wanted = by_name(stored), by_name(wanted)
    if isinstance(stored, dict) and isinstance(wanted, dict):
        if key == "images":
            name = next(name for name in wanted | stored if stored.get(name) != wanted.get(name))
            return f"it was made with another {name}"
        if key and stored.keys() & wanted.keys() and stored.keys() != wanted.keys():
            if lacking := [name for name in wanted if name not in stored]:
                return f"its {key} has no {', '.join(lacking)}"
            return f"its {key} also has {', '.join(name for name in stored if name not in wanted)}"
        if (stored.keys() != wanted.keys() or stored == wanted) and key:  # or in another order
            return f"it has the {key.rpartition('.')[2]} {', '.join(stored) or 'none'}"
        name = next(name for name in wanted if stored.get(name) != wanted[name])
        return _first_difference(stored.get(name), wanted[name], f"{key}.{name}".lstrip("."))
    if stored is None and "." not in key and isinstance(wanted, dict):
        return "another command made it"
    return f"its {key} is {json.dumps(stored):.80}, not {json.dumps(wanted):.80}"


def provenance_of(tools: dict[str, str], overrides: Sequence[str]) -> dict[str, Any]:
    """The manifest's record of when and how a run was made. `tools` are versions, by name."""
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "tools": {"jostle": version("jostle"), "python": platform.python_version()} | tools,
        "overrides": list(overrides),
    }


@contextmanager
def claim_folder(
    folder: Path,
    manifest: dict[str, Any],
    provenance: dict[str, Any],
    overwrite: Overwrite | None = None,
) -> Iterator[None]:
    """Locks the folder for a run. `manifest` must match to resume, and `provenance` is kept from
    the run that began the folder. With `overwrite`, an earlier result is deleted instead."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = lock_folder(folder)
    try:
        check_folder(folder, manifest, overwrite)
        if overwrite or not (folder / MANIFEST).exists():
            # The new manifest is on the disk before anything is deleted, and takes effect after.
            with replacing(folder / MANIFEST) as file:
                file.write(manifest_text(manifest | provenance).encode())
                file.flush()
                if overwrite and (folder / MANIFEST).exists():
                    overwrite.clear(folder)
        yield
    finally:
        lock.release()


def still_to_run(
    folder: Path, tasks: Sequence[Task], extras: Sequence[str], retry_voids: bool
) -> list[Task]:
    """The unfinished tasks. Those that failed before come last, the latest last of all, so that
    none blocks another. A point is unfinished too if another board ran the first of its group."""

    def failed_at(task: Task) -> int:
        note = raw_path(folder, task.experiment, task.point.number, FAILURE_NOTE)
        return note.stat().st_mtime_ns if note.exists() else 0

    left = []
    for group in groups_of(tasks):
        boards = {
            task.point.number: board_of(folder, task.experiment, task.point.number)
            for task in group
            if _is_finished(folder, task, extras, retry_voids)
        }
        board = next(iter(boards.values()), None)
        usable = {number for number, name in boards.items() if name == board}
        finished = [(task.point, board) for task in group if task.point.number in usable]
        left += [replace(t, finished=finished) for t in group if t.point.number not in usable]
    return sorted(left, key=failed_at)


def check_boards(folder: Path, tasks: Sequence[Task]) -> None:
    """Fails if, after a run, points that are compared come from different boards. A point that was
    lost when it ran again keeps its earlier board's log."""
    for group in groups_of(tasks):
        boards = [(board_of(folder, task.experiment, task.point.number), task) for task in group]
        if len({name for name, _ in boards}) > 1:
            names = {str(name) for name, task in boards if _is_finished(folder, task, (), True)}
            if len(names) > 1:
                raise JostleError(
                    f"{group[0].experiment} has points from {' and from '.join(sorted(names))} "
                    "that cannot be compared; repeat the command, with one that can run them all"
                )


def _is_finished(folder: Path, task: Task, extras: Sequence[str], retry_voids: bool) -> bool:
    """Whether the task's log holds the whole point, with files of these suffixes beside it."""
    point_id = folder, task.experiment, task.point.number
    log = raw_path(*point_id, LOG)
    repeats = log.exists() and repeats_in(read_log(log), task.point.number, task.point.seeds)
    if not repeats or not repeats[-1].intact or (retry_voids and void_of(repeats)):
        return False
    patterns = [raw_path(*point_id, suffix).name for suffix in extras if _can_have(task, suffix)]
    return all(any(log.parent.glob(pattern)) for pattern in patterns)


def _can_have(task: Task, suffix: str) -> bool:
    """Whether the task can give this file. The ILA triggers only on a victim's fabric master."""
    kind = task.point.board.master_kinds.get(task.point.jobs[0].instance.master or "")
    return suffix != CAPTURE or kind == "fabric"


def store(folder: Path, outcome: Outcome) -> list[Path]:
    """Writes an outcome's files, and returns the paths of the log and of any output. The log goes
    last, since it marks the point as finished."""
    point_id = folder, outcome.task.experiment, outcome.task.point.number
    reason = outcome.lost or outcome.failure
    outputs = []
    # A finished point runs again for a waveform or a capture. If that fails, it stays finished.
    if not (reason and _is_finished(folder, outcome.task, (), retry_voids=True)):
        _set_log_aside(folder, outcome)
        for suffix, content in outcome.attachments.items():
            write_atomically(raw_path(*point_id, suffix), content)
        outputs = _store_output(raw_path(*point_id, OUTPUT), outcome)
    if reason:
        write_atomically(raw_path(*point_id, FAILURE_NOTE), reason + "\n")
        write_atomically(raw_path(*point_id, _FAILED_LOG), outcome.log)
        return [raw_path(*point_id, _FAILED_LOG), *outputs]
    write_atomically(raw_path(*point_id, LOG), outcome.log)
    for suffix in _FAILED_LOG, FAILURE_NOTE:
        raw_path(*point_id, suffix).unlink(missing_ok=True)
    return [raw_path(*point_id, LOG), *outputs]


def _store_output(path: Path, outcome: Outcome) -> list[Path]:
    """Writes what the jobs logged or printed. Returns the path, if there was any."""
    if content := output_file(outcome.log, outcome.task.point.number):
        write_atomically(path, content)
        return [path]
    path.unlink(missing_ok=True)
    return []


def _set_log_aside(folder: Path, outcome: Outcome) -> None:
    """Renames the earlier log of a point that ran again, unless the new one is the same."""
    point_id = folder, outcome.task.experiment, outcome.task.point.number
    log = raw_path(*point_id, LOG)
    if log.exists() and log.read_bytes() != outcome.log:
        names = (raw_path(*point_id, f"old-{number}.{LOG}") for number in count(1))
        log.rename(next(name for name in names if not name.exists()))
