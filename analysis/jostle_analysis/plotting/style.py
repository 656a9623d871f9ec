"""The style that all figures share. Series differ in shade, marker and dash, not by hue alone."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

PAGE_WIDTH = 7.0  # inches: both columns of an IEEE page
NEAR_BLACK = "#1a1a1a"
LIGHT_GREY = "#d9d9d9"
DARK_RED = "#7f1d1d"
DEADLINE_LINE: dict[str, Any] = {"color": NEAR_BLACK, "linewidth": 1.3, "zorder": 1.5}
_MOST_MARKERS = 12
_USERS_UNDERSCORE_LABEL = re.compile(r"_(?!(child|container)\d+$|nolegend_$)")

_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": LIGHT_GREY,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "text.parse_math": False,  # names come from users
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
}
matplotlib.rcParams.update(_STYLE)


@dataclass(frozen=True)
class SeriesStyle:
    colour: str
    marker: str
    dashes: str

    def plot(self, panel: Axes, x: ArrayLike, y: ArrayLike, label: str) -> None:
        every = max(np.size(x) // _MOST_MARKERS, 1)
        style = self.marker + self.dashes
        panel.plot(x, y, style, color=self.colour, mfc="none", markevery=every, label=label)


# Okabe and Ito's colours for colour-blind readers, less their green, and with a darker red so that
# neighbours differ in grey print too. The three lists repeat at different lengths.
_COLOURS = "#999999", "#0072b2", DARK_RED, "#e69f00", "#56b4e9", "#cc79a7"
_MARKERS = "os^Dv<>"
_DASHES = "-", "--", ":", "-."


def series_style(index: int) -> SeriesStyle:
    """The style of a figure's series of that index. The first is grey, for the control."""
    return SeriesStyle(*(each[index % len(each)] for each in (_COLOURS, _MARKERS, _DASHES)))


def new_figure(height: float, label: str | None = None, width: float = PAGE_WIDTH) -> Figure:
    """`label` says where the numbers come from. It is printed in the corner."""
    figure = Figure(figsize=(width, height), layout="constrained")
    if label:
        figure.suptitle(label, x=0.995, ha="right", fontsize=7, style="italic", color="#555555")
    return figure


def panel_grid(
    count: int, columns: int, height: float, label: str, share_x: bool = False, share_y: bool = True
) -> tuple[Figure, list[Axes]]:
    """A figure with that many panels, each `height` inches high, in rows of up to `columns`."""
    across = min(columns, count)
    down = -(-count // across)
    figure = new_figure(0.6 + height * down, label)
    panels = list(figure.subplots(down, across, sharex=share_x, sharey=share_y, squeeze=False).flat)
    for spare in panels[count:]:
        spare.remove()
    for panel in panels[:count]:
        panel.tick_params(labelbottom=True)
    return figure, panels[:count]


def add_legend(figure: Figure, panels: Sequence[Axes], columns: int = 5) -> None:
    """One legend for all the panels, below them."""
    entries = {
        label: handle
        for panel in panels
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    # Matplotlib skips a label that starts with an underscore, as a case's name may.
    drawn: list[Any] = [each for panel in panels for each in (*panel.lines, *panel.containers)]
    entries |= {
        f" {each.get_label()}": each
        for each in drawn
        if _USERS_UNDERSCORE_LABEL.match(str(each.get_label()))
    }
    if not entries:
        return
    entries = dict(sorted(entries.items(), key=lambda each: each[0].startswith("published")))
    rows = math.ceil(len(entries) / columns)
    columns = math.ceil(len(entries) / rows)  # so that the rows are about equally full
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
