"""Runs one experiment, or those of some papers, into a result folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import tomlkit

from jostle.backends.hypervisor import Hypervisor
from jostle.backends.target import VIRTUAL_BOARD, Target
from jostle.base.progress import Progress, reporting_builds
from jostle.base.spelling import find_file
from jostle.engine.kept_sources import KeptSources
from jostle.engine.overwrite import Overwrite
from jostle.engine.papers import request_papers
from jostle.engine.request import Choices, Request, board_of_experiment, request_experiment
from jostle.engine.rerun import Rerun
from jostle.engine.run import backend_for, compute, run
from jostle.model.board_file import built_in_boards
from jostle.model.experiment_file import built_in_experiments, find_experiment
from jostle.platforms import DEFAULT_PLATFORM
from jostle.platforms.registry import hypervisor_named, open_hypervisor, platform_of
from jostle_analysis.errors import InputError

RESULTS = Path("results")


@dataclass(frozen=True)
class RunOptions:
    """The options that every command has if it runs experiments."""

    choices: Choices
    target: Target
    hypervisor_image: Path | None = None
    ssh: str | None = None
    command: str | None = None
    overwrite: bool = False

    def overwrite_sparing(self, inputs: Sequence[Path]) -> Overwrite | None:
        """The permission that `--overwrite` gives, for a run that reads these files."""
        named = self.target.log, self.target.lab, self.target.ila, self.hypervisor_image
        return Overwrite([*inputs, *filter(None, named)]) if self.overwrite else None

    def choices_for(self, experiment: str) -> Choices:
        """The choices, with the `--set` that `--ssh` and `--command` are each short for."""
        assignments = []
        if self.ssh is not None:
            assignments.append(f"board.ssh={tomlkit.string(self.ssh).as_string()}")
        if self.command is not None:
            text = tomlkit.string(self.command).as_string()
            assignments.append(f'victim={{ kind = "command", command = {text} }}')
        if assignments:
            board = board_of_experiment(find_experiment(experiment), self.choices.board)
            if "processes" not in platform_of(board).schema.capabilities:
                raise InputError("--ssh and --command are for a Linux board; add --board linux")
        return replace(self.choices, overrides=[*assignments, *self.choices.overrides])

    def as_words(self) -> list[str | Path]:
        """The options that decide what runs. Those that only reach a board are left out."""
        choices = self.choices
        words: list[str | Path] = []
        if board := choices.board:
            words += ["--board", _file_or_name(board, built_in_boards(), "board")]
        words += [word for each in choices.overrides for word in ("--set", each)]
        words += ["--full"] * choices.full + ["--seed", str(choices.seed)]
        words += ["--on", self.target.on] * (self.target.on != VIRTUAL_BOARD)
        words += ["--waveform"] * self.target.waveform
        if image := self.hypervisor_image:
            kept = f"../images/{image.name}"
            words += ["--hypervisor", choices.hypervisor, "--hypervisor-image", kept]
        for option, value in ("--ssh", self.ssh), ("--command", self.command):
            words += [] if value is None else [option, value]
        return words

    def open_hypervisor(self) -> Hypervisor | None:
        return open_hypervisor(self.choices.hypervisor, self.hypervisor_image)


def _file_or_name(given: str, built_in: dict[str, Path], what: str) -> str | Path:
    path = find_file(given, built_in, what)
    return next((name for name, each in built_in.items() if each == path.resolve()), path)


def command_for(verb: str, experiment: str) -> list[str | Path]:
    return [verb, _file_or_name(experiment, built_in_experiments(), "experiment")]


def run_experiment(name: str, options: RunOptions, out: Path | None, progress: Progress) -> Path:
    """Returns the result folder. `name` is a built-in experiment's, or a path."""
    request = request_experiment(name, options.choices_for(name)).under(options.open_hypervisor())
    folder = out or RESULTS / request.names[0]
    return run_request(command_for("run", name), request, options, folder, progress)


def reproduce(
    papers: Sequence[str], options: RunOptions, out: Path | None, progress: Progress
) -> Path:
    """Returns the result folder. Without `papers`, it runs all of them."""
    choices = options.choices
    if options.target.on != VIRTUAL_BOARD or hypervisor_named(choices.hypervisor):
        choices = replace(choices, platform=DEFAULT_PLATFORM)
    request = request_papers(papers, choices).under(options.open_hypervisor())
    folder = out or RESULTS / "-".join(request.papers)
    return run_request(["reproduce", *papers], request, options, folder, progress)


@contextmanager
def resumable(what: str, folder: Path, overwrite: Overwrite | None) -> Iterator[None]:
    """If the user interrupts, adds a note that says how to resume."""
    try:
        yield
    except KeyboardInterrupt as interruption:
        command = "the same command" + (" without --overwrite" if overwrite else "")
        interruption.add_note(f"stopped; {command} resumes the {what} in {folder}")
        raise


def run_request(
    command: Sequence[str | Path],
    request: Request,
    options: RunOptions,
    folder: Path,
    progress: Progress,
) -> Path:
    """`command` has the words between `jostle` and the options, for the folder to keep."""
    command = [*command, *options.as_words()]
    given = [word for word in command if isinstance(word, Path)]
    sources = KeptSources.of(given, request.inputs, request.sweeps)
    request = replace(request, rerun=Rerun(command, sources))
    target, overwrite = options.target, options.overwrite_sparing(request.inputs)
    with resumable("run", folder, overwrite), reporting_builds(progress):
        if request.sweeps:
            backend = backend_for(target, request.sweeps)
            run(request, backend, folder, progress, target.extra_files, overwrite=overwrite)
        else:
            compute(request, folder, progress, overwrite)
        if request.gangs and target.on == VIRTUAL_BOARD:
            from jostle.workflows.gang.papers import run_gangs  # slow to import

            run_gangs(request.gangs, folder, options.choices.full, progress)
    return folder
