"""Figs. 2 to 6 and Tables III to V of Bechtel and Yun, from a study's runs."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from jostle_analysis.base.wording import number
from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.plotting.gangs import draw_execution_times, draw_gpu_levels
from jostle_analysis.plotting.trajectories import draw_error_boxes, draw_trajectories
from jostle_analysis.readers.trajectories import TrajectoryError
from jostle_analysis.results.gangs.cases import ATTACKS, DNN, FRAME_RATE, GPU_LEVELS
from jostle_analysis.results.gangs.outputs import PERIOD_MS, Outputs
from jostle_analysis.results.manifest.gang import CaseStudy
from jostle_analysis.studies.conclusions import Conclusions, DataTable, Row

_STAND_IN = (
    "These are stand-ins: Jostle's own small odometry on a generated scene, and a matrix product "
    "on a CPU for the DNN. They say nothing of OV2SLAM or of a Jetson."
)
_BESIDE_SLAM = {"Solo": "solo", "+DoS": "dos", "+DNN": "dnn"}
_THREADS = {
    "front-end": _BESIDE_SLAM,
    "mapping": _BESIDE_SLAM,
    "state-optimization": _BESIDE_SLAM,
    DNN: {"Solo": "dnn-alone", "+SLAM": "dnn", "+SLAM&DoS": "co-run"},
}
_TRAJECTORIES = {
    "fig3-tracks": (
        "Fig. 3. The track beside the DNN, and beside the stressors too.",
        {"Solo": "solo", "+DNN": "dnn", "+DNN&DoS": "co-run"},
    ),
    "fig6-tracks": (
        "Fig. 6. The track beside both, without RT-Gang++ and with it.",
        {"Solo": "solo", "Co-run": "co-run", "RT-Gang++": "rt-gang"},
    ),
}
_TABLE_V = {"Solo": "solo", "RT-Gang++, GPU free": "rt-gang-no-gpu", "RT-Gang++": "rt-gang"}


def conclude_case_study(
    folder: Path, study: CaseStudy, gpu_level: int | None, label: str
) -> Conclusions:
    outputs = Outputs(folder, study, gpu_level)
    is_stand_in = study.frames is not None
    conclusions = Conclusions([_STAND_IN] * is_stand_in, {"stand_in": is_stand_in})
    _add_tracks(conclusions, outputs, label)
    threads = [name for name in _THREADS if not (is_stand_in and name == "state-optimization")]
    _add_times(conclusions, outputs, threads, label)
    _add_tables(conclusions, outputs)
    conclusions.figures.sort(key=lambda figure: figure.name)

    conclusions.answer += dict.fromkeys(note for run in outputs.runs.values() for note in run.notes)
    if gpu_level is None:
        conclusions.answer.append("There is no Fig. 5, since the file sets no gpu.level.")
    for reason, cases in outputs.gaps.items():
        more = f" and {len(cases) - 3} more" if len(cases) > 3 else ""
        conclusions.answer.append(f"Missing from {', '.join(cases[:3])}{more}: {reason}.")
    conclusions.findings["missing"] = dict(outputs.gaps)
    conclusions.failure = next(iter(outputs.failures()), None)
    return conclusions


def _tracks(outputs: Outputs, cases: Mapping[str, str]) -> dict[str, TrajectoryError]:
    return {title: track for title, case in cases.items() if (track := outputs.track(case))}


def _add_tracks(conclusions: Conclusions, outputs: Outputs, label: str) -> None:
    if tracks := _tracks(outputs, {"Solo": "solo"} | {name: name for name in ATTACKS}):
        caption = "Fig. 2. The error of each pose beside each stressor; whiskers span them all."
        drawing = partial(draw_error_boxes, tracks, label)
        conclusions.figures.append(LazyFigure(drawing, caption, "fig2-track-error"))
    for name, (caption, cases) in _TRAJECTORIES.items():
        if tracks := _tracks(outputs, cases):
            drawing = partial(draw_trajectories, tracks, label)
            conclusions.figures.append(LazyFigure(drawing, caption, name))
    if tracks := _tracks(outputs, _TRAJECTORIES["fig6-tracks"][1]):
        results = "; ".join(
            f"{title} {number(track.statistics['median'])} m, from {_frames(track):.0f}% of frames"
            for title, track in tracks.items()
        )
        conclusions.answer.append(f"Median error, from one run each: {results}.")

    rows = []
    for case in outputs.cases:
        if track := outputs.track(case.name, case.sequence):
            row = {name: track.statistics[name] for name in ("median", "rmse", "max")}
            row |= {"coverage_pct": 100 * track.coverage, "frames_pct": _frames(track)}
            rows.append({"sequence": case.sequence, "case": case.name} | row)
            # A partial track's errors are left out, so that no claim is judged by them.
            found = {"frames_pct": row["frames_pct"]} if track.is_partial else row
            conclusions.findings.setdefault("ate", {}).setdefault(case.sequence, {})[case.name] = (
                found
            )
    conclusions.tables.append(DataTable("summary", "Each track's error, in metres", rows))


def _frames(track: TrajectoryError) -> float:
    """The percentage of the camera's frames that have a pose."""
    seconds = track.reference.times[-1] - track.reference.times[0]
    return float(100 * len(track.errors) / (round(seconds * FRAME_RATE) + 1))


