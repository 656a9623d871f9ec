"""The manifest of a folder that `jostle run` or `jostle reproduce` wrote."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from jostle_analysis.base.keys import with_value
from jostle_analysis.base.stored import FileName, Positive, Stored, checked_as, refuse
from jostle_analysis.results.manifest.board import Board, models_for
from jostle_analysis.results.manifest.common import BoardLabel, Manifest
from jostle_analysis.results.manifest.experiment import BoardExperiment, ComputedExperiment
from jostle_analysis.results.manifest.papers import Paper
from jostle_analysis.results.manifest.points import BoardPoint, ListedPoint, check_sweep
from jostle_analysis.results.terms import CASE, COMPUTED, SOLO, TOGETHER, Table

_MAX_KEY_PARTS = 16
_Percent = Annotated[float, Field(ge=0, le=1e15)]


class ComputedEntry(Stored):
    """An experiment that needs no board."""

    label: Literal["computed"]
    experiment: Table
    points: Annotated[list[ListedPoint], Field(min_length=1)]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        check_sweep(
            self.points, checked_as(ComputedExperiment, self.experiment, "experiment").sweep
        )
        for number, point in enumerate(self.points):
            checked_as(ComputedExperiment, self.experiment | point.axes, f"points.{number}.axes")
        return self


class BoardEntry(Stored):
    """An experiment that ran on a board. Both stay plain tables, which dotted keys reach into."""

    experiment: Table
    board: Table
    defaults: Table = Field(default_factory=dict)
    """The default of each dotted key in the features' tables."""
    points: Annotated[list[BoardPoint], Field(min_length=1)]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        board_model, experiment_model = models_for(self.board)
        checked_as(board_model, self.board, "board")
        experiment = checked_as(experiment_model, self.experiment, "experiment")
        cases = {CASE: list(experiment.cases)} if experiment.cases else {}
        check_sweep(self.points, cases | experiment.sweep, len(experiment.victim_names))
        starts = [
            number
            for number, point in enumerate(self.points)
            if not number or repr(point.axes) != repr(self.points[number - 1].axes)
        ]
        for start, end in zip(starts, [*starts[1:], len(self.points)], strict=True):
            self._check_scenarios(range(start, end))
        return self

    def _check_scenarios(self, numbers: range) -> None:
        """Checks the points at one set of coordinates, against the keys that hold there."""
        control, key = self.points[numbers[0]], f"points.{numbers[0]}.settings"
        swept = {name: value for name, value in control.axes.items() if name != CASE}
        if not all(repr(control.settings.get(name)) == repr(swept[name]) for name in swept):
            refuse(key, "should agree with the point's axes")
        keys = self.experiment | {"board": self.board}
        for name, value in control.settings.items():
            if name == "board" or name.count(".") >= _MAX_KEY_PARTS:
                refuse(f"{key}.{name:.80}", "is not a key that a sweep can set")
            keys = with_value(keys, name, value)
        board_model, experiment_model = models_for(self.board)
        board = checked_as(board_model, keys["board"], f"{key}.board")
        experiment = checked_as(experiment_model, keys, key)

        victims = experiment.victim_names
        wanted = [SOLO] * len(victims) + [TOGETHER] * (len(victims) > 1)
        wanted += experiment.scenarios or experiment.stressors
        if sorted(self.points[number].scenario for number in numbers) != sorted(wanted):
            refuse(f"points.{numbers[0]}", "should be followed by one point for each scenario")
        for position, number in enumerate(numbers):
            point = self.points[number]
            _check_point(point, experiment, board, f"points.{number}")
            for name in victims[position : position + 1] or victims:
                if (point.jobs or experiment.victims) and name not in point.jobs:
                    refuse(f"points.{number}.jobs.{name:.80}", "is missing")


def _check_point(point: BoardPoint, experiment: BoardExperiment, board: Board, key: str) -> None:
    if point.seeds[0] != point.seed or len(set(point.seeds)) < len(point.seeds):
        refuse(f"{key}.seeds", "should start with the point's seed, and hold none twice")
    for label, job in point.jobs.items():
        if job.master is not None and not board.has_master(job.master):
            refuse(f"{key}.jobs.{label:.80}.master", "is not a master of the board")
    analysed = [flow.name for flow in point.flow_analysis.flows] if point.flow_analysis else []
    if analysed != (list(experiment.flows.flow) if experiment.flows else []):
        refuse(f"{key}.promise", "should list the experiment's flows")


def _entry(table: Any) -> ComputedEntry | BoardEntry:
    is_computed = isinstance(table, dict) and "label" in table
    return (ComputedEntry if is_computed else BoardEntry).model_validate(table)


class ModelError(Stored):
    """How far the virtual board's predictions on one channel are from published measurements."""

    predictions: Positive
    median_pct: _Percent
    worst_pct: _Percent


class RunManifest(Manifest):
    command = "run"

    label: Literal[BoardLabel, "computed"]
    on: str
    hypervisor: str
    seed: int
    experiments: Annotated[
        dict[FileName, Annotated[ComputedEntry | BoardEntry, PlainValidator(_entry)]],
        Field(min_length=1),
    ]
    papers: dict[str, Paper]
    images: dict[str, str]
    workloads: dict[str, str] = Field(default_factory=dict)
    """A checksum of each of the user's own workloads."""
    programs: dict[str, dict[str, str]] = Field(default_factory=dict)
    """For each program among those, the SHA-256 of each of its files, by its path."""
    command_line: str = ""
    """The command that repeats the run among its kept sources. The earliest folders have none."""
    model_errors: dict[str, ModelError | None] | None = None
    """The known error of each channel that a simulated run used, or None for one that was never
    scored. The earliest folders have none."""

    @model_validator(mode="after")
    def _has_the_right_label(self) -> Self:
        is_computed = all(isinstance(each, ComputedEntry) for each in self.experiments.values())
        if is_computed != (self.label == COMPUTED):
            refuse("label", "should be computed if, and only if, every experiment is")
        return self
