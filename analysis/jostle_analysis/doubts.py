"""Why a sound point may show less interference than its stressors can cause.

Such a point can show that a victim is slowed, but not that it is safe.
"""

from collections.abc import Iterator, Sequence

from jostle_analysis.result import Point

FEWEST_SAMPLES = 30
"""For a mean. Fewer may well lack the slow ones."""
FEWEST_PERIODS = 10
_LEAST_ON_CPU = 90


def doubt_about(runs: Sequence[Point]) -> str | None:
    """`runs` are one or more runs of one set-up. Gives the cause and the cure."""
    periods = [min(_means(point, "memguard_periods"), default=FEWEST_PERIODS) for point in runs]
    if sum(periods) < FEWEST_PERIODS:
        return (
            f"the victim was measured for under {FEWEST_PERIODS} of MemGuard's periods; "
            "take more samples"
        )
    if any(pause for point in runs for pause in _means(point, "long_pause")):
        return "the victim was measured for under four of a stressor's cycles; take more samples"
    if any(rate == 0 for point in runs for rate in _means(point, "rate")):
        return "a stressor was idle for as long as the victim was measured; take more samples"
    if any(share < _LEAST_ON_CPU for point in runs for share in _means(point, "on_cpu")):
        return (
            f"a stressor had its CPU for under {_LEAST_ON_CPU}% of the time; "
            "stop the machine's other work"
        )
    return None


def _means(point: Point, kind: str) -> Iterator[float]:
    return (each.mean for name, each in point.metrics.items() if name.rpartition(".")[2] == kind)
