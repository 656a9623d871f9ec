"""Runs a gang file into a result folder: once, or as each case of its study."""

import os
import platform
import shutil
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from zlib import crc32

from jostle.base.progress import Progress
from jostle.engine.folder import check_folder, claim_folder, provenance_of
from jostle.engine.overwrite import Overwrite, paths_named
from jostle.model.workloads import read_workload
from jostle.platforms.linux.machine_info import machine_info
from jostle.workflows.gang.file import GangFile, LoadedGangFile, read_gang_file
from jostle.workflows.gang.plan import Expander, Plan, UnsupportedError, make_plan
from jostle.workflows.gang.supervise import supervise
from jostle.workflows.gang.tables import Study
from jostle_analysis.base.files import write_atomically
from jostle_analysis.base.scratch import scratch_folder
from jostle_analysis.errors import InputError
from jostle_analysis.readers.trajectories import read_trajectory
from jostle_analysis.readers.trajectories.error import require_evo
from jostle_analysis.results.gangs.cases import DNN, DOS, NOT_RUN, REFERENCE, Case, study_cases
from jostle_analysis.results.gangs.run import RECORD, load_run
from jostle_analysis.results.migrations import FORMAT
from jostle_analysis.results.terms import GANG
from jostle_analysis.studies.gangs.folder import numbered_runs


def run_gang(
    name: str,
    overrides: Sequence[str],
    full: bool,
    out: Path | None,
    progress: Progress,
    overwrite: bool = False,
) -> Path:
    """Runs `jostle gang`, and returns the result folder."""
    source = read_gang_file(name, overrides, full)
    folder = out or Path("results", source.path.stem)
    named = paths_named(source.file.model_dump(mode="json"), source.path.parent)
    run_gang_file(source, folder, progress, Overwrite([source.path, *named]) if overwrite else None)
    return folder


def run_gang_file(
    source: LoadedGangFile, folder: Path, progress: Progress, overwrite: Overwrite | None = None
) -> None:
    folder = folder.absolute()
    if source.file.study:
        with scratch_folder() as scenes:
            return _run_study(source, source.file.study, folder, scenes, progress, overwrite)
    out = _run_folder(folder, 1) if overwrite else _next_run(folder)
    plan = make_plan(source, source.file, {"out": out})
    with _claimed(source, folder, overwrite):
        if out.exists():  # another command came and went while this one built
            out = _next_run(folder)
            plan = make_plan(source, source.file, {"out": out})
        progress("Supervising", 0, 1)
        supervise(plan, out)
    return None


def _next_run(folder: Path) -> Path:
    last = max((int(run.name) for run in numbered_runs(folder)), default=0)
    return _run_folder(folder, last + 1)


def _run_folder(folder: Path, number: int) -> Path:
    return folder / "raw" / f"{number:04}"


def _claimed(
    source: LoadedGangFile, folder: Path, overwrite: Overwrite | None
) -> AbstractContextManager[None]:
    file, label = source.file, machine_info(None).label
    manifest = {
        "format": FORMAT,
        "label": f"{label} stand-in" if file.study and file.study.frames else label,
        "title": file.title or source.path.stem,
        GANG: file.model_dump(mode="json", exclude={"full"}),
        "board": source.board_keys,
    }
    kinds = (each.kind for each in file.best_effort.values() if each.kind)
    own = (read_workload(source.path.parent / kind) for kind in kinds if kind.endswith(".c"))
    if signatures := {each.path.name: f"{each.signature:08x}" for each in own}:
        manifest["images"] = signatures  # so that a folder never mixes two versions of one
    check_folder(folder, manifest, overwrite)
    provenance = provenance_of({"Linux": platform.release()}, source.overrides)
    return claim_folder(folder, manifest, provenance | {"load": os.getloadavg()[0]}, overwrite)


def _run_study(
    source: LoadedGangFile,
    study: Study,
    folder: Path,
    scenes: Path,
    progress: Progress,
    overwrite: Overwrite | None,
) -> None:
    """Runs each case. All are checked before the first run, since a study can take hours."""
    require_evo()
    cases = study_cases(list(study.sequences), source.file.gpu.level)
    left = [case for case in cases if overwrite or not _is_finished(case.folder(folder))]
    progress("Preparing the case study", 0, len(cases))
    references = {
        name: _reference(source, study, name, scenes)
        for name in dict.fromkeys(case.sequence for case in left)
    }
    plans = [_plan(source, study, case, folder, scenes) for case in left]
    for lack in {str(plan): None for plan in plans if isinstance(plan, UnsupportedError)}:
        print(f"Some cases will be left out, as {lack}", file=sys.stderr)
    with _claimed(source, folder, overwrite):
        for finished, (case, plan) in enumerate(zip(left, plans, strict=True)):
            progress(f"Running {len(cases)} cases", len(cases) - len(left) + finished, len(cases))
            out = case.folder(folder)
            if _is_finished(out):  # by another command, while this one prepared
                continue
            if out.exists():
                shutil.rmtree(out)  # or a file from the earlier attempt might pass for this one's
            write_atomically(out.parent / REFERENCE, references[case.sequence].read_bytes())
            if isinstance(plan, UnsupportedError):
                write_atomically(out / NOT_RUN, f"{plan}\n")
            elif (ended := supervise(plan, out).ended) == "stopped":
                raise KeyboardInterrupt
            elif ended == "failed":
                break


def _is_finished(out: Path) -> bool:
    try:
        return (out / RECORD).exists() and load_run(out).ended in ("finished", "duration")
    except InputError:  # its record is damaged
        return False


def _reference(source: LoadedGangFile, study: Study, sequence: str, scenes: Path) -> Path:
    if study.frames is None:
        path = Expander(source, {"sequence": study.sequences[sequence]}).path(study.reference)
        read_trajectory(path)
        return path
    from jostle.workflows.gang.scene import write_scene  # SciPy's filters are slow to import

    seed, path = crc32(study.sequences[sequence].encode()), scenes / f"{sequence}.txt"
    write_scene(seed, study.frames, scenes / sequence, path)
    return path


def _plan(
    source: LoadedGangFile, study: Study, case: Case, folder: Path, scenes: Path
) -> Plan | UnsupportedError:
    sequence = scenes / case.sequence if study.frames else study.sequences[case.sequence]
    variables = {"out": case.folder(folder), "sequence": sequence}
    try:
        return make_plan(source, _variant(source.file, study, case), variables)
    except UnsupportedError as lack:
        return lack


def _variant(file: GangFile, study: Study, case: Case) -> GangFile:
    at_once = {} if case.slam else {"delay": 0}
    tasks = {
        name: task.model_copy(update=at_once)
        for name, task in file.tasks.items()
        if (case.dnn if name == DNN else case.slam)
    }
    dos = file.best_effort[DOS]
    if case.attack:
        placement = dos.model_dump(include={"cores", "folder", "join"})
        dos = type(dos)(**placement, **case.attack).model_copy(update={"delay": dos.delay})
    return file.model_copy(
        update={
            "tasks": tasks,
            "best_effort": {DOS: dos.model_copy(update=at_once)} if case.dos else {},
            "duration": file.duration if case.slam else study.alone,
            "enforce": case.enforce and file.enforce,
            "gpu": file.gpu.model_copy(update={"level": case.gpu_level}),
        }
    )
