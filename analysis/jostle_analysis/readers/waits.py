"""Reads the file in which the virtual board's accounting records the waits of watched masters.

simulator/blocks/accounting defines the layout and the numbers. Times are in picoseconds.
"""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

RECORD = np.dtype(
    [
        *[(name, "<i8") for name in ("time", "amount")],
        *[(name, "<u8") for name in ("pc", "address", "size")],
        *[(name, "<u2") for name in ("master", "culprit", "evictor")],
        *[(name, "u1") for name in ("kind", "resource", "evicted_from", "level")],
        ("padding", "V6"),
    ]
)
MOST_RECORDS = 16_000_000
"""Of one boot. The file ends there."""

STALL, CALL, SAMPLE_WAIT, SAMPLE = range(4)

# An application core has its own number.
R5, HYPERVISOR, REFRESH, DISPLAY, NOBODY = 0x100, 0x101, 0x102, 0x103, 0x7FFF
STREAM = 0x8000
"""The bit that a DMA master's number has beside its stream ID."""

RESOURCES = (
    "",
    "core",
    "llc-space",
    "llc-bank",
    "dram-queue",
    "dram-row-conflict",
    "dram-turnaround",
    "dram-refresh",
    "interconnect",
    "tbu",
    "tcu",
    "throttling",
)

Records = NDArray[Any]


def read_waits(path: Path) -> Records:
    return np.fromfile(path, RECORD)
