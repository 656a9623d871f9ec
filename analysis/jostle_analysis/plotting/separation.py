"""The cost of separation against a transfer's length."""

from typing import NamedTuple

from matplotlib.figure import Figure

from jostle_analysis.plotting.style import add_legend, new_figure, series_style

COST_LABELS = {"time": "Longer by (%)", "rate": "Slower by (%)", "cpu": "More CPU time (%)"}
SEPARATIONS = {"iompu": "IOMPU", "software": "Software"}


class Excess(NamedTuple):
    """A cost, in percent of the value with no separation. Above zero is worse."""

    value: float
    margin: float
    """Half of its 95% interval."""


class Cost(NamedTuple):
    packets: int
    time: Excess
    rate: Excess
    cpu: Excess


Costs = dict[tuple[str, str, str], list[Cost]]
"""The curves, by separation, operation and the other coordinates in words."""


def draw_costs(costs: Costs, kind: str, label: str) -> Figure:
    """A panel for each separation, as their scales differ."""
    separations = list(dict.fromkeys(key[0] for key in costs))
    curves = list(dict.fromkeys(key[1:] for key in costs))
    figure = new_figure(2.6, label)
    panels = figure.subplots(1, len(separations), squeeze=False)[0]
    for (separation, operation, where), curve in costs.items():
        packets = [cost.packets for cost in curve]
        values, margins = zip(*(getattr(cost, kind) for cost in curve), strict=True)
        panel, style = (
            panels[separations.index(separation)],
            series_style(1 + curves.index((operation, where))),
        )
        style.plot(panel, packets, values, operation + where)
        panel.errorbar(packets, values, margins, fmt="none", ecolor=style.colour, elinewidth=0.6)
    for panel, separation in zip(panels, separations, strict=True):
        panel.set(
            title=SEPARATIONS[separation], xlabel="Packets of 128 B", ylabel=COST_LABELS[kind]
        )
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter("{x:.0f}")
        bottom, top = panel.get_ylim()
        panel.set_ylim(min(bottom, 0), max(top, 1))
    add_legend(figure, figure.axes)
    return figure
