"""The experiment that a search works on: one with no sweep, and a way to run its variants."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import tomlkit

from jostle.backends import Backend
from jostle.backends.accounting import Detail
from jostle.backends.hypervisor import Hypervisor
from jostle.base.keys import BOARD
from jostle.base.progress import Progress
from jostle.base.toml import Table
from jostle.build.pinning import same_sources
from jostle.engine.computation import RawComputation
from jostle.engine.config import RawConfig
from jostle.engine.folder import check_folder, claim_folder, provenance_of
from jostle.engine.kept_files import keep
from jostle.engine.kept_sources import KeptSources
from jostle.engine.overwrite import Overwrite
from jostle.engine.request import Choices, Request, inputs_of, read_config, sweep_of
from jostle.engine.rerun import SCRIPT, Rerun
from jostle.engine.run import backend_for, build_tasks, run
from jostle.model.board_file import RawBoard, built_in_boards
from jostle.model.experiment_file import find_experiment
from jostle.model.point import Point, Sweep
from jostle.model.program import ProgramWorkload
from jostle.model.workloads import Workload, built_in_workloads
from jostle.workflows.run import RunOptions, command_for
from jostle.workflows.search.board import SearchBoard
from jostle_analysis.base.files import write_atomically
from jostle_analysis.base.scratch import scratch_folder
from jostle_analysis.errors import InputError, JostleError, MissingPackageError
from jostle_analysis.results.metrics import kind_of
from jostle_analysis.results.migrations import FORMAT
from jostle_analysis.results.paths import MANIFEST
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.results.search.runs import fresh_folders, load_run
from jostle_analysis.results.terms import EXPLAIN, FUNCTIONAL, NATIVE, SOLO

_BOARD_FILE = "board.toml"


def require_optuna() -> None:
    if find_spec("optuna") is None:
        raise MissingPackageError("a search", "optuna")


def read_without_sweep(name: str, choices: Choices) -> RawConfig:
    """The experiment, with each key at the value that it has outside the sweep and the cases."""
    path = find_experiment(name)
    if RawComputation.read(path):
        raise InputError(f"{path.name} is computed, and has no victim; name another experiment")
    config = read_config(path, choices.board).with_options(full=choices.full)
    config = config.without_tables("sweep", "cases").with_options(choices.overrides)
    experiment = config.check().experiment
    if varied := [*experiment.sweep, *experiment.cases]:
        raise InputError(f"this command works at one place; give {varied[0]} one value")
    config = config.without_tables("sweep", "cases", "full", "study")  # a study may need a sweep
    return config.changed({"study": "flows"}) if experiment.flows else config


def require_latency(result: ExperimentResult) -> None:
    """Fails unless each victim's solo control has a result, and one has a latency."""
    controls = [point for point in result.points if point.scenario == SOLO]
    if void := next((point for point in controls if point.void), None):
        raise JostleError(f"the victim's solo control is void: {void.cause}")
    if not any(kind_of(name) == "latency" for point in controls for name in point.metrics):
        raise InputError("the victim has no latency for a search to go by; name another")


