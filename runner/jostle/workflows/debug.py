"""Runs an experiment on the virtual board under gdb. It stores no result, since the user can change
memory and registers."""

import shlex
from collections.abc import Sequence
from dataclasses import fields
from functools import cache

from jostle.backends import Task
from jostle.backends.gdb import HOST, GdbSession, gdb_script, listening
from jostle.backends.target import Target
from jostle.base.progress import reporting_builds
from jostle.build.simulator import build_simulator
from jostle.build.tools import GDB, SIMULATOR_TOOLS, require
from jostle.engine.request import request_experiment
from jostle.engine.run import build_tasks, platforms_of
from jostle.model.memory_map import GUEST_PCI, PCI_SIZE
from jostle.platforms.zynqmp.board import ZynqMpBoard
from jostle.platforms.zynqmp.definition import ZynqMp
from jostle.workflows.run import RunOptions
from jostle_analysis.base.scratch import scratch_folder
from jostle_analysis.base.text import printable
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.readers.output import output_file
from jostle_analysis.readers.records import parse_log

_LAST_PORT = 65535
_DISTRIBUTOR_SIZE = 0x1000


def debug_experiment(name: str, options: RunOptions, port: int) -> None:
    """Waits for gdb on `port`, or on any free port for 0. Then it runs one point at a time, until
    one fails or is void."""
    _check_options(options, port)
    sweeps = request_experiment(name, options.choices_for(name)).sweeps
    if platforms_of(sweeps) != [ZynqMp.name]:
        raise InputError(f"--gdb needs a virtual ZynqMP, and {name} runs on none; leave it out")
    require((*ZynqMp.tools, *SIMULATOR_TOOLS))
    say_once = cache(_say)
    with (
        listening(port) as listener,
        scratch_folder() as folder,
        reporting_builds(lambda stage, *_: say_once(stage)),
    ):
        tasks = build_tasks(sweeps)
        if len({task.firmware.elf for task in tasks}) > 1:
            raise InputError(
                f"--gdb loads one firmware, and {name} sweeps a board key that changes it; "
                "give that key one value with --set"
            )
        program, port = build_simulator(ZynqMp.name), listener.getsockname()[1]
        (script := folder / "gdbinit").write_text(gdb_script(tasks, port), errors="surrogateescape")
        _say(f"Waiting for gdb on {HOST}:{port}. No result is stored. In another terminal, run:")
        _say(f"  {shlex.join([GDB.name, '-x', str(script)])}")
        with listener.accept()[0] as connection:
            listener.close()
            session = GdbSession(connection, program, folder / "breakpoints", _emulated(tasks[0]))
            failure = _run_points(session, tasks)
            session.end(failure is None)
    if failure:
        raise JostleError(failure)


def _say(line: str) -> None:
    """Prints at once and unwrapped, since the user must copy a command while the run waits."""
    print(printable(line), flush=True)


def _check_options(options: RunOptions, port: int) -> None:
    if not 0 <= port <= _LAST_PORT:
        raise InputError(f"--gdb {port} is no port; give 1 to {_LAST_PORT}, or 0 for any free one")
    for field in fields(Target):
        is_given = getattr(options.target, field.name) != field.default
        if is_given and field.name not in ("jobs", "patience"):
            raise InputError(
                "--gdb runs one virtual board on this machine, and stores nothing; "
                f"leave out --{field.name}"
            )
    if options.open_hypervisor():
        raise InputError("--gdb is for native mode; leave out --hypervisor")


def _emulated(task: Task) -> list[range]:
    distributor = ZynqMpBoard.of(task.point.board).gic.distributor
    return [
        range(distributor, distributor + _DISTRIBUTOR_SIZE),
        range(GUEST_PCI, GUEST_PCI + PCI_SIZE),
    ]


def _run_points(session: GdbSession, tasks: Sequence[Task]) -> str | None:
    """Returns why a point failed or is void, if one did."""
    for task in tasks:
        if (outcome := session.run(task)) is None:
            _say(f"gdb ended the run in {task.point}")
            return None
        for line in output_file(outcome.log, task.point.number).splitlines():
            _say(line.decode(errors="replace"))
        voids = (each.void for each in parse_log(outcome.log).runs if each.void)
        if problem := outcome.failure or next(voids, None):
            return f"{task.experiment}, {task.point}: {problem}"
        _say(f"Finished {task.point}")
    return None
