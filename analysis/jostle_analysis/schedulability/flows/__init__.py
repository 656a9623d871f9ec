"""Schedulability of flows through the EDF broker, after Schwäricke et al. See docs/guides/flows.md.

>>> camera = Flow("camera", sender=1, receiver=2, size=12288, period=200 * 10**6, deadline=10**8)
>>> verdict(FlowSet((camera,), vms=3, dma_bandwidth=485 * 10**6)).schedulable
True

Times are in picoseconds, sizes in bytes, and bandwidths in bytes a second.
"""

from jostle_analysis.schedulability.flows.bandwidth import LeastBandwidth, least_bandwidth
from jostle_analysis.schedulability.flows.generator import RandomSets, random_sets
from jostle_analysis.schedulability.flows.model import Flow, FlowSet
from jostle_analysis.schedulability.flows.overheads import (
    BUILT_IN_OVERHEADS,
    PAPER_OVERHEADS,
    SYMBOLS,
    Overheads,
    Span,
    read_overheads,
)
from jostle_analysis.schedulability.flows.tasks import SharedTerms, Terms, shared_terms, terms
from jostle_analysis.schedulability.flows.verdicts import (
    Overload,
    Verdict,
    overload,
    shortest_period,
    slacks,
    verdict,
)

__all__ = [
    "BUILT_IN_OVERHEADS",
    "PAPER_OVERHEADS",
    "SYMBOLS",
    "Flow",
    "FlowSet",
    "LeastBandwidth",
    "Overheads",
    "Overload",
    "RandomSets",
    "SharedTerms",
    "Span",
    "Terms",
    "Verdict",
    "least_bandwidth",
    "overload",
    "random_sets",
    "read_overheads",
    "shared_terms",
    "shortest_period",
    "slacks",
    "terms",
    "verdict",
]
