"""The data of a result folder: its experiments, their points, and each point's metrics."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jostle_analysis.base.keys import value_at
from jostle_analysis.base.statistics import Ratio, paired_ratio
from jostle_analysis.readers.records import R5_LEVEL, core_name
from jostle_analysis.results.layout import SUMMARY_COLUMNS
from jostle_analysis.results.manifest import RunManifest
from jostle_analysis.results.manifest.points import FlowAnalysis, Job
from jostle_analysis.results.metrics import VICTIM, Metric
from jostle_analysis.results.metrics.names import is_victim
from jostle_analysis.results.terms import SOLO, TOGETHER, VICTIMS, Table

if TYPE_CHECKING:
    import polars as pl

ON_ANOTHER_BOARD = "the solo control ran on another board"

RESUME = "repeat the run's command to resume"
_TIMED_OUT = "ran out of time; raise the experiment's timeout"
_STUCK = "stuck long after the point's timeout"
_STARVED = "other masters starve the cores"


@dataclass(frozen=True)
class Point:
    number: int
    scenario: str
    axes: Table
    """Its coordinates: the value of each swept key, and its case."""
    settings: Table
    """Every key that the sweep or its case sets."""
    metrics: dict[str, Metric]
    void: str | None
    capture: Path | None
    seed: int = 0
    control: dict[str, Metric] = field(default_factory=dict)
    """The victim's metrics in the rounds' solo turns, on a Linux board."""
    missing: dict[str, str] = field(default_factory=dict)
    """Each thing that the machine lacks, such as a counter, with the reason."""
    is_skipped: bool = False
    """Whether it is void because the machine cannot run it at all."""
    flow_analysis: FlowAnalysis | None = None
    """Its flows, and what the schedulability analysis said of them."""
    jobs: dict[str, Job] = field(default_factory=dict)
    """The core and the DMA master of each job, by its label. The earliest folders have none."""
    board: str | None = None
    """The real board that ran it: a lab's name for it, or its port."""
    slowdown_interval: Ratio | None = None
    """The slowdown with its 95% interval. None if it or its control ran only once."""
    slowdown_intervals: dict[str, Ratio | None] = field(default_factory=dict)
    """The same for each victim of a system."""
    waits: Path | None = None
    """The file of its victims' waits, if the virtual board counted them."""

    @property
    def is_missing(self) -> bool:
        """Whether it is void because it has not run to its end, or its log is damaged."""
        return (self.void or "").endswith(RESUME)

    @property
    def victim_timed_out(self) -> bool:
        """Whether it is void because the victim did not finish, which is the worst result."""
        void = self.void or ""
        if _STUCK not in void:
            return _TIMED_OUT in void or _STARVED in void
        cores = [job.core for label, job in self.jobs.items() if is_victim(label)] or [0]
        return any(f": {core_name(core, at)} at " in void for core in cores for at in (1, R5_LEVEL))

    @property
    def slowdown(self) -> float:
        """Its mean latency over its solo control's. Only a point that has the metric may be
        asked."""
        return self.metrics["slowdown"].mean

    @property
    def cause(self) -> str | None:
        """Why it is void, without the advice to resume, which does not apply within a search."""
        return self.void and self.void.removesuffix(f"; {RESUME}")

    @property
    def paired_slowdown(self) -> Ratio | None:
        """Its slowdown against the solo turns of its own rounds, on a Linux board."""
        if "latency" not in self.metrics or "latency" not in self.control:
            return None
        trials, controls = self.metrics["latency"].draw_means, self.control["latency"].draw_means
        if trials is None or controls is None or not (trials.all() and controls.all()):
            return None
        return paired_ratio(trials, controls)


