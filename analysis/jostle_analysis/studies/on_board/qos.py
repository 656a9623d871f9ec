"""What bandwidth the victim gets as a QoS regulator's limit rises."""

import re
from functools import partial
from typing import Any

from jostle_analysis.base.units import parse_quantity
from jostle_analysis.base.wording import number
from jostle_analysis.plotting.panels import grouped
from jostle_analysis.plotting.qos import QosCurve, draw_qos_curves
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import SOLO
from jostle_analysis.results.wording import coordinates_in_words
from jostle_analysis.studies.conclusions import Conclusions, captioned
from jostle_analysis.studies.study import Study

LEVELS = 4096  # the level that would allow one transaction in each cycle

_AVERAGE = re.compile(r"qos\.([^.]+)\.(level|rate)")
_LEAST_SHARE = 0.9  # of the limit


def conclude(result: ExperimentResult) -> Conclusions:
    axis = next(filter(None, map(_AVERAGE.fullmatch, result.axes)), None)
    points = result.having("throughput")
    if axis is None or not points:
        return Conclusions(["This study needs a DMA victim, and a sweep of a QoS level or rate."])
    key, master, form = axis[0], axis[1], axis[2]
    others = [each for each in result.axes if each != key]
    curves = [
        _curve(scenario, coordinates, own, key)
        for scenario in result.scenarios
        for coordinates, own in grouped([p for p in points if p.scenario == scenario], others)
    ]
    setting = f"QoS {form} of {master}" + (" (MB/s)" if form == "rate" else "")
    caption = "The victim's bandwidth under each limit, and with the regulator off."
    slope = None
    answer = []
    findings: dict[str, Any] = {}
    if _is_victims_master(result, points[0], master):
        slope = level_bandwidth(result, points[0]) if form == "level" else 1
        caption += " The limit is the level times the burst times the clock, over 4096."
        if form == "level":
            findings["qos_mb_per_s_per_level"] = round(slope, 4)
            answer.append(f"Each QoS level allows {master} {number(slope)} MB/s.")
    answer += [_in_words(curve, form, slope) for curve in curves]
    figure = partial(draw_qos_curves, curves, setting, slope, result.label)
    return Conclusions(answer, findings, captioned(caption, [figure]))


def _is_victims_master(result: ExperimentResult, point: Point, master: str) -> bool:
    victims = str(result.setting(point, "victim.master"))
    return victims.casefold().replace("_", "-") == master.casefold().replace("_", "-")


def level_bandwidth(result: ExperimentResult, point: Point) -> float:
    regulator = f"board.masters.{result.setting(point, 'victim.master')}.regulator"
    burst = parse_quantity(result.setting(point, f"{regulator}.burst"), "size")
    clock = parse_quantity(result.setting(point, f"{regulator}.clock"), "frequency")
    return burst * clock / LEVELS / 1e6


def _curve(scenario: str, coordinates: dict[str, Any], points: list[Point], key: str) -> QosCurve:
    bandwidths = {_as_number(p.axes[key]): p.metrics["throughput"].mean for p in points}
    unregulated = bandwidths.pop(0, None)
    words = [scenario] * (scenario != SOLO or not coordinates) + [coordinates_in_words(coordinates)]
    return QosCurve(", ".join(filter(None, words)), bandwidths, unregulated)


def _as_number(setting: int | str) -> float:
    return parse_quantity(setting, "bandwidth") / 1e6 if isinstance(setting, str) else setting


def _in_words(curve: QosCurve, form: str, slope: float | None) -> str:
    unit = " MB/s" if form == "rate" else ""
    clauses = []
    if curve.regulated and slope:
        followed = [s for s, got in curve.regulated.items() if got >= _LEAST_SHARE * slope * s]
        clauses.append(
            f"at least {_LEAST_SHARE:.0%} of its limit up to a {form} of {max(followed):g}{unit}"
            if followed
            else f"under {_LEAST_SHARE:.0%} of every limit"
        )
    elif curve.regulated:
        strictest = min(curve.regulated)
        got = number(curve.regulated[strictest])
        clauses.append(f"{got} MB/s at a {form} of {strictest:g}{unit}")
    if curve.unregulated is not None:
        clauses.append(f"{number(curve.unregulated)} MB/s with the regulator off")
    return f"{curve.name}: the victim gets {', and '.join(clauses)}."


STUDY = Study("The victim's bandwidth against a QoS regulator's limit", conclude)
