"""Runs each point on a virtual board of its own, several at a time."""

import json
import subprocess
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from pathlib import Path

from jostle.backends import CANNOT_WRITE, VIRTUAL, Outcome, Task, image_hashes, refuse_other_host
from jostle.backends.boot import BootResult, boots_of, run_boots
from jostle.backends.wait_file import wait_file
from jostle.build.firmware import Firmware
from jostle.build.simulator import build_simulator, simulator_hash
from jostle.build.tools import SIMULATOR_TOOLS, require
from jostle.model.point import Sweep
from jostle_analysis.base.statuses import ending_in_words
from jostle_analysis.readers.records import core_name, parse_log
from jostle_analysis.results.metrics.repeats import repeats_in
from jostle_analysis.results.paths import WAITS
from jostle_analysis.results.terms import SIMULATED


class VirtualBackend:
    name = VIRTUAL
    label = SIMULATED

    def __init__(self, platform: str, parallel: int, waveform: bool = False) -> None:
        self._parallel = parallel
        self._waveform = waveform
        self._platform = platform
        self._program = Path()
        self._boards: dict[int, subprocess.Popen[bytes]] = {}
        """The virtual board that each thread started last."""
        self._abandoned = threading.Event()

    def check(self, sweeps: Sequence[Sweep]) -> None:
        """Checks only the tools, since it runs whatever a board file allows."""
        require(SIMULATOR_TOOLS)

    def prepare(self) -> dict[str, str]:
        self._program = build_simulator(self._platform)
        return require(SIMULATOR_TOOLS) | {"unicorn": version("unicorn")}

    def connect(self, tasks: Sequence[Task]) -> AbstractContextManager[dict[str, str]]:
        return nullcontext(virtual_images(tasks))

    def run(self, tasks: Sequence[Task]) -> Generator[Outcome, None, None]:
        self._abandoned.clear()
        pool = ThreadPoolExecutor(self._parallel)
        try:
            # No list of the futures is kept, so that each outcome is freed once it is stored.
            for future in as_completed({pool.submit(self._run_one, task) for task in tasks}):
                yield future.result()
        finally:
            self._abandoned.set()
            for board in list(self._boards.values()):
                board.kill()
            pool.shutdown(cancel_futures=True)
            self._boards.clear()

    def _run_one(self, task: Task) -> Outcome:
        boots = boots_of(task, self._waveform)
        return outcome_of(task, run_boots(boots, self._program, task.firmware.elf, self._watch))

    def _watch(self, board: subprocess.Popen[bytes]) -> None:
        self._boards[threading.get_ident()] = board
        if self._abandoned.is_set():
            board.kill()


def virtual_images(tasks: Sequence[Task]) -> dict[str, str]:
    return image_hashes(tasks) | {"virtual board": simulator_hash()}


def outcome_of(task: Task, result: BootResult) -> Outcome:
    failure = _failure(task, result.status, result.log, result.errors)
    if failure is None and task.accounting:
        waits = wait_file(task.point, task.firmware, result.waits, task.accounting)
        return Outcome(task, result.log, result.attachments | {WAITS: waits})
    if failure is None:
        return Outcome(task, result.log, result.attachments)
    # The guest is not to blame if the board was killed, or met a full disk.
    is_crash = result.status in (0, 1) and not failure.startswith(CANNOT_WRITE)
    return Outcome(task, result.log, result.attachments, failure, is_crash=is_crash)


def _failure(task: Task, status: int, log: bytes, errors: bytes) -> str | None:
    firmware = task.firmware.running(task.point.jobs)
    if status != 0:
        return describe_stop(firmware, status, errors)
    parsed = parse_log(log)
    for point in parsed.points.values():
        if point.firmware:
            refuse_other_host(point.firmware, firmware)
    if parsed.panics:
        return firmware.describe(parsed.panics[0])
    repeats = repeats_in(parsed, task.point.number, task.point.seeds)
    if not repeats or not repeats[-1].intact:
        return "the firmware stopped before it had reported the point"
    return None


def describe_stop(firmware: Firmware, status: int, errors: bytes) -> str:
    """The virtual board's report, with the guest's source lines in place of its addresses."""
    last_line = errors.decode(errors="replace").strip().rpartition("\n")[2]
    try:
        report = json.loads(last_line)
    except ValueError:
        return f"the virtual board {ending_in_words(status)}" + (last_line and f": {last_line}")
    # If the guest hangs, the cores that sleep only wait for those that run.
    running = [each for each in report["cores"] if each["activity"] == "is running"]
    is_hang = report["cause"].startswith("the guest hangs")
    cores = [
        f"{core_name(each['core'], each['level'])} {each['activity']} "
        f"at {firmware.source_line(each['level'], each['pc'], core=each['core'])}"
        for each in (running if is_hang and running else report["cores"])
    ]
    return f"{report['cause']} ({'; '.join(cores)})" if cores else str(report["cause"])
