"""Any dump as tables and figures, for notebooks. See docs/guides/dumps.md."""

from jostle_analysis.report.dump import DumpReport, open_dump

__all__ = ["DumpReport", "open_dump"]
