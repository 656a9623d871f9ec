"""What the running broker can hold, for notebooks. See docs/guides/flows.md."""

from jostle_analysis.schedulability.flows.limits import run_problem

__all__ = ["run_problem"]
