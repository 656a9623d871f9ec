"""Schedulability of flows through the broker, for notebooks. See docs/guides/flows.md."""

from jostle_analysis.schedulability.flows import (
    BUILT_IN_OVERHEADS,
    PAPER_OVERHEADS,
    Flow,
    FlowSet,
    LeastBandwidth,
    Overheads,
    Verdict,
    least_bandwidth,
    verdict,
)

__all__ = [
    "BUILT_IN_OVERHEADS",
    "PAPER_OVERHEADS",
    "Flow",
    "FlowSet",
    "LeastBandwidth",
    "Overheads",
    "Verdict",
    "least_bandwidth",
    "verdict",
]
