"""The figures of Costa, Martins and Pinto."""

from dataclasses import replace

from jostle_analysis.base.units import parse_quantity
from jostle_analysis.base.wording import value_in_words
from jostle_analysis.plotting.allocations import allocation_drawings
from jostle_analysis.plotting.charts import Chart
from jostle_analysis.plotting.distributions import distribution_drawings
from jostle_analysis.plotting.files import Drawing
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.studies.on_board.tlb_depth import depth_of
from jostle_analysis.studies.papers.figure import PaperFigure, Reproduction, charted, the_studys_own
from jostle_analysis.studies.victim_figures import DISTRIBUTION

_MB_PER_UNIT = 1.024  # the paper's "KB/s" is 1000 KiB/s


def _depth(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    depths = {point.number: depth_of(point) for point in result.having("read_allocations")}
    drawings = allocation_drawings(result, depths, source.claimed("findings.micro_tlb_entries"))
    return drawings[0] if len(drawings) == 1 else None


def _latency(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    marks = {
        (point.number, statistic): [
            replace(each, kind=kind)
            for each in source.published_at(result.name, point, f"{{}}.latency.{statistic}")
        ]
        for point in result.having("latency")
        for statistic, kind in (("mean", ""), ("max", "maximum"))
    }
    drawings = distribution_drawings(result, marks) if marks else []
    return drawings[0] if len(drawings) == 1 else None


def _throughput(source: Reproduction, result: ExperimentResult) -> Drawing | None:
    points = result.having("throughput")
    written = {point.number: result.setting(point, "victim.payload") for point in points}
    if None in written.values():
        return None
    sizes = {number: parse_quantity(payload, "size") for number, payload in written.items()}
    series = source.series(
        result,
        points,
        lambda point: point.scenario,
        lambda point: (sizes[point.number], point.metrics["throughput"].mean / _MB_PER_UNIT),
        "{}.throughput.mean / ...",
        "max({}.throughput.mean, ...) / ...",
    )
    ticks = {float(sizes[number]): value_in_words(text) for number, text in written.items()}
    chart = Chart("Payload", "Throughput (1000 KiB/s)", series, x_base=2, ticks=ticks)
    return charted([chart], result.label, first_style=0)


FIGURES = (
    PaperFigure(
        "Fig. 3",
        "fig3-tlb-depth",
        "The SMMU's counters in one warm pass over each number of pages. The micro-TLB starts to "
        "allocate when the pages no longer fit.",
        "smmu-tlb-depth",
        ["victim.direction"],
        _depth,
    ),
    PaperFigure(
        "Figs. 4 and 5",
        "fig4-fig5-read-timing",
        "One read for each way through the SMMU. The shaded cycles are those beyond the quickest. "
        "The paper's figures are sketches, and give no value.",
        "smmu-timing",
        ["case"],
        the_studys_own,
    ),
    PaperFigure(
        "Fig. 7",
        "fig7-latency",
        f"The latency of a 16 B read. {DISTRIBUTION}",
        "smmu-latency",
        ["smmu.enabled", "fabric.clock"],
        _latency,
    ),
    PaperFigure(
        "Fig. 8",
        "fig8-throughput",
        "The throughput of reads of each size, in the unit that the paper writes as KB/s.",
        "smmu-throughput",
        ["victim.payload"],
        _throughput,
    ),
)
