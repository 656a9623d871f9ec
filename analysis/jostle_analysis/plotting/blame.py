"""Who took a victim's added time, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure
from matplotlib.patches import Patch

from jostle_analysis.plotting.style import NEAR_BLACK, new_figure

# Okabe and Ito's colours, with hatching so that they differ in grey too.
_STYLES = {
    "llc-space": ("#0072b2", ""),
    "llc-bank": ("#56b4e9", "///"),
    "dram-queue": ("#e69f00", ""),
    "dram-row-conflict": ("#d55e00", "\\\\\\"),
    "dram-turnaround": ("#f0e442", "xxx"),
    "dram-refresh": ("#f7d9a0", "..."),
    "interconnect": ("#009e73", "---"),
    "tbu": ("#cc79a7", ""),
    "tcu": ("#7b3294", "///"),
    "throttling": ("#666666", "xxx"),
    "core": ("#bbbbbb", "..."),
}
_UNKNOWN = "#d9d9d9", ""


@dataclass(frozen=True)
class BlamePanel:
    title: str
    shares: Mapping[str, Mapping[str, float]]
    """Of the added time, by culprit and then by resource."""


def draw_blame(rows: Sequence[Sequence[BlamePanel]], label: str) -> Figure:
    """Each row is one victim and scenario. Its panels have a bar for each culprit."""
    culprits = [list(dict.fromkeys(name for each in row for name in each.shares)) for row in rows]
    heights = [0.55 + 0.24 * len(names) for names in culprits]
    figure = new_figure(0.9 + sum(heights), label)
    columns = max(map(len, rows))
    grid = figure.subplots(len(rows), columns, squeeze=False, sharex=True, height_ratios=heights)
    used = set()
    for axes, row, names in zip(grid, rows, culprits, strict=True):
        for column, (panel, shown) in enumerate(zip(axes, row, strict=False)):
            for position, name in enumerate(names):
                ends = {True: 0.0, False: 0.0}  # a share can be negative
                for resource, share in sorted(shown.shares.get(name, {}).items()):
                    colour, hatch = _STYLES.get(resource, _UNKNOWN)
                    style = {"edgecolor": NEAR_BLACK, "linewidth": 0.4}
                    panel.barh(
                        position,
                        100 * share,
                        0.7,
                        ends[share > 0],
                        color=colour,
                        hatch=hatch,
                        **style,
                    )
                    ends[share > 0] += 100 * share
                    used.add(resource)
                panel.text(ends[True], position, f" {round(sum(ends.values()))}%", va="center")
            panel.set_yticks(range(len(names)), names if column == 0 else [""] * len(names))
            panel.set(ylim=(len(names) - 0.4, -0.6))
            panel.set_title(shown.title, loc="left")
            panel.grid(axis="x")
            panel.grid(False, axis="y")
        for unused in axes[len(row) :]:
            unused.set_visible(False)
    low, high = grid[0][0].get_xlim()
    grid[0][0].set_xlim(min(low, 0), 1.1 * max(high, 100))
    for panel in grid[-1]:
        panel.set_xlabel("Share of the added time (%)")
    handles = [
        Patch(facecolor=colour, hatch=hatch, edgecolor=NEAR_BLACK, linewidth=0.4, label=name)
        for name, (colour, hatch) in _STYLES.items()
        if name in used
    ]
    if handles:
        figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 5))
    return figure
