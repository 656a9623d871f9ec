"""An IOMMU's access and allocation counts against the number of pages."""

from collections.abc import Mapping, Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.panels import batches
from jostle_analysis.plotting.published import Published, mark
from jostle_analysis.plotting.style import NEAR_BLACK, add_legend, new_figure, series_style
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.terms import SOLO
from jostle_analysis.results.wording import coordinates_in_words, iommu_names

_COLUMNS = 2
_SERIES = {
    "accesses": "{0} accesses",
    "read_allocations": "{1} allocations by reads",
    "write_allocations": "{1} allocations by writes",
}


def allocation_drawings(
    result: ExperimentResult, depths: Mapping[int, int | None], published: Sequence[Published] = ()
) -> list[Drawing]:
    """A panel for each point. `depths` has the TLB's depth by the point's number, and
    `published` has a paper's."""
    per_figure = batches(result.having("read_allocations"), 3 * _COLUMNS)
    return [partial(_draw_figure, result, points, depths, published) for points in per_figure]


def _draw_figure(
    result: ExperimentResult,
    points: Sequence[Point],
    depths: Mapping[int, int | None],
    published: Sequence[Published],
) -> Figure:
    rows = -(-len(points) // _COLUMNS)
    figure = new_figure(0.6 + 2.1 * rows, result.label)
    for index, point in enumerate(points, start=1):
        panel = figure.add_subplot(rows, min(len(points), _COLUMNS), index)
        _draw_point(panel, point, depths.get(point.number), iommu_names(result))
        for each in published:
            mark(panel, each.value, 0, each)
    add_legend(figure, figure.axes)
    return figure


def _draw_point(panel: Axes, point: Point, depth: int | None, names: tuple[str, str]) -> None:
    counts = point.metrics["pages"].samples
    for index, (name, label) in enumerate(_SERIES.items()):
        per_pass = point.metrics[name].samples / point.metrics["passes"].mean
        series_style(index).plot(panel, counts, per_pass, label.format(*names))
    if depth is not None:
        panel.axvline(depth, color=NEAR_BLACK, linewidth=0.6)
        panel.annotate(
            f"first allocation\nat {depth} pages", (depth, 0.97), (4, 0),
            xycoords=panel.get_xaxis_transform(), textcoords="offset points", va="top",
        )  # fmt: skip
    scenario = "" if point.scenario == SOLO else point.scenario
    panel.set_title(", ".join(filter(None, [coordinates_in_words(point.axes), scenario])))
    panel.set(xlabel="Pages", ylabel="Events in a pass")
    panel.locator_params("x", integer=True)
