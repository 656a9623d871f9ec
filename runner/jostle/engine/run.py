"""Runs a request: builds the firmware, runs the points and stores their raw files."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jostle.backends import VIRTUAL, Backend, Task
from jostle.backends.combined import CombinedBackend
from jostle.backends.target import Target
from jostle.base.progress import Progress
from jostle.build.tools import require
from jostle.engine.folder import (
    check_boards,
    check_folder,
    claim_folder,
    provenance_of,
    still_to_run,
    store,
)
from jostle.engine.kept_files import keep
from jostle.engine.model_errors import model_errors
from jostle.engine.overwrite import Overwrite
from jostle.engine.request import Request
from jostle.model.features import defaults_on
from jostle.model.point import Sweep
from jostle.model.program import programs_among
from jostle.model.workloads import built_in_workloads
from jostle.platforms.registry import platform_named
from jostle_analysis.base.wording import counted
from jostle_analysis.errors import JostleError
from jostle_analysis.results.migrations import FORMAT
from jostle_analysis.results.terms import COMPUTED, NATIVE, SIMULATED


class PointFailedError(JostleError):
    """A point ended the run. The folder has the points before it, and the reason."""


def run(
    request: Request,
    backend: Backend,
    folder: Path,
    progress: Progress,
    extras: Sequence[str] = (),
    outlast_crashes: bool = False,
    overwrite: Overwrite | None = None,
) -> None:
    """Runs the points that `folder` still lacks. `extras` are the suffixes of further raw files
    that the back end was asked for: a point that lacks one runs again. A point that crashes the
    board ends the run or, with `outlast_crashes`, is void."""
    own_images = {}
    if hypervisor := request.hypervisor:
        backend = hypervisor.backend(backend)
        own_images[hypervisor.name] = hashlib.sha256(hypervisor.image.read_bytes()).hexdigest()
    backend.check(request.sweeps)
    manifest = _describe(request, backend.label, backend.name)
    check_folder(folder, {k: v for k, v in manifest.items() if k != "label"}, overwrite)
    total = sum(len(sweep.points) for sweep in request.sweeps)

    platforms = map(platform_named, platforms_of(request.sweeps))
    tools = require(tuple(tool for each in platforms for tool in each.tools))
    tasks = [_with_accounting(task, request) for task in build_tasks(request.sweeps)]
    if backend.name != VIRTUAL:
        progress(f"Preparing the {backend.name} back end", 0, 0)
    tools |= backend.prepare()

    provenance = _provenance(request, tools) | _own_files(tasks)
    with (
        backend.connect(tasks) as images,
        claim_folder(
            folder,
            manifest | {"label": backend.label, "images": images | own_images},
            provenance | _about_the_model(request, backend.label),
            overwrite,
        ),
    ):
        _keep_for_rerun(request, folder, tasks)
        for computation in request.computations:
            computation.run(folder, progress)
        # A virtual board would only repeat itself; a real one may have been put right since.
        left = still_to_run(folder, tasks, extras, retry_voids=backend.name != VIRTUAL)
        progress(f"Running {counted(total, 'point')}", total - len(left), total)
        with closing(backend.run(left)) as outcomes:
            lacking = {(task.experiment, task.point.number) for task in left}
            for outcome in outcomes:
                files = " and ".join(map(str, store(folder, outcome)))
                task = outcome.task
                if outcome.failure and not (outlast_crashes and outcome.is_crash):
                    raise PointFailedError(
                        f"{task.experiment}, {task.point}: {outcome.failure}; see {files}"
                    )
                lacking.discard((task.experiment, task.point.number))
                progress(f"Running {counted(total, 'point')}", total - len(lacking), total)
        check_boards(folder, tasks)


def _with_accounting(task: Task, request: Request) -> Task:
    can_count = "accounting" in task.point.board.capabilities
    return replace(task, accounting=request.accounting) if can_count else task


def _about_the_model(request: Request, label: str) -> dict[str, Any]:
    return {"model_errors": model_errors(request.sweeps)} if label == SIMULATED else {}


def _own_files(tasks: Sequence[Task]) -> dict[str, object]:
    """The manifest's record of the user's own workloads and programs."""
    used = [job.instance.workload for task in tasks for job in task.point.jobs]
    own = {w.name: f"{w.signature:08x}" for w in used if w.name not in built_in_workloads()}
    return {"workloads": own, "programs": {w.name: w.program.hashes for w in programs_among(used)}}


def _provenance(request: Request, tools: dict[str, str]) -> dict[str, Any]:
    command = {"command_line": request.rerun.command_line} if request.rerun else {}
    return provenance_of(tools, request.overrides) | command


def _keep_for_rerun(request: Request, folder: Path, tasks: Sequence[Task]) -> None:
    if request.rerun:
        images = [task.firmware.elf for task in tasks]
        images += [request.hypervisor.image] if request.hypervisor else []
        keep(folder, request.rerun.files(images))


def compute(
    request: Request, folder: Path, progress: Progress, overwrite: Overwrite | None = None
) -> None:
    """Runs a request that needs no board."""
    manifest = _describe(request, COMPUTED, "no board")
    check_folder(folder, manifest, overwrite)
    provenance = _provenance(request, {"numpy": version("numpy")})
    with claim_folder(folder, manifest, provenance | {"images": {}}, overwrite):
        _keep_for_rerun(request, folder, ())
        for computation in request.computations:
            computation.run(folder, progress)


def _describe(request: Request, label: str, on: str) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "label": label,
        "on": on,
        "hypervisor": request.hypervisor.name if request.hypervisor else NATIVE,
        "seed": request.seed,
        "experiments": {
            sweep.name: {
                "experiment": sweep.experiment,
                "board": sweep.board,
                "defaults": defaults_on(sweep.points[0].board),
                "points": [point.describe() for point in sweep.points],
            }
            for sweep in request.sweeps
        }
        | {each.name: each.describe() for each in request.computations},
        "papers": request.papers,
    }


def build_tasks(sweeps: Sequence[Sweep]) -> list[Task]:
    tasks = []
    for name in platforms_of(sweeps):
        own = [
            (each.name, point) for each in sweeps if each.platform == name for point in each.points
        ]
        builds = platform_named(name).build([point for _, point in own])
        tasks += [Task(*pair, build) for pair, build in zip(own, builds, strict=True)]
    return tasks


def backend_for(target: Target, sweeps: Sequence[Sweep]) -> Backend:
    backends = {name: platform_named(name).backend(target) for name in platforms_of(sweeps)}
    return CombinedBackend(backends) if len(backends) > 1 else backends.popitem()[1]


def platforms_of(sweeps: Sequence[Sweep]) -> list[str]:
    return list(dict.fromkeys(sweep.platform for sweep in sweeps))
