"""Waveforms and the AXI traffic in them, for notebooks. See docs/guides/dumps.md."""

from jostle_analysis.readers.captures import (
    AxiInterface,
    AxiStream,
    Capture,
    Transactions,
    axi_interfaces,
    axi_streams,
    read_capture,
)

__all__ = [
    "AxiInterface",
    "AxiStream",
    "Capture",
    "Transactions",
    "axi_interfaces",
    "axi_streams",
    "read_capture",
]
