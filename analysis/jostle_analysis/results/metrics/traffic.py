"""Metrics of what the cores asked of the memory system, and of how MemGuard held them."""

from collections.abc import Iterator, Mapping, Sequence

from jostle_analysis.readers.records import JobDump
from jostle_analysis.results.metrics.series import Metric

RAW_VALUES = {
    *("progress", "progress_bytes", "ticks", "cpu_ticks", "observed_ticks", "pause_ticks"),
    *("warm_up_progress", "warm_up_ticks", "write_progress"),
    *("memguard_events", "memguard_stalled_periods", "memguard_stalled_ticks"),
    *("memguard_ticks", "memguard_bus_accesses", "memguard_borrowed"),
}

BUS_BEAT = 16
"""The bytes of one bus access of a Cortex-A53 cluster."""

_TRICKLE = 0.01  # of a stressor's rate in its warm-up; caches and contention explain far less

RawMetric = tuple[str, str, list[float]]
"""A metric's name, unit and samples."""


def traffic_metrics(jobs: Sequence[JobDump], timer_hertz: int, line: int) -> Iterator[RawMetric]:
    """The metrics of one workload, from the job on each of its cores. Rates are summed over the
    cores."""

    def rate(ticks: str, *names: str) -> float:
        counts = (sum(job.values[name] for name in names) / job.values[ticks] for job in jobs)
        return sum(counts) * timer_hertz

    def all_have(name: str) -> bool:
        return all(job.values.get(name) for job in jobs)

    # A victim may report a value of its own that is called ticks.
    if all_have("ticks") and all("progress" in job.values for job in jobs):
        progress = rate("ticks", "progress")
        yield "rate", "1/s", [progress]
        if all_have("progress_bytes"):
            megabytes = jobs[0].values["progress_bytes"] / 1e6
            yield "bandwidth", "MB/s", [progress * megabytes]
            if all("write_progress" in job.values for job in jobs):
                writes = rate("ticks", "write_progress")
                yield "read_bandwidth", "MB/s", [(progress - writes) * megabytes]
                yield "write_bandwidth", "MB/s", [writes * megabytes]
        if all_have("warm_up_ticks") and all_have("warm_up_progress"):
            share = progress / rate("warm_up_ticks", "warm_up_progress")
            if share < _TRICKLE and not all_have("memguard_budget"):
                yield "trickle", "%", [100 * share]
        if paused := [job.values for job in jobs if "pause_ticks" in job.values]:
            yield "long_pause", "%", [100 * v["pause_ticks"] / v["ticks"] for v in paused]
        if all_have("cpu_ticks"):
            yield "on_cpu", "%", [100 * v.values["cpu_ticks"] / v.values["ticks"] for v in jobs]
    if all_have("observed_ticks"):
        if all("l1_refills" in job.values for job in jobs):
            yield "llc_bandwidth", "MB/s", [rate("observed_ticks", "l1_refills") * line / 1e6]
        if all({"l2_refills", "l2_write_backs"} <= job.values.keys() for job in jobs):
            drawn = sum(_dram_bytes_in_a_tick(job.values, line) for job in jobs)
            yield "dram_bandwidth", "MB/s", [drawn * timer_hertz / 1e6]
    yield from _regulation([job.values for job in jobs if job.values.get("memguard_periods")])


def total_bandwidth(metrics: Mapping[str, Metric]) -> float | None:
    """The sum of a point's stressors' own counts, in MB/s. None if none of them counts bytes."""
    each = [metric.mean for name, metric in metrics.items() if name.endswith(".bandwidth")]
    return sum(each) if each else None


def _dram_bytes_in_a_tick(values: dict[str, int], line: int) -> float:
    """A core's DRAM traffic. MemGuard's count is preferred, since it covers whole periods and
    includes what EL2 moved."""
    if values.get("memguard_ticks") and "memguard_bus_accesses" in values:
        return values["memguard_bus_accesses"] * BUS_BEAT / values["memguard_ticks"]
    cached = (values["l2_refills"] + values["l2_write_backs"]) * line
    return max(cached, values.get("bus_accesses", 0) * BUS_BEAT) / values["observed_ticks"]


def _regulation(cores: Sequence[dict[str, int]]) -> Iterator[RawMetric]:
    """MemGuard's metrics, each with a sample for each core."""

    def percent(part: str, whole: str, times: str = "") -> list[float]:
        return [100 * v.get(part, 0) / v[whole] / (v[times] if times else 1) for v in cores]

    if cores:
        used = percent("memguard_events", "memguard_periods", "memguard_budget")
        yield "budget_used", "%", used
        if any("memguard_borrowed" in values for values in cores):
            borrowed = percent("memguard_borrowed", "memguard_periods", "memguard_budget")
            yield "budget_borrowed", "%", borrowed
        yield "worst_period", "%", percent("memguard_worst_period", "memguard_budget")
        yield "stalled_periods", "%", percent("memguard_stalled_periods", "memguard_periods")
        for window in "memguard_ticks", "observed_ticks", "ticks":
            if all(values.get(window) for values in cores):
                yield "stalled_time", "%", percent("memguard_stalled_ticks", window)
                break
