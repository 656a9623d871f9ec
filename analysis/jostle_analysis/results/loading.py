"""Reads a result folder: its manifest, and each point's metrics from the raw files."""

from dataclasses import replace
from pathlib import Path

from jostle_analysis.base.statistics import Ratio, unpaired_ratio
from jostle_analysis.base.units import parse_quantity
from jostle_analysis.readers.records import PointDump, read_log
from jostle_analysis.results.manifest import RunManifest, read_manifest
from jostle_analysis.results.manifest.run import BoardEntry, ComputedEntry
from jostle_analysis.results.metrics import Metric, kind_of, metric, prefix_of
from jostle_analysis.results.metrics.computed import read_computed
from jostle_analysis.results.metrics.deadlines import with_slack
from jostle_analysis.results.metrics.packets import lost_packets, packet_metrics
from jostle_analysis.results.metrics.point import point_metrics, pooled_metrics
from jostle_analysis.results.metrics.refresh import Refresh
from jostle_analysis.results.metrics.repeats import combined, repeats_in, void_of
from jostle_analysis.results.paths import (
    CAPTURE,
    FAILURE_NOTE,
    LOG,
    WAITS,
    board_of,
    computed_path,
    raw_path,
)
from jostle_analysis.results.result import RESUME, ExperimentResult, Point, Result
from jostle_analysis.results.systems import by_victim
from jostle_analysis.results.terms import COMPUTED, SOLO, VICTIM

_CLOCK_TOLERANCE = 0.02


def load_result(folder: Path | str) -> Result:
    """Reads a folder that `jostle run` or `jostle reproduce` wrote."""
    folder = Path(folder)
    manifest = read_manifest(folder, RunManifest)
    experiments = {
        name: _load_computed(folder, name, entry)
        if isinstance(entry, ComputedEntry)
        else _load_experiment(folder, name, manifest.label, entry)
        for name, entry in manifest.experiments.items()
    }
    return Result(folder, manifest, experiments)


def _load_experiment(folder: Path, name: str, label: str, entry: BoardEntry) -> ExperimentResult:
    result = ExperimentResult(name, label, entry.experiment, entry.board, [], entry.defaults)
    for number, listed in enumerate(entry.points):
        capture, waits = (raw_path(folder, name, number, each) for each in (CAPTURE, WAITS))
        point = Point(
            number,
            listed.scenario,
            listed.axes,
            listed.settings,
            {},
            None,
            capture if capture.exists() else None,
            listed.seed,
            flow_analysis=listed.flow_analysis,
            jobs=listed.jobs,
            board=board_of(folder, name, number),
            waits=waits if waits.exists() else None,
        )
        repeats = _read_repeats(raw_path(folder, name, number, LOG), number, listed.seeds)
        result.points.append(_with_metrics(result, point, repeats, listed.is_split))
    points = {point.number: point for point in result.points}
    for victim, view in by_victim(result).items():
        for point in view.points:
            slowdowns, ratio = _slowdowns(view, point)
            whole = points[point.number]
            points[point.number] = replace(
                whole,
                metrics=whole.metrics | {prefix_of(victim) + k: m for k, m in slowdowns.items()},
                slowdown_interval=ratio if victim == VICTIM else whole.slowdown_interval,
                slowdown_intervals=whole.slowdown_intervals | {victim: ratio},
            )
    return replace(result, points=list(points.values()))


def _with_metrics(
    result: ExperimentResult, point: Point, repeats: list[PointDump], is_split: bool
) -> Point:
    last, refresh = repeats[-1], _refresh(result, point)
    point = replace(point, missing=last.missing, is_skipped=last.is_skipped)
    line = parse_quantity(result.setting(point, "board.cache.line") or "64B", "size")
    deadlines = {label: job.deadline_ns for label, job in point.jobs.items()}
    each = [point_metrics(dump, refresh, line, deadlines) for dump in repeats]
    problems = [void_of(repeats), *(_clock_problem(result, point, metrics) for metrics in each)]
    if flows := point.flow_analysis:
        problems += [lost_packets(metrics, flows.flows) for metrics in each]
    if void := next(filter(None, problems), None):
        return replace(point, void=void)
    if flows:
        each = [packet_metrics(metrics, flows.flows, last.timer_hertz) for metrics in each]
    control = with_slack(pooled_metrics(last, line, True, deadlines))
    return replace(point, metrics=with_slack(combined(each, is_split)), control=control)


def _load_computed(folder: Path, name: str, entry: ComputedEntry) -> ExperimentResult:
    path, listed, void = computed_path(folder, name), entry.points, None
    values = read_computed(path, entry.experiment["study"])
    if values is None or len(values) != len(listed):
        values, void = [{} for _ in listed], f"{path.name} is missing or damaged; {RESUME}"
    points = [
        Point(number, SOLO, point.axes, {}, metrics, void, None, point.seed)
        for number, (point, metrics) in enumerate(zip(listed, values, strict=True))
    ]
    return ExperimentResult(name, COMPUTED, entry.experiment, {}, points)


def _read_repeats(log: Path, number: int, seeds: list[int]) -> list[PointDump]:
    if not log.exists():
        note = log.with_suffix(f".{FAILURE_NOTE}")
        reason = note.read_text(errors="replace").strip() if note.exists() else "it has not run yet"
    elif (repeats := repeats_in(read_log(log), number, seeds)) is None:
        reason = f"{log.name} does not hold this point"
    elif repeats[-1].intact:
        return repeats
    else:
        reason = str(repeats[-1].void)
    return [PointDump(number, seeds[0], 0, void=f"{reason}; {RESUME}")]


def _refresh(result: ExperimentResult, point: Point) -> Refresh | None:
    if (clock := result.setting(point, "board.dram.clock")) is None:
        return None
    cycle = 1e9 / parse_quantity(clock, "frequency")
    return Refresh(
        cycle * result.setting(point, "board.dram.refresh_interval_cycles"),
        cycle * result.setting(point, "board.dram.refresh_cycles"),
    )


def _clock_problem(
    result: ExperimentResult, point: Point, metrics: dict[str, Metric]
) -> str | None:
    """Why the point is void, if the measured fabric clock is not the one that was set. Every
    comparison across clocks would then be false."""
    wanted = result.setting(point, "fabric.clock")
    for name, found in metrics.items():
        if kind_of(name) == "clock" and found.unit == "MHz":
            error = found.mean * 1e6 / parse_quantity(wanted, "frequency") - 1
            if abs(error) > _CLOCK_TOLERANCE:
                return f"the fabric clock ran at {found.mean:.2f} MHz instead of {wanted}"
    return None


def _slowdowns(result: ExperimentResult, point: Point) -> tuple[dict[str, Metric], Ratio | None]:
    own, control = point.metrics.get("latency"), result.control_of(point).metrics.get("latency")
    if own is None or control is None or control.mean <= 0:
        return {}, None
    ratio, values = point.paired_slowdown, {"slowdown": own.mean / control.mean}
    trials, controls = own.draw_means, control.draw_means
    if not ratio and own is not control and trials is not None and controls is not None:
        ratio = unpaired_ratio(values["slowdown"], trials, controls)
    if ratio:
        values = {"slowdown": ratio.value, "slowdown_low": ratio.low, "slowdown_high": ratio.high}
    return {name: metric("x solo", value) for name, value in values.items()}, ratio
