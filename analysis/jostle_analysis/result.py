"""Result folders, for notebooks. See docs/guides/notebooks.md."""

from jostle_analysis.results.loading import load_result
from jostle_analysis.results.result import ExperimentResult, Point, Result

__all__ = ["ExperimentResult", "Point", "Result", "load_result"]
