"""Turns the names and assignments that a user gives into a checked request to run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from jostle.backends.accounting import Detail
from jostle.backends.hypervisor import Hypervisor
from jostle.base.keys import BOARD, parse_assignment
from jostle.base.schema import UnknownKeyError
from jostle.base.sources import ROOT, TEMPLATES
from jostle.base.spelling import choose, value_of
from jostle.base.toml import read_toml
from jostle.engine.computation import Computation, RawComputation
from jostle.engine.config import INCLUDE, RawConfig
from jostle.engine.overwrite import paths_named
from jostle.engine.rerun import Rerun
from jostle.engine.sweep import check_first_step, expand
from jostle.model.board_file import RawBoard, board_beside
from jostle.model.experiment_file import built_in_experiments, find_experiment
from jostle.model.flow_file import is_flow_file
from jostle.model.point import Sweep
from jostle.platforms import DEFAULT_BOARD
from jostle.platforms.registry import hypervisor_named, platform_named, platform_of
from jostle_analysis.errors import InputError
from jostle_analysis.results.terms import NATIVE

_Config = RawConfig | RawComputation


@dataclass(frozen=True)
class Choices:
    """What the user chose, beside the experiment."""

    board: str | None = None
    """The board's name or file. Without it, each experiment runs on the one that it names."""
    overrides: Sequence[str] = ()
    """Assignments, as `--set` takes them."""
    full: bool = False
    seed: int = 1
    hypervisor: str = NATIVE
    platform: str | None = None
    """The only platform that the run can reach, if it cannot reach all."""


@dataclass(frozen=True)
class Request:
    """The checked experiments of one run."""

    sweeps: Sequence[Sweep]
    seed: int
    overrides: Sequence[str] = ()
    papers: dict[str, Any] = field(default_factory=dict)
    """The claims to judge, by paper."""
    hypervisor: Hypervisor | None = None
    """The hypervisor, or None for native mode."""
    computations: Sequence[Computation] = ()
    """The experiments that need no board."""
    inputs: Sequence[Path] = ()
    """The files that the experiments may read."""
    accounting: Detail | None = None
    """How much of the victims' waits to count, on a board that can."""
    rerun: Rerun | None = None
    """What the folder keeps so that the run can be repeated. A search's batches keep nothing."""

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.sweeps] + [each.name for each in self.computations]

    @property
    def gangs(self) -> list[str]:
        return [name for paper in self.papers.values() for name in paper.get("gangs", ())]

    def under(self, hypervisor: Hypervisor | None) -> "Request":
        for point in (point for sweep in self.sweeps for point in sweep.points):
            if hypervisor is not None:
                hypervisor.check_point(point)
        return replace(self, hypervisor=hypervisor)


def request_experiment(name: str, choices: Choices) -> Request:
    """The request for a built-in experiment by its name, or the user's own by its path."""
    return request_experiments([name], choices)


def request_experiments(names: Sequence[str], choices: Choices) -> Request:
    paths = [find_experiment(name) for name in names]
    paths = list(dict.fromkeys(each for path in paths for each in [path, *_included(path)]))
    configs = [RawComputation.read(path) or read_config(path, choices.board) for path in paths]
    configs = [config.with_options(full=choices.full) for config in configs]
    for assignment in choices.overrides:
        configs = _override(configs, *parse_assignment(assignment))
    sweeps = [sweep_of(each, choices) for each in configs if isinstance(each, RawConfig)]
    computations = [c.expand(choices.seed) for c in configs if isinstance(c, RawComputation)]
    inputs = [path for config in configs for path in inputs_of(config)]
    return Request(
        sweeps, choices.seed, choices.overrides, computations=computations, inputs=inputs
    )


def inputs_of(config: _Config) -> list[Path]:
    """The experiment's file, its board's, and whatever else its keys may name."""
    boards = config.board_file.files if isinstance(config, RawConfig) else []
    return [config.path, *boards, *paths_named(config.table, config.path.parent)]


def board_of_experiment(experiment: Path, chosen: str | None) -> RawBoard:
    """The user's choice, or else the board that the experiment names."""
    name = value_of(read_toml(experiment), BOARD, DEFAULT_BOARD)
    if not isinstance(name, str):
        raise InputError(
            f"{experiment.name}: board should be a name or a file; "
            "change a board's keys in [sweep], in a case or with --set"
        )
    if chosen is not None:
        return RawBoard.named(chosen)
    return RawBoard.read(board_beside(experiment, BOARD, name))


def read_config(path: Path, chosen_board: str | None) -> RawConfig:
    """Reads an experiment. A built-in one may have a variant for a platform, in a folder beside
    it."""
    if is_flow_file(read_toml(path)):
        around = read_config(TEMPLATES / "flows.toml", chosen_board)
        return replace(around, path=path).changed({"flows": path.name})
    board = board_of_experiment(path, chosen_board)
    form = path.parent / platform_of(board).name / path.name
    return RawConfig.read(form if form in ROOT.glob("benchmarks/*/*/*.toml") else path, board)


def sweep_of(config: RawConfig, choices: Choices) -> Sweep:
    """The experiment's points, on the cores that the hypervisor leaves."""
    sweep = expand(config, choices.seed)
    if (hypervisor := hypervisor_named(choices.hypervisor)) is None:
        return sweep
    board = sweep.points[0].board
    if hypervisor not in platform_named(sweep.platform).hypervisors:
        raise InputError(
            f"the board {board.name} has no hypervisor; leave out --hypervisor {hypervisor.name}"
        )
    if hypervisor.last_core_owner is None:
        return sweep
    key, left = f"{BOARD}.cpu.cores", board.cores - 1
    if any(point.board.cores != board.cores for point in sweep.points):
        raise InputError(f"{sweep.name} varies {key}; give it one value with --set")
    try:
        return expand(config.overridden(key, left), choices.seed)
    except InputError as error:
        raise InputError(f"{hypervisor.last_core_owner} keeps core {left}, so in {error}") from None


def _included(path: Path) -> list[Path]:
    """The built-in experiments that run along with this one."""
    given, known = value_of(read_toml(path), INCLUDE, []), built_in_experiments()
    try:
        names = [choose(name, known) for name in (given if isinstance(given, list) else [given])]
    except ValueError as error:
        raise InputError(f"{path.name}: {INCLUDE}: {error}") from None
    if path.stem in names:
        raise InputError(f"{path.name}: it includes an experiment of its own name; rename it")
    return [known[name] for name in names]


def _override(configs: list[_Config], key: str, value: Any) -> list[_Config]:
    """Changes the key in each experiment that has it. At least one must."""
    if len(configs) == 1:
        return [configs[0].overridden(key, value)]
    changed, refusals = [], []
    for config in configs:
        try:
            changed.append(_overridden_if_known(config, key, value))
        except UnknownKeyError as refusal:
            changed.append(config)
            refusals.append(refusal)
    if len(refusals) == len(configs):
        raise max(refusals, key=lambda refusal: "did you mean" in str(refusal))
    return changed


def _overridden_if_known(config: _Config, key: str, value: Any) -> _Config:
    """Raises UnknownKeyError now, where `overridden` leaves that until the sweep is expanded."""
    changed = config.overridden(key, value)
    try:
        if isinstance(changed, RawConfig):
            check_first_step(changed)
        else:
            changed.check_first_step()
    except UnknownKeyError:
        raise
    except InputError:
        pass  # a later change may put it right
    return changed
