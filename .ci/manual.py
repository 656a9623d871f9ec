"""Runs the examples of a page of the manual, as its reader would.

A `console` block holds commands after `$ `, each followed by lines of its output. `...` stands for
any text, and lines may be left out. A block that follows "`NAME`:" is saved as that file, or added
to it after "the end of `NAME`:".

As a program, it writes today's numbers into the pages that it is given, or into all that have
simulated ones. It also replaces each of their pictures that a command draws under the same name.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

QUICK = (
    "start/first-plot.md",
    "start/board-guide.md",
    "guides/experiments.md",
    "guides/result-folders.md",
    "guides/figures.md",
    "guides/evidence.md",
    "guides/explain.md",
    "guides/programs.md",
    "guides/streams.md",
    "guides/debugging.md",
    "guides/guests.md",
    "guides/qos.md",
    "guides/linux.md",
    "guides/dumps.md",
    "reference/commands.md",
    "reference/workloads.md",
    "internals/dram.md",
)
"""The pages that runner/tests/manual runs. The others take minutes, and have tests of their own."""
SLOW = (
    "start/own-program.md",
    "guides/smmu-mitigations.md",
    "papers/smmu.md",
    "papers/broker.md",
    "papers/iompu.md",
    "papers/sva.md",
    "papers/rt-gang.md",
    "validation/silicon.md",
)

_BLOCK = re.compile(r"(?:(the end of )?`([\w./-]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
_NUMBER = r"-?\d(?:\d|[,.]\d)*(?: [num]?s\b)?"

Process = subprocess.CompletedProcess[str]
Jostle = Callable[..., Process]


@dataclass(frozen=True)
class Step:
    command: str
    shown: list[str]
    process: Process

    def found(self, line: str) -> str | None:
        """The line with the numbers that the command printed, or None if it printed no such line.
        Simulated values move with the model, so any number matches."""
        parts = re.split(f"({_NUMBER})", " ".join(line.split()))
        texts = (".*?".join(map(re.escape, part.split("..."))) for part in parts[::2])
        pattern = re.compile(f"({_NUMBER})".join(texts))
        for printed in (self.process.stdout + self.process.stderr).splitlines():
            if match := pattern.fullmatch(" ".join(printed.split())):
                return _with_numbers(line, match.groups()) if "..." in line else printed.rstrip()
        return None

    def problems(self) -> list[str]:
        is_failure = any(line.startswith("jostle: ") or "MISSED" in line for line in self.shown)
        found = [
            f"it does not print: {line}" for line in self.shown if line and not self.found(line)
        ]
        if bool(self.process.returncode) != is_failure:
            found.append(f"its exit status is {self.process.returncode}")
        return found

    def __str__(self) -> str:
        output = self.process.stdout + self.process.stderr
        return "\n".join([f"$ {self.command}", *self.problems(), "It printed:", output])


def _with_numbers(line: str, numbers: Sequence[str]) -> str:
    new = iter(numbers)
    return re.sub(_NUMBER, lambda _: next(new), line)


def follow(page: str, folder: Path, jostle: Jostle | None = None) -> Iterator[Step]:
    """`jostle` takes the command's arguments, if it is not to run in a shell like the others."""
    for is_added, name, language, text in _BLOCK.findall(page):
        if language == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, *shown = step.replace("\\\n", "").splitlines()
                yield Step(command, shown, _run(command, folder, jostle))
        elif name:
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text((path.read_text() + "\n" if is_added else "") + text)


def _run(command: str, folder: Path, jostle: Jostle | None) -> Process:
    program, *arguments = shlex.split(command)
    if jostle and program == "jostle":
        return jostle(*arguments)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        command, shell=True, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True,
        text=True,
    )  # fmt: skip


def refresh(path: Path) -> bool:
    """Returns whether each command did what the page says."""
    page, is_right = path.read_text(), True
    with tempfile.TemporaryDirectory() as folder:
        position = 0
        for step in follow(page, Path(folder)):
            if step.problems():
                print(f"{path}: {step}", file=sys.stderr)
                is_right = False
            position = page.index(f"\n$ {step.command[:20]}", position) + 1
            for line in filter(None, step.shown):
                position, new = page.index(f"\n{line}\n", position) + 1, step.found(line) or line
                page = page[:position] + new + page[position + len(line) :]
        for picture in re.findall(r"\]\(([\w-]+\.png)\)", page):
            for drawn in sorted(Path(folder).glob(f"**/figures/{picture}"), key=os.path.getmtime)[
                :1
            ]:
                shutil.copy(drawn, path.with_name(picture))
    path.write_text(page)
    return is_right


if __name__ == "__main__":
    pages = [Path(each) for each in sys.argv[1:]] or [ROOT / "docs" / each for each in QUICK + SLOW]
    sys.exit(not all([refresh(page) for page in pages]))  # noqa: C419 (every page is to run)
