"""A model of a stream's device and FIFO, from docs/reference/dma-ip.md. Times are in cycles."""

from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, count, takewhile
from math import floor

BASE = 0x1_2345_6780_0000


@dataclass
class Stream:
    op: int
    period: Fraction = Fraction(100)
    line_time: Fraction = Fraction(20)
    beat_time: Fraction = Fraction(2)
    lines: int = 3
    line_beats: int = 10
    fifo_beats: int = 100
    deadline: int = 100
    delay: int = 0
    burst_beats: int = 4
    in_flight: int = 16
    base: int = BASE
    buffer_lines: int = 5
    frames: int = 4

    def bursts_of_a_line(self):
        """The beats of each transaction."""
        whole, rest = divmod(self.line_beats, self.burst_beats)
        return [self.burst_beats] * whole + [rest] * (rest != 0)

    def transactions(self):
        """Yields each one's address and beats."""
        for line in count():
            address = self.base + line % self.buffer_lines * self.line_beats * 16
            for beats in self.bursts_of_a_line():
                yield address, beats
                address += beats * 16


class Device:
    """A stream that was first released in the cycle `first`, and was stopped before `stop`."""

    def __init__(self, stream, first, stop):
        self.stream, self.first, self.stop = stream, first, stop
        releases = (first + floor(frame * stream.period) for frame in count())
        self.releases = list(takewhile(lambda cycle: cycle < stop, releases))
        offsets = [
            floor(line * stream.line_time) + floor(beat * stream.beat_time)
            for line in range(stream.lines)
            for beat in range(stream.line_beats)
        ]
        self.beats = [r + offset for r in self.releases for offset in offsets if r + offset < stop]

    def ready_times(self, sizes):
        """When the device has dealt with the last beat of each transaction."""
        return [self.beats[end - 1] for end in accumulate(sizes) if end <= len(self.beats)]

    def results(self, bus_beats, closes):
        """The registers and the samples, given when the bus moved each beat and when it ended
        each transaction."""
        stream = self.stream
        bus_beats = [cycle for cycle in bus_beats if cycle < self.stop]
        in_a_frame = stream.lines * len(stream.bursts_of_a_line())
        ends = [cycle for cycle in closes[in_a_frame - 1 :: in_a_frame] if cycle < self.stop]

        def level_after(cycle):
            return bisect_right(self.beats, cycle) - bisect_right(bus_beats, cycle)

        overflowed = {
            index // (stream.lines * stream.line_beats)
            for index, cycle in enumerate(self.beats)
            if level_after(cycle) > stream.fifo_beats
        }
        ends_or_stop = ends + [self.stop] * (len(self.releases) - len(ends))
        ages = [end - release for end, release in zip(ends_or_stop, self.releases, strict=True)]
        late = {frame for frame, age in enumerate(ages) if age > stream.deadline}
        peaks = [
            max(map(level_after, range(before - 1, end - 1)))
            for before, end in zip([self.first, *ends], ends, strict=False)
        ]
        registers = {
            "FRAMES": len(self.releases),
            "COMPLETED": len(ends),
            "FIFO_MISSES": len(overflowed),
            "LATE_FRAMES": len(late),
            "MISSED_FRAMES": len(overflowed | late),
            "FIFO_PEAK": max(map(level_after, self.beats), default=0),
            "MAX": max(ages[: len(ends)], default=0),
            "UNFINISHED_AGE": max(ages[len(ends) :], default=0),
            "MOVED_LO": len(bus_beats),
            "MOVED_HI": 0,
        }
        return registers, list(zip(peaks, ages, strict=False))