@dataclass(frozen=True)
class BaseExperiment:
    """The experiment whose variants are a search's trials, with the back end that runs them."""

    config: RawConfig
    choices: Choices
    hypervisor: Hypervisor | None
    backend_for: Callable[[Sequence[Sweep]], Backend]
    extras: Sequence[str] = ()
    search_board: SearchBoard = field(default_factory=SearchBoard)
    overwrite: Overwrite | None = None
    words: Sequence[str | Path] = ()
    """The experiment and the options of a run, as the command gave them."""

    @classmethod
    def named(cls, experiment: str, options: RunOptions) -> "BaseExperiment":
        """Reads a built-in experiment by its name, or the user's own by its path."""
        choices, target = options.choices_for(experiment), options.target
        config, hypervisor = read_without_sweep(experiment, choices), options.open_hypervisor()
        backends, overwrite = (
            partial(backend_for, target),
            options.overwrite_sparing(inputs_of(config)),
        )
        words = [*command_for("", experiment)[1:], *options.as_words()]
        extras = target.extra_files
        return cls(config, choices, hypervisor, backends, extras, overwrite=overwrite, words=words)

    @cached_property
    def sweep(self) -> Sweep:
        return self._request(self.config).sweeps[0]

    @property
    def solo(self) -> Point:
        """The point with all the victims, and no stressor."""
        return [p for p in self.sweep.points if not any(job.is_stressor for job in p.jobs)][-1]

    def require_deadline(self, otherwise: str) -> None:
        if not any(victim.deadline for victim in self.solo.victims):
            raise InputError(f"no victim has a deadline or a period; give one, or {otherwise}")

    def require_one_victim(self, option: str) -> None:
        if len(self.solo.victims) > 1:
            raise InputError(
                f"{option} is for the latency of one victim, and this system has several; "
                "leave it out, and the search goes by their deadlines"
            )

    @cached_property
    def backend(self) -> Backend:
        return self.backend_for([self.sweep])

    def with_one_repeat(self, config: RawConfig) -> RawConfig:
        """The config with all its samples in one repeat, since a trial needs no interval."""
        return config.changed({"repeats": 1}) if self.solo.experiment.repeats else config

    def changed(self, keys: Table) -> "BaseExperiment":
        return replace(self, config=self.config.changed(keys))

    def with_only_scenarios(self, scenarios: dict[str, dict[str, Table]]) -> RawConfig:
        """The experiment with these scenarios in place of its own. Each has stressors by name."""
        stressors = {name: keys for mix in scenarios.values() for name, keys in mix.items()}
        members = {name: list(mix) for name, mix in scenarios.items()}
        bare = self.config.without_tables("stressors", "scenarios")
        return bare.changed({"stressors": stressors, "scenarios": members})

    def with_scenario(self, name: str, mix: dict[str, Table]) -> "BaseExperiment":
        """The same experiment, with one more scenario."""
        every = self.solo.experiment.stressors_by_scenario()
        own = {scenario: members for scenario, members in every.items() if members}
        keys: Table = {f"stressors.{each}": table for each, table in mix.items()}
        return self.changed(keys | {"scenarios": own | {name: list(mix)}})

    def refusal(self, config: RawConfig) -> str | None:
        """Why the config cannot run, or None if it can."""
        try:
            sweeps = self._request(config).sweeps
            if self.backend.label == FUNCTIONAL:  # which lacks some masters
                self.backend_for(sweeps).check(sweeps)
        except InputError as error:
            return str(error).removeprefix(f"{config.path.name}: ")
        return None

    def run_fresh(self, config: RawConfig, raw: Path, trial: str, first_offset: int = 1) -> None:
        """Runs the config again, with seeds that no trial had."""
        for offset, folder in enumerate(fresh_folders(raw, trial), start=first_offset):
            self.run(config, folder, offset, Detail.CAUSES)

    def run(
        self,
        config: RawConfig,
        folder: Path,
        seed_offset: int = 0,
        accounting: Detail | None = None,
        progress: Progress = lambda *_: None,
    ) -> ExperimentResult:
        """Runs the points that the folder lacks, and reads all of them."""
        request = replace(self._request(config, seed_offset), accounting=accounting)
        backend = self.search_board.restricted(self.backend_for(request.sweeps))
        run(request, backend, folder, progress, self.extras, outlast_crashes=True)
        self.search_board.check(backend, folder)
        return load_run(folder)

    @contextmanager
    def claim(
        self, folder: Path, command: str, options: Table, words: Sequence[str] | None = None
    ) -> Iterator[None]:
        """Holds the search's result folder, and keeps the sources fixed meanwhile. With `words`,
        the command's own options, the folder also keeps what repeats it."""
        resumed = None if self.overwrite else folder
        manifest = {
            "format": FORMAT,
            **self.search_board.identify(self._request(self.config), self.backend, resumed),
            "title": f"{command.title()}: {self.solo.experiment.title or self.sweep.name}",
            "on": self.backend.name,
            "hypervisor": self.hypervisor.name if self.hypervisor else NATIVE,
            "seed": self.choices.seed,
            command: options,
            "experiment": self.sweep.experiment,
            "board": self.sweep.board,
        }
        check_folder(folder, manifest, self.overwrite)
        if self.overwrite and (folder / MANIFEST).exists():
            self._try_alone()
        tools = {} if command == EXPLAIN else {"optuna": version("optuna")}
        provenance = provenance_of(tools, self.choices.overrides)
        with claim_folder(folder, manifest, provenance, self.overwrite), same_sources():
            if words is not None:
                self._keep_for_rerun(folder, [command, *self.words, *words])
            yield

    def _keep_for_rerun(self, folder: Path, command: Sequence[str | Path]) -> None:
        given = [word for word in command if isinstance(word, Path)]
        sources = KeptSources.of(given, inputs_of(self.config), [self.sweep])
        images = [task.firmware.elf for task in build_tasks([self.sweep])]
        images += [self.hypervisor.image] if self.hypervisor else []
        keep(folder, Rerun(command, sources).files(images), renewed=[SCRIPT])

    def _try_alone(self) -> None:
        """Builds the experiment and runs its solo control, so that a search that cannot start
        replaces no result."""
        build_tasks([self.sweep])
        with scratch_folder() as scratch:
            alone = self.with_one_repeat(self.with_only_scenarios({}))
            require_latency(self.run(alone, scratch / "solo"))

    def write(self, path: Path, comment: str) -> None:
        """Writes it as an experiment file, with a board file if the board is not built in."""
        checked = self.config.check()
        own_files = {
            f"{each.key}.{key}": value
            for each in (*checked.victims, *checked.stressors.values(), *checked.vms)
            for key, value in _paths_from(path.parent.resolve(), each.workload).items()
        }
        own = self.config.board.table
        names = (n for n, file in built_in_boards().items() if RawBoard.read(file).table == own)
        if (board := next(names, _BOARD_FILE)) == _BOARD_FILE:
            write_atomically(path.parent / board, tomlkit.dumps(own))
        table = {BOARD: board} | self.config.changed(own_files).table
        write_atomically(path, f"# {comment}\n{tomlkit.dumps(table)}")

    def _request(self, config: RawConfig, seed_offset: int = 0) -> Request:
        choices = replace(self.choices, seed=self.choices.seed + seed_offset)
        request = Request([sweep_of(config, choices)], choices.seed, choices.overrides)
        return request.under(self.hypervisor)


def _paths_from(folder: Path, workload: Workload) -> Table:
    """The keys by which an experiment in this folder finds the workload's files."""
    if isinstance(workload, ProgramWorkload):
        directory = os.path.relpath(workload.program.code.directory, folder)
        return {"directory": directory, "args": workload.keys.args}  # numbers keep their spelling
    is_own = workload.name not in built_in_workloads()
    return {"kind": os.path.relpath(workload.path, folder)} if is_own else {}
