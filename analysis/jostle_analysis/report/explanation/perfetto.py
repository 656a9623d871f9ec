"""A victim's worst sample as a trace in the Trace Event Format, which Perfetto opens."""

import json
from typing import Any

from jostle_analysis.results.blame.stored import WorstSample

_PROCESS = 1


def trace_of(sample: WorstSample, title: str, label: str) -> str:
    """It has a track for the sample, and one for each culprit with a slice for each stall."""
    tracks = {"the sample": 1}
    about = {"label": label, "repeat": sample.repeat, "sample": sample.number}
    about["stalls left out"] = sample.omitted_stalls
    events = [_slice(title, 1, 0, sample.duration_ps, about)]
    has_both = len({stall.is_dma for stall in sample.stalls}) > 1
    for stall in sample.stalls:
        # A core's stalls may overlap those of its DMA channel, and a track's slices may not.
        track = f"behind {stall.culprit}" + ", in the DMA channel" * (has_both and stall.is_dma)
        details = {"function": stall.function, "line": stall.line, "buffer": stall.buffer}
        if stall.end_ps // 1000 > (start := max(stall.start_ps, 0)) // 1000:
            number = tracks.setdefault(track, len(tracks) + 1)
            known = {name: value for name, value in details.items() if value}
            events.append(_slice(stall.resource, number, start, stall.end_ps, known))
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