@dataclass(frozen=True)
class ExperimentResult:
    name: str
    label: str
    experiment: Table
    board: Table
    points: list[Point]
    defaults: Table = field(default_factory=dict)
    """The default of each dotted key in the features' tables."""
    victim: str = VICTIM
    """In a victim's view of a system, that victim's name."""
    renamed: Table = field(default_factory=dict)
    """In a victim's view, the unswept value of each swept key that has another name there."""

    @property
    def title(self) -> str:
        return str(self.experiment["title"] or self.name)

    @property
    def is_system(self) -> bool:
        """Whether its victims have names. `systems.by_victim` shows it as each of them sees it."""
        return bool(self.experiment.get(VICTIMS))

    @property
    def victims(self) -> list[str]:
        return [VICTIM] * (VICTIM in self.experiment) + list(self.experiment.get(VICTIMS, ()))

    @property
    def axes(self) -> list[str]:
        return list(self.points[0].axes)

    @property
    def scenarios(self) -> list[str]:
        return list(dict.fromkeys(point.scenario for point in self.points))

    @property
    def boards(self) -> list[str]:
        """The names of the real boards that gave its results."""
        return sorted({point.board for point in self.points if point.board and not point.void})

    def steps(self, axis: str) -> list[Any]:
        """The values of a swept key, in the order of the sweep."""
        return list({repr(point.axes[axis]): point.axes[axis] for point in self.points}.values())

    def stressors_of(self, point: Point) -> list[str]:
        if point.scenario == SOLO or (point.scenario == TOGETHER and len(self.victims) > 1):
            return []
        return list(self.experiment["scenarios"].get(point.scenario, [point.scenario]))

    def having(self, name: str) -> list[Point]:
        """The points that have a metric of this name."""
        return [point for point in self.points if name in point.metrics]

    def contended(self) -> list[Point]:
        """The points with stressors that have a slowdown."""
        return [point for point in self.having("slowdown") if point.scenario != SOLO]

    def timed_out(self) -> list[Point]:
        """The points whose stressors kept the victim from finishing."""
        late = (point for point in self.points if point.victim_timed_out)
        return [point for point in late if not self.control_of(point).void]

    def setting(self, point: Point, key: str) -> Any:
        """The value at this point of a dotted experiment key, or of a board key under `board.`.
        None if there is no such key."""
        if key in point.settings or key in point.axes:
            return (point.axes | point.settings)[key]
        return point.scenario if key == "scenario" else self.nominal(key)

    def is_nominal(self, point: Point) -> bool:
        """Whether each swept key has the value that it would have with no sweep."""
        return self.is_nominal_at(point.axes)

    def is_nominal_at(self, coordinates: Table) -> bool:
        return all(value == self.nominal(key) for key, value in coordinates.items())

    def nominal(self, key: str) -> Any:
        """The value of a key outside the sweep and the cases."""
        if key in self.renamed:
            return self.renamed[key]
        return value_at(self.experiment | {"board": self.board}, key)

    def control_of(self, point: Point) -> Point:
        """The solo point at the same coordinates, or on a Linux board the point's own solo turns. A
        control that ran on another board is void for this point."""
        if point.control:
            return replace(point, scenario=SOLO, metrics=point.control, control={})
        position = bisect_right(self.points, point.number, key=lambda each: each.number)
        earlier = (self.points[index] for index in reversed(range(position)))
        control = next(each for each in earlier if each.scenario == SOLO)
        if control.board != point.board and not (control.void or point.void):
            return replace(control, metrics={}, void=ON_ANOTHER_BOARD)
        return control

    def summary_rows(self) -> list[Table]:
        """A row for each point and metric. A void point has one row, which says why."""
        rows = []
        for point in self.points:
            common = point.axes | {
                "experiment": self.name,
                "point": point.number,
                "scenario": point.scenario,
                "label": self.label,
                "void": point.void,
                "board": point.board,
            }
            rows += [
                common | {"metric": name, "unit": metric.unit} | asdict(metric.statistics)
                for name, metric in point.metrics.items()
            ] or [common]
        return rows

    def to_frame(self) -> "pl.DataFrame":
        """As `Result.to_frame`, for this experiment alone."""
        from jostle_analysis.results.frame import frame_of  # Polars is slow to import

        return frame_of(_summary_columns([self]), self.summary_rows())


@dataclass(frozen=True)
class Result:
    folder: Path
    manifest: RunManifest
    experiments: dict[str, ExperimentResult]

    @property
    def label(self) -> str:
        return self.manifest.label

    def void_points(self) -> list[tuple[ExperimentResult, Point]]:
        """The points that failed. Those that the machine cannot run at all are left out."""
        points = ((each, p) for each in self.experiments.values() for p in each.points)
        return [(each, p) for each, p in points if p.void and not p.is_skipped]

    def summary_columns(self) -> list[str]:
        return _summary_columns(self.experiments.values())

    def summary_rows(self) -> list[Table]:
        return [row for each in self.experiments.values() for row in each.summary_rows()]

    def to_frame(self) -> "pl.DataFrame":
        """The rows and columns of summary.csv. The column of a swept key holds numbers in hertz,
        seconds, bytes or bytes a second, unless its values have different units or none."""
        from jostle_analysis.results.frame import frame_of  # Polars is slow to import

        return frame_of(self.summary_columns(), self.summary_rows())


def _summary_columns(experiments: Iterable[ExperimentResult]) -> list[str]:
    """The swept keys come last, so that the other columns keep their positions."""
    return list(dict.fromkeys([*SUMMARY_COLUMNS, *(k for each in experiments for k in each.axes)]))
