"""The output of `perf stat`, for notebooks. See docs/guides/dumps.md."""

from jostle_analysis.readers.perf import Block, Counter, PerfStat, Total, read_perf_stat, totals

__all__ = ["Block", "Counter", "PerfStat", "Total", "read_perf_stat", "totals"]
