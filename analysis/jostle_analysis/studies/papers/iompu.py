"""The figures of Münch et al."""

from functools import partial

from jostle_analysis.plotting.charts import Chart, Value
from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.separation import COST_LABELS, SEPARATIONS
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.results.terms import CASE
from jostle_analysis.studies.on_board.separation import VARIED, separation_costs
from jostle_analysis.studies.papers.figure import PaperFigure, Reproduction, charted

_AXES = CASE, "victim.operation", "victim.packets"
_CLAIMS = {"time": "100 * ({}.latency.mean / ...", "rate": "100 * (1 - {}.throughput.mean / ..."}


def _costs(kind: str, source: Reproduction, result: ExperimentResult) -> Drawing | None:
    points = {tuple(result.setting(p, key) for key in VARIED): p for p in result.points}
    panels: dict[str, dict[str, list[Value]]] = {}
    for (separation, operation, where), curve in separation_costs(result).items():
        values = panels.setdefault(separation, {}).setdefault(operation + where, [])
        for cost in curve:
            point = points[separation, operation, cost.packets]
            patterns = kind, _CLAIMS[kind]
            marks = [v for each in patterns for v in source.published_at(result.name, point, each)]
            excess = getattr(cost, kind)
            values.append(Value(cost.packets, excess.value, marks, excess.margin))
    charts = (
        Chart("Packets of 128 B", COST_LABELS[kind], series, SEPARATIONS[name], x_base=2)
        for name, series in panels.items()
    )
    return charted(charts, result.label)


_AGAINST = (
    "against no separation, with 95% intervals. The paper's software ran on another hypervisor, so "
    "only the shape of that curve is judged."
)
FIGURES = (
    PaperFigure(
        "Fig. 8",
        "fig8-transfer-time",
        f"The time of a transfer {_AGAINST}",
        "iompu-overhead",
        _AXES,
        partial(_costs, "time"),
    ),
    PaperFigure(
        "Fig. 9",
        "fig9-transfer-rate",
        f"The rate of a transfer {_AGAINST}",
        "iompu-overhead",
        _AXES,
        partial(_costs, "rate"),
    ),
)
