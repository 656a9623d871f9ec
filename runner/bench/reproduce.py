"""Times `jostle reproduce PAPER` once it is built. On two cores the targets are 60 s and 1 GiB for
smmu, the default, and 3 minutes for sva.

Its peers are the same run on one core, and the analysis alone.
"""

import os
import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

JOSTLE = Path(sys.executable).with_name("jostle")


def resident_bytes(root: psutil.Process) -> int:
    """Of the command and its virtual boards together."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        for process in root, *root.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_info().rss
    return total


def measure(folder: str, *arguments: str) -> str:
    cpu_before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    start, peak = time.monotonic(), 0
    quiet = subprocess.DEVNULL
    command = psutil.Popen([JOSTLE, *arguments], cwd=folder, stdout=quiet, stderr=quiet)
    while command.poll() is None:
        peak = max(peak, resident_bytes(command))
        time.sleep(0.05)
    if command.returncode != 0:
        sys.exit(f"jostle {' '.join(arguments)} failed")
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_before
    return f"{time.monotonic() - start:5.1f} s, {cpu:5.1f} s of CPU, {peak / 2**20:4.0f} MiB"


def main(paper: str = "smmu") -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with TemporaryDirectory() as folder:
        measure(folder, "run", "sva-tlb-depth" if paper == "sva" else "smmu-timing")  # builds
        print("two cores     ", measure(folder, "reproduce", paper, "--out=two"))
        print("one core      ", measure(folder, "reproduce", paper, "--out=one", "--jobs=1"))
        print("analysis alone", measure(folder, "report", "two"))


if __name__ == "__main__":
    main(*sys.argv[1:])
