"""What each way of separating a card's functions costs, against none."""

import math
from functools import partial
from typing import Any

from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.plotting.separation import Cost, Costs, Excess, draw_costs
from jostle_analysis.results.metrics import Metric
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import CASE, Table
from jostle_analysis.results.wording import in_brackets
from jostle_analysis.studies.conclusions import Conclusions
from jostle_analysis.studies.on_board import latency
from jostle_analysis.studies.study import Study

PUBLISHED_TIME_PCT = {"write": 0.49, "read": 0.86}
"""The time that the IOMPU of Münch et al. adds to a transfer, in percent."""

_NAMES = {"iompu": "The IOMPU", "software": "Software"}
VARIED = "victim.separation", "victim.operation", "victim.packets"
_CAPTIONS = {
    "time": "Transfer time, from the first register to the end of the interrupt's work.",
    "rate": "Transfer rate.",
    "cpu": "The core's time in a transfer, which leaves out its wait for the interrupt.",
}


def conclude(result: ExperimentResult) -> Conclusions:
    costs = separation_costs(result)
    if not costs:
        return latency.conclude(result)
    answer: list[str] = []
    findings: dict[str, Any] = {}
    for (separation, operation, where), curve in costs.items():
        shortest, longest = curve[0], curve[-1]
        time, cpu = longest.time.value, longest.cpu.value
        sentence = (
            f"{_NAMES[separation]} adds {time:z.2f}% to a {operation} of {longest.packets} "
            f"packets{where}, and {cpu:z.1f}% to its CPU time"
        )
        if longest.time.margin:
            sentence += f" [95%: ±{longest.time.margin:.2f} and ±{longest.cpu.margin:.1f}]"
        if shortest is not longest:
            time, cpu = shortest.time.value, shortest.cpu.value
            sentence += f"; to one of {shortest.packets}, it adds {time:z.1f}% and {cpu:z.1f}%"
        answer.append(sentence + ".")
        if separation == "iompu":
            bound = PUBLISHED_TIME_PCT[operation]
            beyond = max((cost.packets for cost in curve if cost.time.value > bound), default=0)
            within = next((cost.packets for cost in curve if cost.packets > beyond), None)
            extent = f"from {within} packets on" if within else "at no length that was tried"
            answer[-1] += f" It is within the published {bound}% {extent}."
            findings.setdefault(f"iompu_{operation}_within_bound_from", within)
        elif bridged := {
            c.packets: c.time.value for c in costs.get(("iompu", operation, where), [])
        }:
            margins = [c.time.value - bridged[c.packets] for c in curve if c.packets in bridged]
            least = round(min(margins), 2) if margins else None
            findings.setdefault(f"software_{operation}_least_margin_pct", least)
    figures = [
        LazyFigure(
            partial(draw_costs, costs, kind, result.label),
            f"{caption} Against no separation, with 95% intervals.",
            "" if kind == "time" else kind,
        )
        for kind, caption in _CAPTIONS.items()
    ]
    return Conclusions(answer, findings, figures)


def separation_costs(result: ExperimentResult) -> Costs:
    """Compares each point with the most similar one that has no separation."""
    alike: dict[tuple[Any, ...], dict[str, list[Point]]] = {}
    for point in result.points:
        separation, operation, packets = (result.setting(point, key) for key in VARIED)
        if operation not in PUBLISHED_TIME_PCT or not isinstance(packets, int):
            continue  # a victim of another kind
        identity = operation, packets, in_brackets(_other_coordinates(result, point))
        alike.setdefault(identity, {}).setdefault(separation, []).append(point)

    costs: Costs = {}
    for (operation, packets, _), points in alike.items():
        baselines = points.get("none", [])
        for separation, point in ((s, p) for s in _NAMES if baselines for p in points.get(s, [])):
            plain = min(baselines, key=partial(_distance, result, point))
            if "cpu_time" not in point.metrics or "cpu_time" not in plain.metrics:
                continue
            case, against = point.axes.get(CASE), plain.axes.get(CASE)
            coordinates = {CASE: case} if len(points[separation]) > 1 else {}
            coordinates |= _other_coordinates(result, point)
            coordinates |= {"against": against} if len(baselines) > 1 and against != case else {}
            curve = costs.setdefault((separation, operation, in_brackets(coordinates)), [])
            curve.append(_cost(packets, point.metrics, plain.metrics))
    order = sorted(costs, key=lambda key: list(_NAMES).index(key[0]))
    return {key: sorted(costs[key]) for key in order}


def _other_coordinates(result: ExperimentResult, point: Point) -> Table:
    others = {key: to for key, to in point.axes.items() if key not in (*VARIED, CASE)}
    return others | ({"scenario": point.scenario} if len(result.scenarios) > 1 else {})


def _distance(result: ExperimentResult, point: Point, other: Point) -> tuple[bool, int]:
    keys = point.settings.keys() | other.settings.keys()
    differing = sum(result.setting(point, key) != result.setting(other, key) for key in keys)
    return point.axes.get(CASE) != other.axes.get(CASE), differing


def _cost(packets: int, own: dict[str, Metric], plain: dict[str, Metric]) -> Cost:
    time, cpu = (_excess(own[name], plain[name]) for name in ("latency", "cpu_time"))
    rate = Excess(100 * time.value / (100 + time.value), time.margin / (1 + time.value / 100) ** 2)
    return Cost(packets, time, rate, cpu)


def _excess(own: Metric, plain: Metric) -> Excess:
    margin = math.hypot(own.least_spread, plain.least_spread)
    return Excess(100 * (own.mean / plain.mean - 1), 100 * margin / plain.mean)


STUDY = Study("What each way of separating a card's functions costs", conclude)
