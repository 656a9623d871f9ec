"""The `explain` command."""

from jostle.cli.options import (
    ChoiceOptions,
    ExperimentArgument,
    HostOptions,
    OutOption,
    with_option_groups,
)
from jostle.cli.results import report_on_folder
from jostle.cli.target import LinuxOptions, LiveTargetOptions, run_options


@with_option_groups
def explain(
    experiment: ExperimentArgument,
    what: ChoiceOptions,
    where: LiveTargetOptions,
    host: HostOptions,
    linux: LinuxOptions,
    out: OutOption = None,
) -> None:
    """Tell who takes each victim's time, where, and from which line, and try a setting on it."""
    from jostle.cli.terminal import progress_bar
    from jostle.workflows.explain.run import explain

    with progress_bar() as progress:
        folder = explain(experiment, run_options(what, where, host, linux), out, progress)
    report_on_folder(folder)
