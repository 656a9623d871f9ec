"""The `gang` command."""

from typing import Annotated

import typer

from jostle.cli import completion
from jostle.cli.options import OutOption, OverwriteOption
from jostle.cli.results import report_on_folder


def gang(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A gang file, or a built-in one's name.",
            autocompletion=completion.gangs,
        ),
    ],
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the file or its board."),
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Use the file's [full] table.")] = False,
    out: OutOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Run programs as real-time gangs, one at a time, with best-effort work held to a budget."""
    from jostle.cli.terminal import progress_bar
    from jostle.workflows.gang.folder import run_gang

    with progress_bar() as progress:
        folder = run_gang(file, overrides or (), full, out, progress, overwrite)
    report_on_folder(folder)
