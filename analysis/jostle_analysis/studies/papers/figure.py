"""What a paper's file declares, and what it draws from."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from jostle_analysis.plotting.charts import Chart, Value, draw_charts
from jostle_analysis.plotting.files import Drawing
from jostle_analysis.plotting.published import Published
from jostle_analysis.results.manifest.papers import Claim, Paper
from jostle_analysis.results.result import ExperimentResult, Point, Result
from jostle_analysis.studies.catalogue import find_study
from jostle_analysis.studies.claims import Verdict, matching_points


@dataclass(frozen=True)
class Reproduction:
    """One paper's results."""

    result: Result
    paper: Paper
    verdicts: Sequence[Verdict]
    findings: Mapping[str, Any]

    def claimed(self, pattern: str) -> list[Published]:
        """The values of the claims whose `obtained` is the pattern, in which `...` is any text."""
        wanted = ".*".join(map(re.escape, pattern.split("...")))
        return [
            published(each) for each in self.paper.claims if re.fullmatch(wanted, each.obtained)
        ]

    def published_at(self, experiment: str, point: Point, pattern: str) -> list[Published]:
        """The same for one point, for whose name `{}` stands in the pattern. They include the
        paper's `plotted` value for it, if the pattern is a key of that."""
        found = []
        for name, selector in self.paper.points.items():
            is_near = (selector.experiment, selector.scenario) == (experiment, point.scenario)
            matches = matching_points(self.result, selector) if is_near else []
            if [each.number for each in matches] == [point.number]:
                found += self.claimed(pattern.replace("{}", name))
                plotted = self.paper.plotted.get(name, {})
                found += [Published(plotted[pattern])] if pattern in plotted else []
        return found

    def series(
        self,
        result: ExperimentResult,
        points: Iterable[Point],
        name_of: Callable[[Point], str],
        place_of: Callable[[Point], tuple[float | str, float]],
        *patterns: str,
    ) -> dict[str, list[Value]]:
        """The points by the name of their series, each with its x, its y and published values."""
        series: dict[str, list[Value]] = {}
        for point in points:
            marks = [v for each in patterns for v in self.published_at(result.name, point, each)]
            series.setdefault(name_of(point), []).append(Value(*place_of(point), marks))
        return series


def published(claim: Claim) -> Published:
    bound = {"at-most": "upper limit", "at-least": "lower limit"}.get(claim.test, "")
    return Published(claim.published, claim.role == "calibration", bound)


def charted(charts: Iterable[Chart], label: str, **layout: int) -> Drawing | None:
    """The drawing of those charts that have values, if any has."""
    filled = [chart for chart in charts if chart.series]
    return partial(draw_charts, filled, label, **layout) if filled else None


@dataclass(frozen=True)
class PaperFigure:
    number: str
    """What the paper calls it, as in `Fig. 7`."""
    name: str
    """The stem of its files."""
    caption: str
    experiment: str
    """The experiment whose study's figures it replaces."""
    axes: Sequence[str]
    """The swept keys that it can show. With any other, the study draws its own figures."""
    drawing: Callable[[Reproduction, ExperimentResult], Drawing | None]
    """It gives None if the result has nothing to draw."""


def the_studys_own(_: Reproduction, result: ExperimentResult) -> Drawing | None:
    """For a figure from which the paper gives no value."""
    figures = find_study(result.experiment["study"]).conclude(result).figures
    return figures[0].draw if len(figures) == 1 else None
