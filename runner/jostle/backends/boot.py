"""Boots a virtual board for a point. A boot holds all that it needs, so any machine can run it."""

import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jostle.backends import Task
from jostle.backends.accounting import WaitsByVictim, WatchList
from jostle.model.plan import THEN_POWER_OFF, TIMEOUTS_IN_A_POINT, pack_repeats
from jostle.model.repeats import Repeat
from jostle_analysis.base.scratch import scratch_folder
from jostle_analysis.readers.records import parse_log
from jostle_analysis.results.paths import CAPTURE

# The watchdog ends a guest that falls silent. This limit ends one that never stops talking.
_BOOT_AND_REPORT = 5 * 10**12

OnStart = Callable[[subprocess.Popen[bytes]], None]


@dataclass(frozen=True)
class BootResult:
    """How the virtual board ended, and what it wrote."""

    status: int
    log: bytes
    errors: bytes
    attachments: dict[str, bytes]
    waits: Sequence[WaitsByVictim] = ()
    """Those of each boot, if they were counted."""


@dataclass(frozen=True)
class Boot:
    description: dict[str, object]
    plan: bytes
    plan_address: int
    waveform: bool
    sockets: tuple[int, ...] = ()
    """The file descriptors that the board inherits."""
    watched: WatchList | None = None

    @classmethod
    def of(cls, task: Task, repeat: Repeat, waveform: bool) -> "Boot":
        point = task.point
        description = {
            "board": point.board.for_simulator(),
            "seed": repeat.seed,
            "time_limit": TIMEOUTS_IN_A_POINT * point.experiment.timeout + _BOOT_AND_REPORT,
        }
        plan = pack_repeats([(point, repeat)], task.firmware.signature, [THEN_POWER_OFF])
        watched = task.accounting and WatchList.of(point, task.firmware, task.accounting)
        return cls(description, plan, point.board.plan_address, waveform, watched=watched)

    def run(self, program: Path, elf: Path, on_start: OnStart) -> BootResult:
        with scratch_folder() as folder:
            outputs = folder / "outputs"
            outputs.mkdir()
            (folder / "plan").write_bytes(self.plan)
            files: dict[str, object] = {
                "elf": str(elf),
                "load": {str(folder / "plan"): self.plan_address},
                "capture": str(outputs / CAPTURE),
            } | ({"waveform_prefix": f"{outputs}/"} if self.waveform else {})
            if self.watched:
                files["accounting"] = self.watched.for_simulator(folder / "waits")
            (folder / "run.json").write_text(json.dumps(self.description | files))
            with subprocess.Popen(
                [program, folder / "run.json"],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=self.sockets,
                env={"SC_COPYRIGHT_MESSAGE": "DISABLE"},
            ) as board:
                on_start(board)
                log, errors = board.communicate()
            attachments = {path.name: path.read_bytes() for path in sorted(outputs.iterdir())}
            watched = self.watched if board.returncode == 0 else None
            waits = [watched.waits_in(folder / "waits", log)] if watched else []
        return BootResult(board.returncode, log, errors, attachments, waits)


def boots_of(task: Task, waveform: bool) -> list[Boot]:
    """A boot for each repeat. Only the first keeps a waveform."""
    first, *others = task.point.repeats
    return [Boot.of(task, first, waveform), *(Boot.of(task, each, False) for each in others)]


def run_boots(
    boots: Sequence[Boot], program: Path, elf: Path, on_start: OnStart = lambda _: None
) -> BootResult:
    """Runs them until one gives no result. The logs are joined; the captures are the first's."""
    results = []
    for boot in boots:
        results.append(last := boot.run(program, elf, on_start))
        runs = parse_log(last.log).runs
        if last.status != 0 or not runs or runs[-1].void:
            break
    log = b"".join(each.log for each in results)
    waits = [boot for each in results for boot in each.waits]
    return BootResult(last.status, log, last.errors, results[0].attachments, waits)
