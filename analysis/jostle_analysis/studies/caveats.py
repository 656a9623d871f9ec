"""What a reader must know before trusting an answer."""

from jostle_analysis.result import ON_ANOTHER_BOARD, SIMULATED, ExperimentResult, Point
from jostle_analysis.wording import in_brackets

_UNMODELLED = {"qos": "AxQOS"}
_FEWEST_PERIODS = 10
_MOST_SPILLED = 0.25
_LEAST_ON_CPU = 90


def caveats(result: ExperimentResult) -> list[str]:
    brief = [point for point in result.points if _is_brief(point)]
    astray = [point for point in result.points if _misses_its_target(result, point)]
    return [
        *_unmodelled(result),
        *_other_clock(result),
        *_several_boards(result),
        *_about(
            [p for p in result.points if result.control_of(p).void == ON_ANOTHER_BOARD],
            f"{ON_ANOTHER_BOARD}, so there is no slowdown to give; run the experiment again",
        ),
        *_about(
            [point for point in result.points if _is_preempted(point)],
            f"a stressor had its CPU for under {_LEAST_ON_CPU}% of the time, so the machine was "
            "busy with other work, and an effect may be understated",
        ),
        *_about(
            brief,
            f"the victim was measured for under {_FEWEST_PERIODS} of MemGuard's periods, so the "
            "result depends on where in a period it began; take more samples",
        ),
        *_about(
            astray,
            "a stressor that aims at the L2 spills into DRAM, by its counters; it does not fit its "
            "share of the cache",
        ),
    ]


def _about(points: list[Point], problem: str) -> list[str]:
    if not points:
        return []
    first = f"{points[0].scenario}{in_brackets(points[0].axes)}"
    others = f" and {len(points) - 1} more points" if len(points) > 1 else ""
    return [f"With {first}{others}, {problem}."]


def _is_brief(point: Point) -> bool:
    periods = (m.mean for key, m in point.metrics.items() if key.endswith("memguard_periods"))
    return min(periods, default=_FEWEST_PERIODS) < _FEWEST_PERIODS


def _is_preempted(point: Point) -> bool:
    shares = (metric.mean for key, metric in point.metrics.items() if key.endswith(".on_cpu"))
    return min(shares, default=100) < _LEAST_ON_CPU


def _misses_its_target(result: ExperimentResult, point: Point) -> bool:
    return any(
        point.metrics[f"{name}.dram_bandwidth"].mean
        > _MOST_SPILLED * point.metrics[f"{name}.llc_bandwidth"].mean
        for name in result.stressors_of(point)
        if str(result.setting(point, f"stressors.{name}.target")).startswith("llc")
        and {f"{name}.llc_bandwidth", f"{name}.dram_bandwidth"} <= point.metrics.keys()
    )


def _unmodelled(result: ExperimentResult) -> list[str]:
    """Without these, a knob that does nothing here would read as one that does nothing at all."""
    if result.label != SIMULATED:
        return []
    workloads = ["victim", *(f"stressors.{name}" for name in result.experiment["stressors"])]
    return [
        f"The virtual board does not model {feature}, so {workload}.{parameter} has no effect "
        "here; only a real board can show one."
        for workload in workloads
        for parameter, feature in _UNMODELLED.items()
        if any(result.setting(point, f"{workload}.{parameter}") for point in result.points)
    ]


def _several_boards(result: ExperimentResult) -> list[str]:
    if len(result.boards) < 2:
        return []
    return [
        f"The points ran on {' and '.join(result.boards)}. A slowdown compares two points of one "
        "board, but the times of different boards may differ by themselves."
    ]


def _other_clock(result: ExperimentResult) -> list[str]:
    master = f"board.masters.{result.setting(result.points[0], 'victim.master')}"
    clocks = {result.setting(point, "fabric.clock") for point in result.points}
    if len(clocks) < 2 or result.setting(result.points[0], f"{master}.kind") != "pcie":
        return []
    return [f"fabric.clock does not drive the PCIe system; to vary its rate, set {master}.clock."]
