"""The `hunt` and `tune` commands."""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from jostle.cli.options import (
    ChoiceOptions,
    ExperimentArgument,
    HostOptions,
    OutOption,
    with_option_groups,
)
from jostle.cli.results import report_on_folder
from jostle.cli.target import LinuxOptions, LiveTargetOptions, run_options

if TYPE_CHECKING:
    from jostle.workflows.search.run import SearchOptions

_MOST_TRIALS = 10_000


class Aim(StrEnum):
    MEAN = "mean"
    MEDIAN = "median"
    P99 = "p99"
    MAX = "max"
    SLACK = "slack"


class Sampler(StrEnum):
    TPE = "tpe"
    RANDOM = "random"


@dataclass(frozen=True)
class SearchFlags:
    trials: Annotated[
        int | None,
        typer.Option(
            min=1, max=_MOST_TRIALS, help="How many. [default: 200 for a hunt, 64 for a tuning]"
        ),
    ] = None
    time: Annotated[
        str | None, typer.Option(metavar="TIME", help="Start no batch after this long, as in 600s.")
    ] = None
    batch: Annotated[
        int, typer.Option(min=1, max=256, help="Trials at a time; at least --jobs.")
    ] = 8
    sampler: Annotated[
        Sampler,
        typer.Option(case_sensitive=False, help="What proposes trials; random is a control."),
    ] = Sampler.TPE
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="STRESSOR,...", help="Hunt with these alone. [default: all]"),
    ] = None
    fix: Annotated[
        list[str] | None,
        typer.Option(
            metavar="STRESSOR.PARAMETER=VALUE", help="A parameter that a hunt leaves alone."
        ),
    ] = None

    def options(self) -> "SearchOptions":
        from jostle.workflows.search.run import SearchOptions

        only, fix = self.only or (), self.fix or ()
        return SearchOptions(self.trials, self.time, self.batch, self.sampler.value, only, fix)


@with_option_groups
def hunt(
    experiment: ExperimentArgument,
    search: SearchFlags,
    what: ChoiceOptions,
    where: LiveTargetOptions,
    host: HostOptions,
    linux: LinuxOptions,
    statistic: Annotated[
        Aim | None,
        typer.Option(
            case_sensitive=False,
            help="Of the victim's latency, or the least slack. [default: mean; slack for a system]",
        ),
    ] = None,
    out: OutOption = None,
) -> None:
    """Search for the stressors that slow an experiment's victim most, or leave the least slack."""
    from jostle.cli.terminal import progress_bar
    from jostle.workflows.search.base_experiment import BaseExperiment, require_optuna

    require_optuna()
    base = BaseExperiment.named(experiment, run_options(what, where, host, linux))
    from jostle.workflows.search.run import run_hunt  # once Optuna is known to be there

    with progress_bar() as progress:
        folder = run_hunt(base, search.options(), statistic and statistic.value, out, progress)
    report_on_folder(folder)


@with_option_groups
def tune(
    experiment: ExperimentArgument,
    search: SearchFlags,
    what: ChoiceOptions,
    where: LiveTargetOptions,
    host: HostOptions,
    linux: LinuxOptions,
    limit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIMIT",
            help="On the victim's latency, as in 1.05x or p99=400ns. [default: the deadlines]",
        ),
    ] = None,
    hunts: Annotated[
        bool | None,
        typer.Option(
            "--hunt/--no-hunt",
            help="Whether the settings must hold against a hunt too. [default: with --limit]",
        ),
    ] = None,
    passes: Annotated[
        int, typer.Option(min=1, max=20, help="The most times to tune, and then hunt.")
    ] = 3,
    out: OutOption = None,
) -> None:
    """Search for the mitigations that keep every deadline or a limit, and cost stressors least."""
    from jostle.cli.terminal import progress_bar
    from jostle.workflows.search.base_experiment import BaseExperiment, require_optuna

    require_optuna()
    base = BaseExperiment.named(experiment, run_options(what, where, host, linux))
    from jostle.workflows.search.run import run_tuning  # once Optuna is known to be there

    with progress_bar() as progress:
        folder = run_tuning(base, search.options(), limit or (), passes, hunts, out, progress)
    report_on_folder(folder)
