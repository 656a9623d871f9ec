"""A victim's worst sample as a trace in the Trace Event Format, which Perfetto opens."""

import json
from typing import Any

from jostle_analysis.results.blame.shares import cause_of, evictors_among
from jostle_analysis.results.blame.stored import WorstSample

_PROCESS = 1


def trace_of(sample: WorstSample, title: str, label: str) -> str:
    """It has a track for the sample, and one for each culprit with a slice for each stall."""
    tracks = {"the sample": 1}
    about = {"label": label, "repeat": sample.repeat, "sample": sample.number}
    about["stalls left out"] = sample.omitted_stalls
    events = [_slice(title, 1, 0, sample.duration_ps, about)]
    evictors = evictors_among(sample.waits)
    has_both = len({stall.is_dma for stall in sample.stalls}) > 1
    for stall in sample.stalls:
        culprit, resource = cause_of(stall.wait, evictors)
        # A core's stalls may overlap those of its DMA channel, and a track's slices may not.
        track = f"behind {culprit}" + (", in the DMA channel" if has_both and stall.is_dma else "")
        details = {
            "function": stall.function,
            "line": stall.line,
            "buffer": stall.buffer,
            "waited at": stall.wait.resource,
            "waited behind": stall.wait.culprit,
            "evicted by": stall.wait.evictor,
        }
        start, end = max(stall.start_ps, 0), stall.start_ps + stall.ps
        if end // 1000 > start // 1000:
            number = tracks.setdefault(track, len(tracks) + 1)
            events.append(
                _slice(resource, number, start, end, {k: v for k, v in details.items() if v})
            )
    names = [_name("process_name", 0, f"{title} ({label})")]
    names += [_name("thread_name", number, name) for name, number in tracks.items()]
    return json.dumps({"displayTimeUnit": "ns", "traceEvents": names + events}) + "\n"


def _slice(
    name: str, track: int, start_ps: int, end_ps: int, args: dict[str, Any]
) -> dict[str, Any]:
    """Times are whole nanoseconds, which is all that Perfetto keeps, given in microseconds."""
    start, end = start_ps // 1000, end_ps // 1000
    times = {"ts": start / 1000, "dur": (end - start) / 1000}
    return {"name": name, "ph": "X", "pid": _PROCESS, "tid": track, **times, "args": args}


def _name(kind: str, track: int, name: str) -> dict[str, Any]:
    return {"name": kind, "ph": "M", "pid": _PROCESS, "tid": track, "args": {"name": name}}
