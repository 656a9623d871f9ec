"""A built firmware, and what the builds of all platforms have in common."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from elftools.elf.elffile import ELFFile

from jostle.base.console import Console
from jostle.base.rendering import render
from jostle.base.sources import ROOT
from jostle.build.paths import is_plain, plain
from jostle.build.symbols import Frame, frames_at
from jostle.model.guests import guest_number
from jostle.model.jobs import Job
from jostle.model.workloads import Workload
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.readers.records import R5_LEVEL, Panic, core_name

_Board = TypeVar("_Board")
# A workload reaches a register or a cache line through these, so a fault is not placed in them.
_ACCESSOR_HEADERS = re.compile(r"(bsp|guests)/arch/[^/]+/(mmio|cpu|call)\.h")
# A fault in the runtime or in a library is placed at the workload's line that called it.
_LIBRARIES = re.compile(
    r"^(bsp/|FreeRTOS/|guests/(arch|drivers|freertos|lib|r5|runtime)/)|(^|/)(newlib|libgcc)/"
)
_C_LIBRARY = re.compile(r"^(guests/program/libc|/usr)/|(^|/)(newlib|libgcc|libstdc\+\+-v3)/")


@dataclass(frozen=True)
class Firmware:
    elf: Path
    """The one file to boot: native mode, with the guest inside it."""
    guest_elf: Path
    signature: int
    """A checksum of the board and the sources. The workloads have their own."""
    as_flashed: Callable[[], "Firmware"] | None = field(default=None, compare=False)
    """Builds it again with every guest that can be built, as a flash does."""
    host: int = 0
    """The signature of the hypervisor and its layout; zero for native mode."""
    start: Callable[[Console, float], Console] | None = field(default=None, compare=False)
    """Starts the guests, if the host does not. It takes the open console and the patience in
    seconds, and returns the console on which they answer."""
    binutils: str = "aarch64-linux-gnu"
    other_cores: tuple[tuple[int, Path, str], ...] = ()
    """The level in the records, the ELF and the binutils of each core of another architecture."""

    programs: Mapping[tuple[str, bool], Sequence[Path]] = field(default_factory=dict, compare=False)
    """The ELF files of each program, by its workload's name and whether they are the R5's."""
    programs_by_core: Mapping[str, Sequence[Path]] = field(default_factory=dict, compare=False)
    """The same for the jobs of one point, by the core's name, as all programs lie alike."""

    def running(self, jobs: Iterable[Job]) -> "Firmware":
        """The same firmware, which also knows the source lines of these jobs' programs."""
        by_core = {
            core_name(job.core, R5_LEVEL if job.instance.is_on_r5 else 1): elves
            for job in jobs
            if (elves := self.programs.get((job.instance.workload.name, job.instance.is_on_r5)))
        }
        return replace(self, programs_by_core=by_core)

    @property
    def build(self) -> str:
        """The guest's build ID, as its boot record gives it."""
        with self.guest_elf.open("rb") as file:
            note = ELFFile(file).get_section_by_name(".note.gnu.build-id")
            assert note is not None
            return bytes(note.data())[16:24].hex()

    def describe(self, panic: Panic, build: str | None = None) -> str:
        """The panic in words. `build` is the ID of the firmware that panicked, if it may differ."""
        matching = self
        if build not in (None, self.build) and self.as_flashed:
            with suppress(JostleError):  # its sources may have been edited since
                matching = self.as_flashed()
        if build in (None, matching.build):
            matching = replace(matching, programs_by_core=self.programs_by_core)
            location = matching.source_line(panic.level, panic.pc, panic.callers, panic.core)
        else:  # a program's own signature has matched
            location = self._program_line(panic.level, panic.pc, panic.callers, panic.core)
        return f"{panic.cause}: {core_name(panic.core, panic.level)} at {location or hex(panic.pc)}"

    def source_line(self, level: int, pc: int, callers: Sequence[int] = (), core: int = 0) -> str:
        """Where `pc` of that exception level is, as `file:line`. `callers` are return addresses."""
        if line := self._program_line(level, pc, callers, core):
            return line
        lines = _lines(*self.image_of(level), pc, callers)
        return next((line for line in lines if not _LIBRARIES.search(line)), (*lines, hex(pc))[0])

    def _program_line(self, level: int, pc: int, callers: Sequence[int], core: int) -> str:
        """The same within the core's program, or "" if that is not running."""
        _, tools = self.image_of(level)
        elves = self.programs_by_core.get(core_name(core, level), ()) if level != 2 else ()
        lines = [line for elf in elves for line in _lines(elf, tools, pc, callers)]
        return next((line for line in lines if not _C_LIBRARY.search(line)), (*lines, "")[0])

    def own_frames(self, level: int, core: int, pcs: Collection[int]) -> dict[int, Frame]:
        """The function and the line of each PC. Inlined library code is placed where it is used."""
        found = {pc: Frame(hex(pc), "") for pc in pcs}
        for image in reversed(self.images_on(level, core)) if pcs else ():
            for pc, frames in frames_at(image, self.image_of(level)[1], found).items():
                own = (
                    f
                    for f in frames
                    if not (_LIBRARIES.search(f.line) or _C_LIBRARY.search(f.line))
                )
                found[pc] = next(own, (*frames, found[pc])[0])
        return found

    def images_on(self, level: int, core: int) -> list[Path]:
        """The ELF files of a guest's code: its program's, if it runs one, and its own."""
        return [*self.programs_by_core.get(core_name(core, level), ()), self.image_of(level)[0]]

    def image_of(self, level: int) -> tuple[Path, str]:
        """The ELF file of that level's code, and the prefix of its binutils."""
        own = level, self.elf if level == 2 else self.guest_elf, self.binutils
        return next((each for each in self.other_cores if each[0] == level), own)[1:]


