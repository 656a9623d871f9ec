"""The figures and tables of Bechtel and Yun. A gang's own folder has its tracks and times."""

from functools import partial
from textwrap import fill

from jostle_analysis.plotting.charts import Chart, Value
from jostle_analysis.plotting.files import Drawing
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.results.terms import CASE
from jostle_analysis.studies.papers.figure import PaperFigure, Reproduction, charted, published

_EXPERIMENT = "llc-banks"
_LETTERS = 22
_QUANTITIES = {"m": "Median error", "%": "Frames", "ms": "Time", "MB/s": "Bandwidth"}


def _stressors(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    series = source.series(
        result,
        result.contended(),
        lambda point: str(point.axes.get(CASE, "ours")),
        lambda point: (point.scenario, point.slowdown),
    )
    chart = Chart("Stressor", "Mean latency (times solo)", series)
    return charted([chart], result.label, first_style=0)


def _case_study(
    prefixes: tuple[str, ...], source: Reproduction, _: ExperimentResult
) -> Drawing | None:
    """The claims whose names start so, once a run of the real case study has settled them."""
    by_unit: dict[str, dict[str, list[Value]]] = {}
    label = ""
    for claim, verdict in zip(source.paper.claims, source.verdicts, strict=True):
        if claim.claim.startswith(prefixes) and verdict.obtained is not None:
            name = claim.claim.partition(": ")[2].removeprefix("the ")
            group, series = name.partition("'s median error ")[::2]
            value = Value(fill(group, _LETTERS), verdict.obtained, [published(claim)])
            by_unit.setdefault(claim.unit, {}).setdefault(series or "ours", []).append(value)
            label = verdict.note.partition(".")[0].lower()  # the gang's own, which starts each note
    charts = [
        Chart("", f"{_QUANTITIES.get(unit, 'Value')} ({unit})", series)
        for unit, series in by_unit.items()
    ]
    return charted(charts, label, columns=1)


def _of_case_study(number: str, name: str, caption: str, *prefixes: str) -> PaperFigure:
    drawing = partial(_case_study, prefixes or (f"{number}:",))
    return PaperFigure(number, name, caption, _EXPERIMENT, [CASE], drawing)


FIGURES = (
    PaperFigure(
        "Fig. 2",
        "fig2-stressors",
        "The paper's ten stressors beside a pointer chase. The paper plots a camera track's error "
        "instead, and finds the last two the worst. Only that order can be compared.",
        _EXPERIMENT,
        [CASE],
        _stressors,
    ),
    _of_case_study(
        "Figs. 2, 3 and 5",
        "fig2-fig3-fig5-values",
        "The values that the paper's text gives for these figures.",
        "Fig.",
    ),
    _of_case_study("Table III", "table3-stressor-bandwidth", "The stressors' bandwidth."),
    _of_case_study("Table IV", "table4-inference", "The mean time of an inference."),
    _of_case_study("Table V", "table5-track-error", "The median error of each camera track."),
)
