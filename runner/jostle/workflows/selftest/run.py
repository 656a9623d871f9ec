"""Runs every check and probe of a self-test, in order."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from jostle.backends.serial.board import CYCLE_THE_POWER
from jostle.backends.target import Target
from jostle.base.progress import Progress
from jostle.base.toml import Table
from jostle.platforms.zynqmp.definition import ZynqMp
from jostle.platforms.zynqmp.qemu import QemuBackend
from jostle.workflows.selftest.checklist import BEYOND_FIRMWARE, START_UP, Item, Kind, checklist
from jostle.workflows.selftest.findings import Finding, Verdict, failed, unknown
from jostle.workflows.selftest.workload_runner import PointError, WorkloadRunner
from jostle_analysis.errors import InputError, JostleError

# With these a probe gives up on a healthy board. Any other end of its point is a fault.
_INCONCLUSIVE = "found most of", "counted no miss", "cannot try the block"


@dataclass(frozen=True)
class Row:
    kind: Kind
    name: str
    finding: Finding


@dataclass(frozen=True)
class SelfTest:
    """A finished self-test."""

    board: str
    on: str
    label: str
    rows: list[Row]

    @property
    def failure(self) -> str | None:
        failures = [row for row in self.rows if row.finding.verdict == Verdict.FAIL]
        if not failures:
            return None
        others = f" (and {len(failures) - 1} more failed)" if len(failures) > 1 else ""
        return f"{failures[0].name} failed: {failures[0].finding.detail}{others}"

    def as_json(self) -> Table:
        results = [
            {
                "kind": row.kind,
                "name": row.name,
                "outcome": row.finding.verdict,
                "detail": row.finding.detail,
                "changes": row.finding.changes,
            }
            for row in self.rows
        ]
        return {"board": self.board, "on": self.on, "label": self.label, "results": results}


def selftest_board(
    board: str,
    overrides: Sequence[str],
    target: Target,
    with_resets: bool,
    with_fabric: bool,
    progress: Progress,
) -> SelfTest:
    runner = WorkloadRunner(ZynqMp().backend(target), board, overrides)
    rows = run_selftest(runner, with_resets, progress, with_fabric)
    return SelfTest(runner.board.name, runner.backend.name, runner.backend.label, rows)


def run_selftest(
    runner: WorkloadRunner, with_resets: bool, progress: Progress, with_fabric: bool = True
) -> list[Row]:
    items = list(checklist(runner.board))
    runner.prepare()
    rows: list[Row] = []
    with closing(runner):
        checklist_run = _ChecklistRun(runner, with_resets, with_fabric)
        for item in items:
            progress("Testing", len(rows), len(items))
            rows.append(Row(item.kind, item.name, checklist_run.run_item(item)))
    return rows + [
        Row(Kind.PROBE, name, Finding(Verdict.NOT_PROBED, reason))
        for name, reason in BEYOND_FIRMWARE.items()
    ]


class _ChecklistRun:
    """Runs the items. It skips what a failure has made pointless, so one fault fails one row."""

    def __init__(self, runner: WorkloadRunner, with_resets: bool, with_fabric: bool) -> None:
        self._with_fabric = with_fabric
        self._runner = runner
        self._with_resets = with_resets
        self._failed_prerequisite: dict[str | None, str] = {}
        self._lost_board: str | None = None

    def run_item(self, item: Item) -> Finding:
        if item.qemu_lacks and isinstance(self._runner.backend, QemuBackend):
            return Finding(Verdict.SKIPPED, f"QEMU has no {item.qemu_lacks}")
        if item.qemu_lacks == "fabric" and not self._with_fabric:
            return Finding(Verdict.SKIPPED, "--no-fabric was given")
        if item.resets and not self._with_resets:
            return Finding(Verdict.SKIPPED, "it hangs the board on purpose; add --with-resets")
        if cause := self._lost_board or self._failed_prerequisite.get(item.after):
            self._failed_prerequisite[item.name] = cause
            return Finding(Verdict.SKIPPED, f"'{cause}' failed")
        finding = self._run_test(item)
        if finding.verdict == Verdict.FAIL:
            self._failed_prerequisite[item.name] = item.name
            if item.name == START_UP:
                self._lost_board = item.name
        return finding

    def _run_test(self, item: Item) -> Finding:
        try:
            return item.test(self._runner)
        except PointError as error:
            if str(error).endswith(CYCLE_THE_POWER):
                self._lost_board = item.name
                return failed(str(error))
            is_fault = error.outcome is not None and not str(error).startswith(_INCONCLUSIVE)
            return (failed if is_fault or item.kind == Kind.CHECK else unknown)(str(error))
        except InputError:
            raise
        except JostleError as error:
            self._lost_board = item.name
            return failed(str(error))