def _add_times(conclusions: Conclusions, outputs: Outputs, threads: list[str], label: str) -> None:
    panels: dict[str, dict[str, Any]] = {}
    for thread in threads:
        for title, case in _THREADS[thread].items():
            if (times := outputs.times(case, thread)) is not None:
                panels.setdefault(thread, {})[title] = times
    if panels:
        caption = "Fig. 4. The execution times of each thread."
        drawing = partial(draw_execution_times, panels, label)
        conclusions.figures.append(LazyFigure(drawing, caption, "fig4-execution-times"))
    levels = {level: _inference(outputs, f"gpu-{level}") for level in range(GPU_LEVELS)}
    if means := {level: mean for level, mean in levels.items() if mean is not None}:
        caption = "Fig. 5. The DNN alone, at each level of the GPU's throttle."
        drawing = partial(draw_gpu_levels, means, PERIOD_MS, label)
        conclusions.figures.append(LazyFigure(drawing, caption, "fig5-gpu-throttle"))
    cases = "dnn-alone", "dnn", "co-run", "rt-gang", f"gpu-{GPU_LEVELS - 1}"
    conclusions.findings["inference_ms"] = {case: _inference(outputs, case) for case in cases}


def _inference(outputs: Outputs, case: str) -> float | None:
    times = outputs.times(case, DNN)
    return None if times is None else float(times.mean())


def _add_tables(conclusions: Conclusions, outputs: Outputs) -> None:
    cases = {"Solo": "dos-alone", "Co-run": "co-run", "RT-Gang++": "rt-gang"}
    by_core = {title: outputs.bandwidths(case) for title, case in cases.items()}
    bandwidths: list[Row] = [
        {"core": core} | {title: found.get(core) for title, found in by_core.items()}
        for core in sorted({core for found in by_core.values() for core in found})
    ]
    conclusions.findings["stressor_mb_s"] = {
        case: {f"core{core}": value for core, value in by_core[title].items()}
        for title, case in cases.items()
    }
    inferences = [
        {"case": title, "mean (ms)": _inference(outputs, case)}
        for title, case in (cases | {"Solo": "dnn-alone"}).items()
    ]
    names = {case.name for case in outputs.cases}
    errors = [
        {"sequence": sequence}
        | {t: _median(outputs.track(c, sequence)) for t, c in _TABLE_V.items() if c in names}
        for sequence in outputs.sequences
    ]
    conclusions.tables += [
        DataTable("table-3", "Table III. The stressors' bandwidth, in MB/s", bandwidths),
        DataTable("table-4", "Table IV. The DNN's inference time", inferences),
        DataTable("table-5", "Table V. The median error, in metres", errors),
    ]


def _median(track: TrajectoryError | None) -> float | str | None:
    if track is None:
        return None
    return f"covers only {track.coverage:.0%}" if track.is_partial else track.statistics["median"]
