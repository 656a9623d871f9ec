"""The `check` command."""

import json
from typing import Annotated

import typer

from jostle.cli import completion
from jostle.cli.options import (
    ChoiceOptions,
    HostOptions,
    JsonOption,
    JunitOption,
    OutOption,
    with_option_groups,
)
from jostle.cli.target import LinuxOptions, TargetOptions, run_options
from jostle_analysis.errors import JostleError


@with_option_groups
def check(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A system, or any experiment.",
            autocompletion=completion.experiments,
        ),
    ],
    what: ChoiceOptions,
    where: TargetOptions,
    host: HostOptions,
    linux: LinuxOptions,
    out: OutOption = None,
    as_json: JsonOption = False,
    junit: JunitOption = None,
) -> None:
    """Run a system, and tell whether each victim kept its deadline.

    The exit status is 0 if all did, and 1 if one did not or the run cannot show it."""
    from jostle.cli.terminal import progress_bar
    from jostle.workflows.check import check
    from jostle_analysis.report.junit import remove_old_junit, write_junit
    from jostle_analysis.report.text import print_document

    if junit:
        remove_old_junit(junit)
    with progress_bar() as progress:
        document = check(file, run_options(what, where, host, linux), out, progress)
    if junit:
        write_junit(document, junit)
    if as_json:
        typer.echo(json.dumps(document.findings))
    else:
        print_document(document)
    if document.failure:
        raise JostleError(document.failure)
    if not document.findings["holds"]:  # the output has said why
        raise typer.Exit(1)
