"""Whether a kernel is done sooner on the host, or on the cluster with a copy or a mapping."""

from jostle_analysis.base.wording import number
from jostle_analysis.plotting.offloads import SIZE, phase_drawings, sharing_drawings
from jostle_analysis.plotting.panels import grouped_by_sweep_step
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.wording import coordinates_in_words, in_brackets, variant_in_words
from jostle_analysis.studies.conclusions import Conclusions, captioned
from jostle_analysis.studies.on_board import latency
from jostle_analysis.studies.study import Study


def conclude(result: ExperimentResult) -> Conclusions:
    timed = result.having("kernel_cycles")
    if not timed:
        return latency.conclude(result)
    groups = grouped_by_sweep_step(result, timed)
    if SIZE in result.axes:
        nominal = [each for each in groups if result.is_nominal_at(each[0])]
        groups = nominal or groups[-1:]
    figures = captioned(
        "Where the host's time goes, from the first flush until it has the result.",
        phase_drawings(result, groups),
    ) + captioned("The time to copy or to map the inputs.", sharing_drawings(result), "sharing")
    answer, fastest = [], {}
    for coordinates, points in groups:
        ranked = sorted(points, key=_cycles)
        first, *others = (f"{variant_in_words(p)} ({number(_cycles(p))})" for p in ranked)
        then = f", then {', '.join(others)}" if others else ""
        answer.append(f"Fastest{in_brackets(coordinates)}, in the host's cycles: {first}{then}.")
        fastest[coordinates_in_words(coordinates) or "all"] = variant_in_words(ranked[0])
    return Conclusions(answer, {"fastest_mode": fastest}, figures)


def _cycles(point: Point) -> float:
    return point.metrics["latency_cycles"].mean


STUDY = Study("Whether a kernel is done sooner on the host or on the cluster", conclude)
