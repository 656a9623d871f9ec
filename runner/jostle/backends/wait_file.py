"""Puts the waits of a point's boots together, and names them for the result folder."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from jostle.backends.accounting import Detail, WaitsByVictim, core_of, streams_of
from jostle.backends.wait_sites import Site, Sites
from jostle.build.firmware import Firmware
from jostle.model.jobs import Job
from jostle.model.point import Point
from jostle_analysis.readers import waits as numbers
from jostle_analysis.readers.waits import RESOURCES, STREAM, Records
from jostle_analysis.results.blame import stored
from jostle_analysis.results.blame.samples import CAUSE, CODE, DATA, BootWaits, Totals, totals_by
from jostle_analysis.results.blame.shares import Cause, cause_of, evictors_among, summed

_MOST_STALLS = 50_000
_MOST_SITES = 500
_NOT_JOBS = {
    numbers.HYPERVISOR: stored.HYPERVISOR,
    numbers.REFRESH: stored.REFRESH,
    numbers.DISPLAY: stored.DISPLAY,
}


def wait_file(
    point: Point, firmware: Firmware, boots: Sequence[WaitsByVictim], detail: Detail
) -> bytes:
    victims, unavailable = {}, {}
    for job in (job for job in point.jobs if job.is_victim):
        own = [each.get(job.label, "it gave no result") for each in boots]
        counted = [each for each in own if isinstance(each, BootWaits)]
        if len(counted) < len(own):
            unavailable[job.label] = next(each for each in own if isinstance(each, str))
        else:
            victims[job.label] = _Victim(point, firmware.running(point.jobs), job, counted).of(
                detail
            )
    waits = stored.PointWaits(victims=victims, unavailable=unavailable)
    return waits.model_dump_json(exclude_none=True).encode()


def _culprits(point: Point, victim: Job) -> dict[int, str]:
    """The name of each master's job. A core's traffic is that of the job which keeps it busy."""
    names: dict[int, str] = {}
    for job in sorted(
        point.jobs, key=lambda job: (not job.instance.is_offloaded, not job.is_hosted)
    ):
        name = stored.ITSELF if job.instance.name == victim.instance.name else job.instance.name
        names |= dict.fromkeys([core_of(job), *streams_of(point, job)], name)
    return names | _NOT_JOBS


class _Victim:
    def __init__(self, point: Point, firmware: Firmware, job: Job, boots: list[BootWaits]) -> None:
        self._culprits, self._boots = _culprits(point, job), boots
        self._sites = Sites(firmware, job, boots[0].calls)  # all repeats lie alike

    def of(self, detail: Detail) -> stored.VictimWaits:
        every = np.concatenate([each.latencies for each in self._boots])
        totals: dict[tuple[str, ...], Counter[tuple[int, ...]]] = {}
        for boot in self._boots:
            for fields, own in boot.totals.items():
                totals.setdefault(fields, Counter()).update(own)
        mean = self._profile(dict(totals), float(every.sum()), len(every))
        repeat = int(np.argmax([each.latencies.max() for each in self._boots]))
        boot = self._boots[repeat]
        duration = float(boot.latencies.max())
        worst = self._profile({each: totals_by(boot.worst, each) for each in totals}, duration, 1)
        shown = boot.worst if detail is Detail.SITES else boot.worst[:0]
        stalls, omitted = self._stalls(shown, evictors_among(worst.waits))
        return stored.VictimWaits(
            mean=mean,
            worst=stored.WorstSample(
                **dict(worst),
                repeat=repeat,
                number=int(boot.latencies.argmax()),
                duration_ps=round(duration),
                stalls=stalls,
                omitted_stalls=omitted,
            ),
        )

    def _profile(
        self, totals: dict[tuple[str, ...], Totals], latency: float, samples: int
    ) -> stored.Profile:
        in_ns = 1 / (1000 * samples * self._boots[0].operations)
        code, data = totals.get(CODE, {}), totals.get(DATA, {})
        frames, buffers = self._sites.code(code), self._sites.buffers(data)
        by_frame = summed((frames[site], time) for site, time in code.items() if any(frames[site]))
        by_buffer = summed((buffers[site], time) for site, time in data.items() if site[-1])
        return stored.Profile(
            latency_ns=latency * in_ns,
            waits=[self._wait(cause, time * in_ns) for cause, time in totals[CAUSE].items()],
            code=[
                stored.CodeWait(function=frame.function, line=frame.line, ns=time * in_ns)
                for frame, time in list(by_frame.items())[:_MOST_SITES]
            ],
            buffers=[stored.BufferWait(buffer=k, ns=time * in_ns) for k, time in by_buffer.items()],
        )

    def _wait(self, cause: Sequence[int], nanoseconds: float) -> stored.Wait:
        culprit, resource, evictor, evicted_from = cause
        return stored.Wait(
            culprit=self._culprits.get(culprit, stored.RUNTIME),
            resource=RESOURCES[resource],
            evictor=self._culprits.get(evictor, stored.RUNTIME) if evicted_from else None,
            evicted_from=RESOURCES[evicted_from] or None,
            ns=nanoseconds,
        )

    def _stalls(self, waits: Records, evictors: set[Cause]) -> tuple[list[stored.Stall], int]:
        """The longest stalls, and how many others there are. The parts of one that are charged to
        the same cause are joined."""
        waits = waits[waits["amount"] > 0]
        causes, code, data = (waits[list(fields)].tolist() for fields in (CAUSE, CODE, DATA))
        charged = {each: cause_of(self._wait(each, 0), evictors) for each in set(causes)}
        joined: list[tuple[int, int, Cause, Site, Site]] = []
        for (end, time), raw, site, address in zip(
            waits[["time", "amount"]].tolist(), causes, code, data, strict=True
        ):
            start = end - time
            if joined and joined[-1][1:4] == (start, charged[raw], site):
                start = joined.pop()[0]
            joined.append((start, end, charged[raw], site, address))
        kept = sorted(sorted(joined, key=lambda each: each[0] - each[1])[:_MOST_STALLS])
        frames = self._sites.code({each[3] for each in kept})
        buffers = self._sites.buffers({each[4] for each in kept})
        stalls = [
            stored.Stall(
                start_ps=start,
                end_ps=end,
                is_dma=bool(site[0] & STREAM),
                **cause._asdict(),
                **frames[site]._asdict(),
                buffer=buffers[address] if address[-1] else "",
            )
            for start, end, cause, site, address in kept
        ]
        return stalls, len(joined) - len(kept)
