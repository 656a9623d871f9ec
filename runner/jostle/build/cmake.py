"""Runs CMake and Ninja in a cached folder, which several commands may want at once."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from jostle.base.progress import report_build
from jostle.base.sources import ROOT, cache_folder
from jostle.build.inputs import NINJA_FILE, Inputs
from jostle.build.paths import is_plain, plain, with_real_paths
from jostle.build.pinning import check_sources
from jostle_analysis.base.files import write_atomically
from jostle_analysis.errors import JostleError

_CONFIGURED = "configured"
_ATTEMPTS = 3
_STEP = re.compile(r"\[(\d+)/(\d+)\] (?!Re-checking)")  # Ninja checks its globs in every run
NO_ROOM = re.compile("No space left on device|Disk quota exceeded|File (too large|size limit)")
_LEAST_ROOM = 2**22  # CMake does not say when a write has failed


def digest(*parts: str | bytes) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


@contextmanager
def build_folder(kind: str, *identity: str) -> Iterator[Path]:
    """The folder of the build with this identity, locked, with its register files in place."""
    # CMake ties a folder to the paths that it was given.
    link = [] if is_plain(cache_folder()) else [str(plain(cache_folder()))]
    folder = cache_folder() / f"{kind}-{digest(str(plain(ROOT)), *link, *identity)[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        write_generated(folder, _register_files())
        yield folder


def write_if_changed(path: Path, text: str) -> None:
    """Ninja goes by a file's time, so an equal file must keep its own."""
    if not path.exists() or path.read_text() != text:
        write_atomically(path, text)


def write_generated(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        write_if_changed(folder / "generated" / name, text)


def _register_files() -> dict[str, str]:
    """A register block and a C header for each block of FPGA IP, generated once for all builds."""
    package = Path(__file__).parents[1]
    maps = sorted(ROOT.glob("fpga-ip/*/*.rdl"))
    inputs = *maps, package / "build/registers.py", package / "templates/registers.sv.j2"
    folder = cache_folder() / f"register-files-{digest(*map(Path.read_bytes, inputs))[:12]}"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "complete").exists():
            from jostle.build.registers import generate  # slow to import, and seldom needed

            for register_map in maps:
                generate(register_map, folder)
            (folder / "complete").touch()
    return {path.name: path.read_text() for path in folder.glob("*_regs.*")}


def run_build(
    source: Path, folder: Path, options: Mapping[str, str | Path], what: str, target: str = "all"
) -> None:
    """Brings the folder up to date with what its inputs hold, whatever their times."""
    folder = plain(folder)
    definitions = {"GENERATED_DIR": folder / "generated", **options}
    flags = [f"-D{k}={plain(v) if isinstance(v, Path) else v}" for k, v in definitions.items()]
    cmake = ["cmake", "-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *flags]
    cmake += ["-S", str(plain(source)), "-B", str(folder)]
    cache = folder / "CMakeCache.txt"
    home = f"CMAKE_HOME_DIRECTORY:INTERNAL={plain(source)}\n"
    if cache.exists() and os.fsencode(home) not in cache.read_bytes():
        _forget_configuration(folder)  # CMake refuses a folder that other sources have used
    for _ in range(_ATTEMPTS):
        if not (moved := _build(cmake, folder, what, target)):
            return
    raise JostleError(
        f"cannot build {what}: {with_real_paths(moved[0])} keeps changing; "
        "repeat the command once it is saved"
    )


def _build(cmake: list[str], folder: Path, what: str, target: str) -> list[str]:
    """Returns the inputs that changed meanwhile."""
    configured = folder / _CONFIGURED
    if not (configured.exists() and (folder / NINJA_FILE).exists()):
        _forget_configuration(folder)
    inputs = Inputs(folder)
    if inputs.needs_cmake or not configured.exists():
        configured.unlink(missing_ok=True)
        report_build(what, 0, 0)
        _run(cmake, folder, what)
        configured.touch()
    try:
        was_idle = _run(["ninja", target], folder, what).rstrip().endswith("no work to do.")
    except (JostleError, KeyboardInterrupt):
        with suppress(OSError):  # so that what did compile need not compile again
            inputs.record()
        raise
    moved = [] if was_idle and inputs.are_as_recorded else inputs.record()
    check_sources(inputs.fingerprints)
    return moved


def _forget_configuration(folder: Path) -> None:
    """CMake and Verilator go on trusting what they wrote before a kill, or onto a full disk."""
    for name in _CONFIGURED, "CMakeCache.txt", NINJA_FILE:
        (folder / name).unlink(missing_ok=True)
    for files in (*folder.glob("CMakeFiles"), *folder.glob("*/CMakeFiles")):
        if not (files.parent / "CMakeCache.txt").exists():  # or it is a build of its own
            shutil.rmtree(files, ignore_errors=True)


def _reported(lines: Iterable[str], what: str) -> Iterator[str]:
    for line in lines:
        if step := _STEP.match(line):
            report_build(what, int(step[1]), int(step[2]))
        yield line


def _run(command: list[str], folder: Path, what: str) -> str:
    # The compiler takes its folder's name from PWD, if that leads there.
    environment = os.environ | {"PWD": str(folder), "NINJA_STATUS": "[%f/%t] "}
    # If ccache is in use, this lets all build folders share the objects that they have in common.
    environment.setdefault("CCACHE_BASEDIR", str(plain(cache_folder())))
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as tool:
        try:
            output = "".join(_reported(tool.stdout or (), what))
            tool.wait()
        except KeyboardInterrupt:
            tool.terminate()  # killed, Ninja would leave its compilers at work in the folder
            tool.communicate()
            raise
    if tool.returncode == 0:
        return output
    is_over_limit = tool.returncode == -signal.SIGXFSZ
    if is_over_limit or NO_ROOM.search(output) or shutil.disk_usage(folder).free < _LEAST_ROOM:
        _forget_configuration(folder)
        raise JostleError(
            f"cannot build {what}: a disk is full; make room in {cache_folder()} and in TMPDIR, "
            "or set JOSTLE_CACHE to another folder"
        )
    first = re.search(r"^.*(error:|undefined reference|Error).*$", output, re.MULTILINE)
    log, output = (folder / "build.log").resolve(), with_real_paths(output)
    write_atomically(log, output)
    cause = with_real_paths(first[0].strip()) if first else f"{command[0]} failed"
    raise JostleError(f"cannot build {what}: {cause}; the whole log is {log}")
