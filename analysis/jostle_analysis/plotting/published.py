"""Published values, drawn on top of ours."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from jostle_analysis.plotting.style import NEAR_BLACK

_YELLOW = "#f0e442"  # which no series has


@dataclass(frozen=True)
class Published:
    value: float
    is_fitted: bool = False
    """Whether a parameter of the model was fitted to it, so that agreement proves nothing."""
    kind: str = ""
    """What it is, if not a typical value: `maximum`, `upper limit` or `lower limit`."""

    @property
    def label(self) -> str:
        return f"published {self.kind}".strip() + ", fitted" * self.is_fitted


def mark(panel: Axes, x: float, y: float, published: Published, edge: str = NEAR_BLACK) -> None:
    """A star, or a cross for a fitted value. `edge` is the colour of the series that it is for."""
    marker, size = ("P", 6.5) if published.is_fitted else ("*", 9)
    if published.kind:
        marker, size = "^" if published.kind == "lower limit" else "v", 6
    panel.plot(x, y, marker, ms=size, mec=edge, mfc=_YELLOW, mew=0.7, zorder=5, clip_on=False)
    panel.plot([], [], marker, ms=size, mec=NEAR_BLACK, mfc=_YELLOW, mew=0.7, label=published.label)


def mark_beside(
    panel: Axes, x: float, ours: float, values: Sequence[Published], edge: str = NEAR_BLACK
) -> None:
    """Marks each value, with a thin line to ours, whose length is the error."""
    for each in values:
        panel.plot([x, x], [ours, each.value], color=NEAR_BLACK, linewidth=0.4, zorder=4)
        mark(panel, x, each.value, each, edge)
