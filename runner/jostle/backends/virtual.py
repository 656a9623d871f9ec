"""Runs each point on a virtual board of its own, several at a time."""

import json
import subprocess
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from jostle.backends import Outcome, Task, image_hashes, refuse_other_host
from jostle.build.firmware import Firmware
from jostle.build.simulator import ZYNQMP, build_simulator, simulator_hash
from jostle.build.tools import SIMULATOR_TOOLS, require
from jostle.plan import TIMEOUTS_IN_A_POINT, PlanFlag, pack_plan
from jostle.sweep import Sweep
from jostle_analysis.records import core_name, parse_log
from jostle_analysis.result import CAPTURE

# The watchdog ends a guest that falls silent. This limit ends one that never stops talking.
_BOOT_AND_REPORT = 5 * 10**12


class VirtualBackend:
    name = "virtual"
    label = "simulated"

    def __init__(self, parallel: int, waveform: bool = False, program: str = ZYNQMP) -> None:
        self._parallel = parallel
        self._waveform = waveform
        self._program_name = program
        self._program = Path()
        self._boards: set[subprocess.Popen[bytes]] = set()
        self._abandoned = threading.Event()

    def check(self, sweeps: Sequence[Sweep]) -> None:
        """It runs whatever a board file allows."""

    def prepare(self) -> dict[str, str]:
        self._program = build_simulator(self._program_name)
        return require(SIMULATOR_TOOLS) | {"unicorn": version("unicorn")}

    def connect(self, tasks: Sequence[Task]) -> AbstractContextManager[dict[str, str]]:
        return nullcontext(image_hashes(tasks) | {"virtual board": simulator_hash()})

    def run(self, tasks: Sequence[Task]) -> Generator[Outcome, None, None]:
        self._abandoned.clear()
        pool = ThreadPoolExecutor(self._parallel)
        try:
            # No list of the futures is kept, so that each outcome is freed once it is stored.
            for future in as_completed({pool.submit(self._run_one, task) for task in tasks}):
                yield future.result()
        finally:
            self._abandoned.set()
            for board in self._boards.copy():
                board.kill()
            pool.shutdown(cancel_futures=True)

    def _run_one(self, task: Task) -> Outcome:
        with TemporaryDirectory(prefix="jostle-") as name:
            folder = Path(name)
            outputs = folder / "outputs"
            outputs.mkdir()
            plan = pack_plan([task.point], task.firmware.signature, PlanFlag.THEN_POWER_OFF)
            (folder / "plan").write_bytes(plan)
            (folder / "run.json").write_text(json.dumps(self._describe(task, folder, outputs)))
            status, log, errors = self._boot(folder / "run.json")
            attachments = {path.name: path.read_bytes() for path in sorted(outputs.iterdir())}
        return Outcome(task, log, attachments, _failure(task.firmware, status, log, errors))

    def _describe(self, task: Task, folder: Path, outputs: Path) -> dict[str, object]:
        point = task.point
        run = {
            "board": point.board.for_simulator(),
            "seed": point.seed,
            "elf": str(task.firmware.elf),
            "load": {str(folder / "plan"): point.board.plan_address},
            "time_limit": TIMEOUTS_IN_A_POINT * point.experiment.timeout + _BOOT_AND_REPORT,
            "capture": str(outputs / CAPTURE),
        }
        return run | ({"waveform_prefix": f"{outputs}/"} if self._waveform else {})

    def _boot(self, description: Path) -> tuple[int, bytes, bytes]:
        with subprocess.Popen(
            [self._program, description],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={"SC_COPYRIGHT_MESSAGE": "DISABLE"},
        ) as board:
            self._boards.add(board)
            if self._abandoned.is_set():
                board.kill()
            log, errors = board.communicate()
            self._boards.discard(board)
        return board.returncode, log, errors


def _failure(firmware: Firmware, status: int, log: bytes, errors: bytes) -> str | None:
    if status != 0:
        return describe_stop(firmware, status, errors)
    parsed = parse_log(log)
    for point in parsed.points.values():
        if point.firmware:
            refuse_other_host(point.firmware, firmware)
    if parsed.panics:
        return firmware.describe(parsed.panics[0])
    if not any(point.intact for point in parsed.points.values()):
        return "the firmware stopped before it had reported the point"
    return None


def describe_stop(firmware: Firmware, status: int, errors: bytes) -> str:
    """The virtual board's report, with the guest's source lines in place of its addresses."""
    last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
    try:
        report = json.loads(last_line)
    except ValueError:
        return f"the virtual board ended with status {status}: {last_line or 'it was killed'}"
    witnesses = [
        f"{core_name(each['core'], each['level'])} {each['role']} "
        f"at {firmware.source_line(each['level'], each['pc'])}"
        for each in report["witnesses"]
    ]
    return f"{report['cause']} ({'; '.join(witnesses)})" if witnesses else str(report["cause"])
