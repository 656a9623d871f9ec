"""The functions, source lines and variables at addresses of an ELF file."""

import os
import subprocess
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection


class Frame(NamedTuple):
    function: str
    line: str


class Symbol(NamedTuple):
    name: str
    addresses: range
    is_function: bool


@lru_cache(16)
def symbols_of(image: Path) -> list[Symbol]:
    """Its functions and variables. The image must be one that no later build replaces."""
    with image.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        entries = table.iter_symbols() if isinstance(table, SymbolTableSection) else ()
        return [
            Symbol(each.name, range(start, start + each["st_size"]), is_function)
            for each in entries
            if each["st_info"]["type"] in ("STT_FUNC", "STT_OBJECT") and each["st_size"]
            for is_function in [each["st_info"]["type"] == "STT_FUNC"]
            for start in [each["st_value"] & ~int(is_function)]  # less the Thumb bit
        ]


def frames_at(image: Path, binutils: str, addresses: Iterable[int]) -> dict[int, list[Frame]]:
    """The frames at each address that lies in the image, the innermost inlined function first."""
    options = "--addresses", "--functions", "--inlines", "--demangle"
    lines = subprocess.run(
        [f"{binutils}-addr2line", *options, "--exe", str(image)],
        input="\n".join(map(hex, addresses)),
        capture_output=True,
        errors="replace",
        check=False,
    ).stdout.splitlines()
    starts = [index for index, line in enumerate(lines) if line.startswith("0x")]
    return {
        int(lines[start], 16): [
            Frame(function, "" if "?" in line else os.path.normpath(line.partition(" (discr")[0]))
            for function, line in zip(
                lines[start + 1 : end : 2], lines[start + 2 : end : 2], strict=False
            )
            if function != "??"
        ]
        for start, end in pairwise([*starts, len(lines)])
    }


def demangled(name: str, binutils: str) -> str:
    """A variable's name as its source has it."""
    if not name.startswith("_Z"):
        return name.partition(".")[0]  # the compiler numbers a function's static variables
    answer = subprocess.run(
        [f"{binutils}-c++filt", name], capture_output=True, text=True, check=False
    )
    return answer.stdout.strip() or name
