"""The figures and tables of Koenig, Zelioli and Benini."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from jostle_analysis.plotting.charts import Chart, Value
from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.offloads import SIZE, phase_drawings
from jostle_analysis.plotting.panels import by_variant, grouped, grouped_by_sweep_step
from jostle_analysis.plotting.published import Published
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import CASE
from jostle_analysis.results.wording import coordinates_in_words, variant_in_words
from jostle_analysis.studies.papers.figure import PaperFigure, Reproduction, charted

_DELAY, _KIND = "memory.delay", "victim.kind"
_DELAY_LABEL = "DRAM delay (cycles)"
_BYTES_PER_ELEMENT = 8  # one float in each of axpy's two vectors


def _mean(point: Point, *metrics: str) -> float:
    return sum(point.metrics[name].mean for name in metrics)


def _case(points: list[Point], name: str) -> Point | None:
    return next((point for point in points if point.axes.get(CASE) == name), None)


def _phases(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    """The paper gives the saving, which is drawn as a height of the mapping's bar."""
    groups = grouped_by_sweep_step(result, result.having("kernel_cycles"))
    if len(nominal := [each for each in groups if result.is_nominal_at(each[0])]) != 1:
        return None
    marks: dict[int, list[Published]] = {}
    if (copy := _case(nominal[0][1], "copy")) and (mapped := _case(nominal[0][1], "map")):
        whole = _mean(copy, "latency_cycles") - _mean(copy, "return_cycles")
        marks[mapped.number] = [
            replace(each, value=whole * (1 - each.value / 100) + _mean(mapped, "return_cycles"))
            for each in source.published_at(result.name, mapped, "100 * (1 - ({}.latency_cycles...")
        ]
    return phase_drawings(result, nominal, marks)[0]


def _sharing(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    """The paper gives ratios to the shortest delay, which are drawn as multiples of ours."""
    charts = []
    for case, metrics, pattern in (
        ("copy", ["share_cycles"], "{}.share_cycles.mean / ..."),
        ("map", ["flush_cycles", "share_cycles"], "({}.flush_cycles.mean + ...) / ..."),
    ):
        series: dict[str, list[Value]] = {}
        quickest: dict[int, float] = {}
        for point in result.having("cluster_cycles"):
            if point.axes.get(CASE) == case and isinstance(
                size := result.setting(point, SIZE), int
            ):
                time = _mean(point, *metrics) / 1e6
                ratios = source.published_at(result.name, point, pattern)
                base = quickest.setdefault(size, time)
                marks = [replace(each, value=each.value * base) for each in ratios if base != time]
                name = f"delay {result.setting(point, _DELAY)}"
                value = Value(size * _BYTES_PER_ELEMENT / 1024, time, marks)
                series.setdefault(name, []).append(value)
        title = "Copy" if case == "copy" else "Flush and map"
        charts.append(Chart("Input size (KiB)", "Million host cycles", series, title, x_base=2))
    return charted(charts, result.label)


def _by_kernel(result: ExperimentResult) -> Iterator[tuple[str, list[Point]]]:
    keys = [_KIND] * (_KIND in result.axes)
    for coordinates, points in grouped(result.having("dma_share"), keys):
        yield coordinates_in_words(coordinates), points


def _kernels(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    charts = []
    for title, points in _by_kernel(result):
        series: dict[str, list[Value]] = {}
        for _, own in grouped_by_sweep_step(result, points):
            for point in own if (baseline := _case(own, "baseline")) else ():
                assert baseline is not None
                overheads = source.published_at(result.name, point, "overhead") or (
                    source.published_at(result.name, point, "100 * ({}.cluster_cycles.mean / ...")
                )
                marks = [replace(each, value=1 + each.value / 100) for each in overheads]
                ratio = _mean(point, "cluster_cycles") / _mean(baseline, "cluster_cycles")
                value = Value(str(result.setting(point, _DELAY)), ratio, marks)
                series.setdefault(variant_in_words(point), []).append(value)
        charts.append(Chart(_DELAY_LABEL, "Time over the baseline's", series, title))
    return charted(charts, result.label, first_style=0)


def _baseline(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    points = [point for point in result.having("dma_share") if point.axes.get(CASE) == "baseline"]

    def chart(metric: str, title: str) -> Chart:
        series = source.series(
            result,
            points,
            lambda point: f"delay {result.setting(point, _DELAY)}",
            lambda point: (str(result.setting(point, _KIND)), _mean(point, metric)),
            f"{{}}.{metric}.mean",
        )
        return Chart("Kernel", title, series)

    charts = [
        chart("cluster_cycles", "Time (the cluster's cycles)"),
        chart("dma_share", "Waiting for DMA (%)"),
    ]
    return charted(charts, result.label)


def _walks(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    """The paper gives ratios to the walk with the LLC. They are drawn as multiples of ours."""
    variants = by_variant(result.having("walk_time"))
    means = {
        name: fmean(_mean(p, "walk_time") for p in points) for name, points in variants.items()
    }
    marks: dict[str, list[Published]] = {}
    if cached := means.get("LLC"):
        slower = source.claimed("100 * ((walk_busy_...")
        marks = {
            "LLC": source.claimed("max(walk_llc_..."),
            "no LLC": [
                replace(m, value=m.value * cached) for m in source.claimed("(walk_dram_...")
            ],
            "LLC beside host": [replace(m, value=(1 + m.value / 100) * cached) for m in slower],
        }
    series = {
        name: [Value(str(result.setting(p, _DELAY)), _mean(p, "walk_time")) for p in points]
        + [Value("mean of these", means[name], marks.get(name, ()))]
        for name, points in variants.items()
    }
    chart = Chart(_DELAY_LABEL, "Time of a walk (host cycles)", series, is_y_log=True)
    return charted([chart], result.label, first_style=0)


FIGURES = (
    PaperFigure(
        "Fig. 2",
        "fig2-offload-phases",
        "Where the host's time goes as it runs or offloads axpy. The star is the height at which "
        "mapping would save the published share of our copy's time.",
        "sva-offload",
        [CASE, _DELAY, SIZE],
        _phases,
    ),
    PaperFigure(
        "Fig. 3",
        "fig3-copy-and-map",
        "The time to copy or to map axpy's inputs. The paper gives ratios, so each star is "
        "multiple of our time at a delay of 200.",
        "sva-offload",
        [CASE, _DELAY, SIZE],
        _sharing,
    ),
    PaperFigure(
        "Fig. 4",
        "fig4-kernels",
        "Each kernel's time on the cluster. The published values are worked out from Table II.",
        "sva-kernels",
        [CASE, _KIND, _DELAY],
        _kernels,
    ),
    PaperFigure(
        "Fig. 5",
        "fig5-walks",
        "The time of a page table walk. The paper gives ratios over all delays, so each star is "
        "that multiple of our mean time with the LLC.",
        "sva-walks",
        [CASE, _DELAY],
        _walks,
    ),
    PaperFigure(
        "Table II",
        "table2-baseline",
        "The kernels without the IOMMU. Their speeds and tilings were fitted to these values.",
        "sva-kernels",
        [CASE, _KIND, _DELAY],
        _baseline,
    ),
)
