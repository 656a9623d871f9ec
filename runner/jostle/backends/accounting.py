"""Has the virtual board count the waits of a point's victims, and reduces what one boot records."""

from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from jostle.build.firmware import Firmware
from jostle.build.symbols import symbols_of
from jostle.model.jobs import Job
from jostle.model.point import Point
from jostle_analysis.readers.records import R5_LEVEL, parse_log
from jostle_analysis.readers.waits import MOST_RECORDS, R5, STREAM, read_waits
from jostle_analysis.results.blame.samples import BootWaits, Watched, waits_in_samples

SAMPLE_PROBE, BUFFER_PROBE, DMA_BUFFER_PROBE = PROBES = (
    "probe_sample",
    "probe_buffer",
    "probe_dma_buffer",
)
"""The functions of guests/runtime/probes.h."""

WaitsByVictim = dict[str, BootWaits | str]


class Detail(Enum):
    CAUSES = auto()
    """Who and where."""
    SITES = auto()
    """Also the victim's code and buffers, and each stall of its worst sample."""


def core_of(job: Job) -> int:
    return R5 if job.instance.is_on_r5 else job.core


def level_of(job: Job) -> int:
    return R5_LEVEL if job.instance.is_on_r5 else 1


def streams_of(point: Point, job: Job) -> list[int]:
    """The accounting's numbers for the DMA channels that the job's workload uses."""
    master, channels = job.instance.master, job.instance.claimed
    return [STREAM | point.board.stream_of(master, each) for each in channels] if master else []


def probes_of(firmware: Firmware, job: Job) -> dict[str, int]:
    symbols = symbols_of(firmware.image_of(level_of(job))[0])
    return {each.name: each.addresses.start for each in symbols if each.name in PROBES}


@dataclass(frozen=True)
class WatchList:
    """What a boot is to watch. It is plain data, so that any machine can run the boot."""

    victims: dict[str, Watched]
    probes: dict[str, list[int]]
    """Their addresses, under the virtual board's key for each kind of core."""
    detail: Detail

    @classmethod
    def of(cls, point: Point, firmware: Firmware, detail: Detail) -> "WatchList":
        victims: dict[str, Watched] = {}
        probes: dict[str, list[int]] = {"pcs": [], "r5_pcs": []}
        for job in (job for job in point.jobs if job.is_victim):
            own = probes_of(firmware, job)
            probes["r5_pcs" if job.instance.is_on_r5 else "pcs"] = list(own.values())
            masters = streams_of(point, job) + [core_of(job)] * (not job.instance.is_offloaded)
            victims[job.label] = Watched(core_of(job), masters, own[SAMPLE_PROBE])
        return cls(victims, probes, detail)

    def for_simulator(self, file: Path) -> dict[str, object]:
        return {
            "file": str(file),
            "most_records": MOST_RECORDS,
            "masters": [master for each in self.victims.values() for master in each.masters],
            "callers": [each.core for each in self.victims.values()],
            **self.probes,
        }

    def waits_in(self, file: Path, log: bytes) -> WaitsByVictim:
        """There are none if the boot gave no result."""
        runs = parse_log(log).runs
        if not runs or runs[-1].void:
            return {}
        records, dump, with_sites = read_waits(file), runs[-1], self.detail is Detail.SITES
        return {
            label: waits_in_samples(records, each, dump.jobs[label], dump.timer_hertz, with_sites)
            for label, each in self.victims.items()
            if label in dump.jobs
        }
