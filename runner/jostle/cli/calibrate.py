"""The `calibrate` command."""

from pathlib import Path
from typing import Annotated

import typer

from jostle.cli import completion
from jostle.cli.options import Folder, JobsOption


def calibrate(
    folder: Folder,
    fit: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="A board key to fit. [default: its calibration_keys]"),
    ] = None,
    board: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="The board to start from. [default: the run's]",
            autocompletion=completion.boards,
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The new board file. [default: NAME-calibrated.toml]"),
    ] = None,
    points: Annotated[int, typer.Option(min=1, help="The most points to fit to.")] = 16,
    workloads: Annotated[
        Path,
        typer.Option(metavar="DIR", help="The experiment file's folder, if it names C files."),
    ] = Path(),
    jobs: JobsOption = None,
) -> None:
    """Fit the virtual board to a run's mean latencies, and write a new board file."""
    from jostle.cli.calibration_tables import print_calibration
    from jostle.cli.terminal import progress_bar, say
    from jostle.workflows.calibration.calibrate import FitScope
    from jostle.workflows.calibration.run import calibrate_folder

    with progress_bar() as progress:
        scope = FitScope(fit or (), points, workloads)
        new = calibrate_folder(folder, board, scope, jobs, out, progress)
    say(f"{new.start.board.name}, calibrated to {folder} ({new.result.label})", "bold")
    if new.started_from_own_board:
        say("The fit started from the very board that made this run; --board names another.")
    print_calibration(new.calibration, new.start.values, new.result.label)
    new.save()  # last, so that a full disk does not cost the fitted values
    say(f"Board file: {new.path}")
