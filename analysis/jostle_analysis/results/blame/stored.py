"""A point's waits as a result folder keeps them, with names in place of numbers and addresses.

Times are nanoseconds for each of the victim's operations, as its latency is, except in a stall.
"""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator

from jostle_analysis.base.stored import Stored, read_json, refuse, validated
from jostle_analysis.readers.waits import RESOURCES
from jostle_analysis.results.manifest import START_AFRESH

# No stressor or victim can have one of these names.
ITSELF = "the victim itself"
HYPERVISOR = "the hypervisor"
REFRESH = "DRAM refresh"
DISPLAY = "the display"
RUNTIME = "Jostle's runtime"


def _check_resource(name: str) -> str:
    if name not in RESOURCES[1:]:
        refuse("", "is not a resource")
    return name


Resource = Annotated[str, AfterValidator(_check_resource)]


class Wait(Stored):
    culprit: str
    resource: Resource
    evictor: str | None = None
    """Set if the wait is part of a miss that this one caused."""
    evicted_from: Resource | None = None
    ns: float


class CodeWait(Stored):
    function: str
    line: str
    ns: float


class BufferWait(Stored):
    buffer: str
    ns: float


class Profile(Stored):
    """The waits of one sample, or the mean of all."""

    latency_ns: float
    waits: list[Wait]
    code: list[CodeWait]
    buffers: list[BufferWait]


class Stall(Stored):
    start_ps: int
    end_ps: int
    is_dma: bool
    culprit: str
    resource: Resource
    function: str
    line: str
    buffer: str


class WorstSample(Profile):
    repeat: int
    number: int
    duration_ps: int
    stalls: list[Stall]
    omitted_stalls: int
    """How many of the shortest are left out."""


class VictimWaits(Stored):
    mean: Profile
    worst: WorstSample


class PointWaits(Stored):
    victims: dict[str, VictimWaits]
    unavailable: dict[str, str]
    """Why the other victims have none."""

    @classmethod
    def read(cls, path: Path) -> "PointWaits":
        return validated(cls, read_json(path, START_AFRESH), path, START_AFRESH)
