"""Register blocks and C headers from SystemRDL, for other tools. See docs/reference/dma-ip.md."""

from jostle.build.registers import generate

__all__ = ["generate"]
