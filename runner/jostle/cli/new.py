"""The `new` command."""

import shlex
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from jostle.base.sources import EXAMPLES
from jostle.cli import completion
from jostle_analysis.errors import InputError

Kind = StrEnum("Kind", sorted(folder.name for folder in EXAMPLES.iterdir()))  # type: ignore[misc]


class Uart(StrEnum):
    UART0 = "uart0"
    UART1 = "uart1"


def new(
    kind: Annotated[Kind, typer.Argument(case_sensitive=False, help="What to start.")],
    name: Annotated[str, typer.Argument(metavar="NAME", help="Its name, or a path to it.")],
    design: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A board's XSA or psu_init file."),
    ] = None,
    extends: Annotated[
        str | None,
        typer.Option(
            metavar="BOARD",
            help="The built-in board to start from. [default: the XSA's, or zcu104]",
            autocompletion=completion.boards,
        ),
    ] = None,
    console: Annotated[
        Uart | None,
        typer.Option(case_sensitive=False, help="The console, if the design has two UARTs."),
    ] = None,
    reference_clock: Annotated[
        str | None,
        typer.Option(metavar="RATE", help="The rate of PS_REF_CLK. [default: the design's]"),
    ] = None,
) -> None:
    """Write a board file, or a working example, NAME.c, with an experiment for it, NAME.toml."""
    from jostle.cli.terminal import say
    from jostle.workflows.new import write_board, write_example

    if kind == "board":
        uart = None if console is None else list(Uart).index(console)
        path, notes = write_board(name, design, extends, uart, reference_clock)
        for note in notes:
            say(note)
        option = shlex.join(["--board", str(path)])
        advice = f"Try: jostle run dma-copy {option}" if design else f"Edit it, and give {option}"
        say(f"Wrote {path}. {advice}")
        return
    if (design, extends, console, reference_clock) != (None,) * 4:
        raise InputError(f"a {kind} takes no option; they are for `jostle new board`")
    files = list(map(str, write_example(kind, name)))
    command = "jostle", "check" if kind == "system" else "run", files[-1]
    say(f"Wrote {' and '.join(files)}. Try: {shlex.join(command)}")
