"""The `list` command."""

from pathlib import Path
from typing import Annotated

import typer

from jostle.cli import completion


def list_all(
    workload: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]",
            help="Show a workload's parameters, or the path of a board, experiment or gang file.",
            autocompletion=completion.experiments,
        ),
    ] = None,
) -> None:
    """Show the experiments, papers, gang files, boards, victims and stressors."""
    from jostle.cli.terminal import print_table, say
    from jostle.workflows.listing import catalogue, find_listed, parameter_rows

    if workload is None:
        for kind, entries in catalogue().items():
            print_table((kind, ""), entries.items())
            say()
    elif isinstance(found := find_listed(workload), Path):
        say(str(found))  # and nothing else, so that a shell can copy it
    else:
        say(f"{found.name}, a {found.declaration.role}: {found.declaration.summary}")
        print_table(("parameter", "default", "values", ""), parameter_rows(found))