def _lines(image: Path, tools: str, pc: int, callers: Sequence[int]) -> list[str]:
    """The source lines of those addresses that lie in the image, the innermost first."""
    addresses = [pc, *(address - 1 for address in callers if address)]
    frames = frames_at(image, tools, addresses)
    lines = (frame.line for address in addresses for frame in frames.get(address, ()))
    return [line for line in lines if line and not _ACCESSOR_HEADERS.search(line)]


def build_each_once(
    boards: Sequence[_Board],
    header_of: Callable[[_Board], str],
    build: Callable[[_Board], Firmware],
) -> list[Firmware]:
    """The firmware of each board. One build serves all boards with the same header."""
    headers = list(map(header_of, boards))
    distinct = dict(zip(headers, boards, strict=True))
    builds = {header: build(board) for header, board in distinct.items()}
    return [builds[header] for header in headers]


def signature_of(header: str, folders: Iterable[str]) -> int:
    """A checksum of the header and the sources. It is the same on every machine, so one can drive
    what another flashed."""
    paths = sorted(
        path
        for folder in folders
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".c", ".h", ".S", ".inc")
    )
    return zlib.crc32("".join([header, *map(Path.read_text, paths)]).encode())


def signature_header(signature: int, guests: Iterable[str]) -> str:
    built = sum(1 << guest_number(guest) for guest in set(guests))
    return f"#define FIRMWARE_SIGNATURE {signature:#x}U\n#define FIRMWARE_GUESTS {built:#x}U\n"


def workload_files(workloads: Collection[Workload]) -> dict[str, str]:
    """The generated files of these workloads: their list for CMake, and each one's parameters."""
    return {"workloads.cmake": cmake_list(workloads)} | {
        f"workloads/{each.name}.h": render("workload.h.j2", workload=each) for each in workloads
    }


def cmake_list(workloads: Iterable[Workload]) -> str:
    return "".join(f"add_workload({each.name} {_cmake_string(each.path)})\n" for each in workloads)


def _cmake_string(path: Path) -> str:
    if not is_plain(path.name):  # it was reached through a link
        raise InputError(f"{path}: name the file with letters, digits, - and _ only")
    return f'"{plain(path)}"'


def toolchain(arch: str, image: str = "") -> dict[str, str | Path]:
    """CMake's options for this architecture. guests/IMAGE/IMAGE.cmake describes the image."""
    return {"CMAKE_TOOLCHAIN_FILE": ROOT / "guests/arch" / arch / "toolchain.cmake", "IMAGE": image}
