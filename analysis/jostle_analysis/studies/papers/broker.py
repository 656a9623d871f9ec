"""The figures and tables of Schwäricke et al."""

import re
from dataclasses import replace

from jostle_analysis.base.wording import value_in_words
from jostle_analysis.plotting.charts import Chart, Value
from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.published import Published
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import CASE
from jostle_analysis.schedulability.flows import PAPER_OVERHEADS, SYMBOLS
from jostle_analysis.studies.on_board.overheads import STEPS
from jostle_analysis.studies.on_board.qos import LEVELS, level_bandwidth
from jostle_analysis.studies.papers.figure import PaperFigure, Reproduction, charted, the_studys_own

_BUDGET, _CORES = "memguard.budget", "stressors.ustress.cores"
_LEVEL, _CHUNK = "qos.lpd-dma.level", "victim.payload"
_TRAFFIC = "ustress.dram_bandwidth"
_TOTAL_BUDGET = "Total budget (L2 refills in a period)"
_OFF_BEYOND = 1.12  # where "off" stands, as a multiple of the greatest limit


def _with_off(limits: dict[int, int]) -> tuple[dict[int, float], dict[float, str]]:
    """The x of each point's limit, with 0 (no limit) beyond the others, and the axis's labels."""
    top = max(limits.values(), default=0)
    off, step = _OFF_BEYOND * top, 50 * max(top // 250, 1)
    ticks = {float(tick): str(tick) for tick in range(0, top + 1, step)} | {off: "off"}
    return {number: limit or off for number, limit in limits.items()}, ticks


def _total_budget(point: Point) -> int:
    return round(
        sum(m.mean for key, m in point.metrics.items() if key.endswith(".memguard_budget"))
    )


def _memguard(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    points = result.having(_TRAFFIC)
    charts = []
    for cores in dict.fromkeys(str(result.setting(point, _CORES)) for point in points):
        own = [point for point in points if str(result.setting(point, _CORES)) == cores]
        along, ticks = _with_off({point.number: _total_budget(point) for point in own})
        series = source.series(
            result,
            own,
            lambda _: "USTRESS",
            lambda point: (along[point.number], point.metrics[_TRAFFIC].mean),  # noqa: B023
            f"{{}}.{_TRAFFIC}.mean",
        )
        title = "One core" if cores == "1" else f"{cores} cores together"
        charts.append(Chart(_TOTAL_BUDGET, "Bandwidth (MB/s)", series, title, ticks=ticks))
    return charted(charts, result.label)


def _dma_bandwidth(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    points = result.having("throughput")
    levels = {point.number: result.setting(point, _LEVEL) or 0 for point in points}
    if not any(levels.values()):
        return None
    along, ticks = _with_off(levels)
    series = source.series(
        result,
        points,
        lambda point: f"{value_in_words(result.setting(point, _CHUNK))} chunks",
        lambda point: (along[point.number], point.metrics["throughput"].mean),
        "{}.throughput.mean",
    )
    top = max(levels.values())
    limit = {"Eq. 1's limit": ([0.0, top], [0.0, top * level_bandwidth(result, points[0])])}
    chart = Chart("QoS level", "DMA bandwidth (MB/s)", series, ticks=ticks, lines=limit)
    return charted([chart], result.label)


def _qos_table(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    """The paper's rows are the points for which it gives a core's bandwidth."""
    of_a_core = f"{{}}.{_TRAFFIC}.mean / ..."
    rows = [p for p in result.having(_TRAFFIC) if source.published_at(result.name, p, of_a_core)]
    rows.sort(key=_total_budget)

    def bars(points: list[Point], metric: str, pattern: str) -> dict[str, list[Value]]:
        def place(point: Point) -> tuple[str, float]:
            sharing = sum(key.endswith(".memguard_budget") for key in point.metrics)
            share = max(sharing, 1) if metric == _TRAFFIC else 1
            return str(_total_budget(point)), point.metrics[metric].mean / share

        return source.series(result, points, lambda _: "ours", place, pattern)

    with_dma = [point for point in rows if "throughput" in point.metrics]
    charts = [
        Chart("Total budget", "A core's bandwidth (MB/s)", bars(rows, _TRAFFIC, of_a_core)),
        Chart(
            "Total budget",
            "DMA bandwidth (MB/s)",
            bars(with_dma, "throughput", "{}.throughput.mean"),
        ),
        _harmless_levels(source),
    ]
    return charted(charts, result.label, columns=3)


def _harmless_levels(source: Reproduction) -> Chart:
    """The levels stand evenly, since "off" is no number."""
    found = {
        match[1]: (level, source.claimed(f"findings.{name}"))
        for name, level in source.findings.items()
        if (match := re.fullmatch(r"harmless_qos_level_at_(\d+)", name))
    }
    theirs = (each.value for _, marks in found.values() for each in marks)
    levels = sorted({0, *theirs, *(level for level, _ in found.values())})
    values = [
        Value(total, levels.index(level), [replace(m, value=levels.index(m.value)) for m in marks])
        for total, (level, marks) in found.items()
    ]
    words = {0: "none", LEVELS: "off"}
    ticks = {float(at): words.get(int(level), f"{level:g}") for at, level in enumerate(levels)}
    series = {"ours": values} if values else {}
    return Chart("Total budget", "Highest harmless QoS level", series, ticks=ticks)


def _overheads(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    if not (table := source.findings.get("overheads_ns")):
        return None
    names = {symbol: f"{STEPS[symbol]} ({symbol})" for symbol in SYMBOLS}
    means = [
        Value(
            names[symbol],
            table[symbol]["mean"],
            source.claimed(f"findings.overheads_ns.{symbol}.mean"),
        )
        for symbol in SYMBOLS
    ]
    longest = [
        Value(
            names[symbol],
            table[symbol]["max"],
            [Published(getattr(PAPER_OVERHEADS, symbol).max / 1000)],
        )
        for symbol in SYMBOLS
    ]
    chart = Chart("Step", "Time (ns)", {"mean": means, "longest": longest})
    return charted([chart], result.label)


def _one_flow(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    def chart(own: ExperimentResult, metric: str, keys: tuple[str, str], title: str) -> Chart:
        statistic = "max" if metric == "latency" else "mean"
        series = source.series(
            own,
            own.having(metric),
            lambda _: "ours",
            lambda point: (
                "\n".join(value_in_words(own.setting(point, key)) for key in keys),
                point.metrics[metric].statistic(statistic),
            ),
            f"{{}}.{metric}.{statistic}",
        )
        return Chart("DMA bandwidth and packet size", f"{title} (ns)", series, own.label)

    keys = "flows.dma_bandwidth", "flows.flow.only.size"
    charts = [chart(result, "latency", keys, "Longest latency")]
    periods = source.result.experiments.get("broker-periods")
    if periods and set(periods.axes) <= {"dma_bandwidth", "size"}:
        charts.append(chart(periods, "period", ("dma_bandwidth", "size"), "Shortest period"))
    return charted(charts, result.label)


FIGURES = (
    PaperFigure(
        "Fig. 3",
        "fig3-memguard",
        "What USTRESS draws from DRAM under each MemGuard budget, write-backs included.",
        "memguard-sweep",
        [_CORES, _BUDGET],
        _memguard,
    ),
    PaperFigure(
        "Fig. 4",
        "fig4-dma-bandwidth",
        "The DMA engine's bandwidth at each QoS level, and with its regulator off. The published "
        "values at a level are Table I's, for which the paper names no chunk size.",
        "qos-sweep",
        [_CHUNK, _LEVEL],
        _dma_bandwidth,
    ),
    PaperFigure(
        "Fig. 5",
        "fig5-schedulability",
        "The share of random flow sets that the analysis admits. The paper's text gives the order "
        "of the curves, and no value.",
        "broker-schedulability",
        ["size", "dma_bandwidth", "flows", "utilisation"],
        the_studys_own,
    ),
    PaperFigure(
        "Table I",
        "table1-qos-levels",
        "Three regulated cores beside a DMA engine, at the QoS level that the table gives for each "
        "budget. In the last panel, a bar above its star errs on the unsafe side.",
        "memguard-qos",
        [CASE, _BUDGET],
        _qos_table,
    ),
    PaperFigure(
        "Table II",
        "table2-overheads",
        "What each step of a packet's way costs. The paper timed another implementation.",
        "broker-overheads",
        [],
        _overheads,
    ),
    PaperFigure(
        "Table III",
        "table3-one-flow",
        "One flow's longest latency, and the shortest period that the analysis admits for it.",
        "broker-latency",
        ["flows.dma_bandwidth", "flows.flow.only.size"],
        _one_flow,
    ),
)
