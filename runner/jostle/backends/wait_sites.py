"""Names the code and the buffers that a victim waited in."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np

from jostle.backends.accounting import BUFFER_PROBE, DMA_BUFFER_PROBE, level_of, probes_of
from jostle.build.firmware import Firmware
from jostle.build.symbols import Frame, demangled, symbols_of
from jostle.model.board_values import as_size
from jostle.model.jobs import Job
from jostle.model.program import ProgramWorkload
from jostle_analysis.readers.waits import STREAM, Records
from jostle_analysis.results.blame.stored import HYPERVISOR, RUNTIME

Site = tuple[int, ...]
"""A master, a level, and a PC or an address."""

_HOST_LEVEL = 2
_NO_CODE = Frame("", "")
_ELSEWHERE = "other memory"


class Sites:
    def __init__(self, firmware: Firmware, job: Job, calls: Records) -> None:
        """`calls` are those of the probes on the job's core, in one boot."""
        self._firmware, self._job, self._calls = firmware, job, calls
        self._probes = probes_of(firmware, job)

    def code(self, sites: Collection[Site]) -> dict[Site, Frame]:
        own = [pc for master, level, pc in sites if not master & STREAM and level != _HOST_LEVEL]
        frames = self._firmware.own_frames(level_of(self._job), self._job.core, own)

        def frame(master: int, level: int, pc: int) -> Frame:
            if master & STREAM:
                return _NO_CODE
            return Frame(HYPERVISOR, "") if level == _HOST_LEVEL else frames[pc]

        return {site: frame(*site) for site in sites}

    def buffers(self, sites: Collection[Site]) -> dict[Site, str]:
        if not sites:
            return {}
        masters, levels, addresses = np.array(list(sites), np.uint64).reshape(-1, 3).T
        is_dma, names = masters & STREAM != 0, np.full(len(sites), _ELSEWHERE, object)
        virtual = np.where(is_dma, 0, addresses)
        for bus, size, start in self._calls_of(DMA_BUFFER_PROBE):
            within = is_dma & (addresses >= bus) & (addresses < bus + size)
            virtual[within] = addresses[within] - bus + start
        order = np.argsort(virtual)
        in_order = virtual[order]
        for name, span in self._named_memory:
            first, last = np.searchsorted(in_order, np.array([span.start, span.stop], np.uint64))
            if first != last:
                names[order[first:last]] = (
                    demangled(name, self._binutils) if " " not in name else name
                )
        names[levels == _HOST_LEVEL] = HYPERVISOR
        return dict(zip(sites, names.tolist(), strict=True))

    @property
    def _binutils(self) -> str:
        return self._firmware.image_of(level_of(self._job))[1]

    def _calls_of(self, probe: str) -> list[tuple[int, int, int]]:
        calls = self._calls[self._calls["pc"] == self._probes.get(probe, 0)]
        return list(calls[["address", "size", "amount"]].tolist())

    @cached_property
    def _named_memory(self) -> list[tuple[str, range]]:
        """A later name goes before an earlier one: a program's variables lie within a buffer."""
        images = self._firmware.images_on(level_of(self._job), self._job.core)
        # Beside a program, the last image is Jostle's, whose names mean nothing to the user.
        runtime = images[-1] if len(images) > 1 else None
        named = [
            (RUNTIME if image == runtime else "the code" if s.is_function else s.name, s.addresses)
            for image in reversed(images)
            for s in symbols_of(image)
        ]
        return [*self._allocations(), *named]

    def _allocations(self) -> Iterable[tuple[str, range]]:
        pcs: dict[range, list[int]] = defaultdict(list)
        for start, size, pc in self._calls_of(BUFFER_PROBE):
            pcs[range(start, start + size)].append(pc)
        for index, (span, (pc, *callers)) in enumerate(pcs.items()):
            if isinstance(self._job.instance.workload, ProgramWorkload):
                # The loader takes the program's images first, then its stack, and then its heap.
                is_stack = len(span) == self._job.instance.values["stack"]
                is_stack &= all(len(each) != len(span) for each in list(pcs)[:index])
                yield (
                    "the stack" if is_stack else "the heap" if index else "the program's data",
                    span,
                )
            else:
                returns = [each + 1 for each in callers]
                line = self._firmware.source_line(level_of(self._job), pc, returns, self._job.core)
                yield f"its buffer of {as_size(len(span))} (from {line})", span
