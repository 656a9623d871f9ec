"""The `run` and `reproduce` commands."""

from typing import Annotated

import typer

from jostle.cli import completion
from jostle.cli.options import (
    ChoiceOptions,
    ExperimentArgument,
    HostOptions,
    OutOption,
    with_option_groups,
)
from jostle.cli.results import report_on_folder
from jostle.cli.target import LinuxOptions, TargetOptions, run_options


@with_option_groups
def run(
    experiment: ExperimentArgument,
    what: ChoiceOptions,
    where: TargetOptions,
    host: HostOptions,
    linux: LinuxOptions,
    out: OutOption = None,
    gdb: Annotated[
        int | None,
        typer.Option(
            metavar="PORT",
            help="Wait for gdb on this port of 127.0.0.1, or on any for 0. No result is stored.",
        ),
    ] = None,
) -> None:
    """Run one experiment. The same command resumes a run that was cut short."""
    from jostle.cli.terminal import progress_bar
    from jostle.workflows.run import run_experiment

    if gdb is not None:
        from jostle.workflows.debug import debug_experiment

        debug_experiment(experiment, run_options(what, where, host, linux), gdb)
        return
    with progress_bar() as progress:
        folder = run_experiment(experiment, run_options(what, where, host, linux), out, progress)
    report_on_folder(folder)


@with_option_groups
def reproduce(
    what: ChoiceOptions,
    where: TargetOptions,
    host: HostOptions,
    papers: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PAPER]...",
            help="Without any, the five papers; or silicon.",
            autocompletion=completion.papers,
        ),
    ] = None,
    out: OutOption = None,
) -> None:
    """Run a paper's experiments, draw its figures and judge its claims."""
    from jostle.cli.terminal import progress_bar
    from jostle.workflows.run import reproduce

    with progress_bar() as progress:
        options = run_options(what, where, host, LinuxOptions())
        folder = reproduce(papers or (), options, out, progress)
    report_on_folder(folder)
