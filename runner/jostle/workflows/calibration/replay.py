"""Runs the targets on the virtual board, with candidate values in place of the board's own."""

import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from jostle.backends import Outcome, Task
from jostle.backends.virtual import VirtualBackend
from jostle.base.progress import Progress
from jostle.base.toml import Table
from jostle.engine.run import build_tasks
from jostle.model.point import Sweep
from jostle.platforms.zynqmp.board import ZynqMpBoard
from jostle.workflows.calibration.boards import changed_board
from jostle.workflows.calibration.targets import LATENCY, Target
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.readers.records import parse_log
from jostle_analysis.results.metrics import Metric
from jostle_analysis.results.metrics.point import point_metrics
from jostle_analysis.results.metrics.traffic import total_bandwidth

Metrics = dict[str, Metric]


class Replay:
    """Runs the targets and caches their metrics. A target keeps its seed for every candidate."""

    def __init__(
        self, targets: Sequence[Target], backend: VirtualBackend, progress: Progress
    ) -> None:
        self.targets = targets
        self._backend = backend
        self._progress = progress
        self._metrics: dict[str, Metrics] = {}

        self._tasks = build_tasks([Sweep(t.experiment, {}, {}, [t.point]) for t in targets])
        backend.prepare()

    def __call__(self, stage: str, *candidates: Table) -> list[list[Metrics]]:
        """The metrics of each target, for each candidate. A candidate is a table of board keys."""
        rows = [
            [self._task(n, changes) for n in range(len(self.targets))] for changes in candidates
        ]
        tasks = {_identity(task): task for row in rows for task in row}
        new = [task for identity, task in tasks.items() if identity not in self._metrics]
        with closing(self._backend.run(new)) as outcomes:
            for finished, outcome in enumerate(outcomes, start=1):
                self._metrics[_identity(outcome.task)] = _metrics(outcome)
                self._progress(stage, finished, len(new))
        return [[self._metrics[_identity(task)] for task in row] for row in rows]

    def _task(self, index: int, changes: Table) -> Task:
        target = self.targets[index]
        changes = {key: v for key, v in changes.items() if key not in target.board_settings}
        try:
            board = changed_board(ZynqMpBoard.of(target.point.board), changes)
        except InputError as error:
            raise JostleError(f"the fit left the valid boards ({error}); fit fewer keys") from None
        point = replace(target.point, board=board, settings=changes)
        return replace(self._tasks[index], point=point)


def _identity(task: Task) -> str:
    return json.dumps([task.experiment, task.point.number, task.point.board.model_dump()])


def _metrics(outcome: Outcome) -> Metrics:
    outcome.raise_if_disk_full()
    task, problem = outcome.task, outcome.failure
    if problem is None:
        dump = parse_log(outcome.log).points[task.point.number]
        metrics = point_metrics(dump)
        if LATENCY in metrics or total_bandwidth(metrics) is not None:
            return metrics
        problem = dump.void or "the victim reported no latency"
    tried = ", ".join(f"{key}={value}" for key, value in task.point.settings.items())
    raise JostleError(
        f"{task.experiment}, {task.point} fails on the virtual board{tried and f' with {tried}'}: "
        f"{problem}; " + ("fit other keys" if tried else "calibrate to a run without that point")
    )
