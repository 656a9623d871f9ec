"""Tables and progress on the terminal. Whatever they show stays text, never markup."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.text import Text

from jostle.base.progress import Stage, reporting_builds
from jostle_analysis.base.text import printable
from jostle_analysis.report.document import Paragraph, Table
from jostle_analysis.report.text import print_blocks


def say(text: str = "", style: str = "") -> None:
    print_blocks([Paragraph(text)], style)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print_blocks([Table(header, list(rows))])


@contextmanager
def progress_bar(
    clock: Callable[[], float] = time.monotonic,
) -> Iterator[Callable[[str, int, int], None]]:
    """Shows a bar. Without a terminal, it prints a line for each new stage and each half minute."""
    console = Console(stderr=True)
    title = TextColumn("{task.description}", markup=False)
    columns = title, BarColumn(), TextColumn("{task.fields[status]}")
    announced: set[str] = set()
    stage = Stage("", 0, clock())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Preparing", total=None, status="")

        def update(name: str, finished: int, total: int) -> None:
            nonlocal stage, task
            now = clock()
            if name != stage.name:
                stage = Stage(name, finished, now)
                bar.remove_task(task)
                task = bar.add_task(printable(name), total=None, status="")
            words = stage.status(finished, total, now)
            bar.update(task, completed=finished, total=total if words else None, status=words)
            if not console.is_terminal and name not in announced:
                console.print(Text(printable(name)), soft_wrap=True)
            elif not console.is_terminal and finished < total and words and stage.is_line_due(now):
                console.print(Text(printable(f"{name}: {words}")), soft_wrap=True)
            announced.add(name)

        try:
            with reporting_builds(update):
                yield update
        except KeyboardInterrupt as interruption:
            bar.stop()
            for note in getattr(interruption, "__notes__", ()):
                console.print(Text(printable(f"jostle: {note}")), soft_wrap=True)
            raise


@contextmanager
def spinner(words: str) -> Iterator[None]:
    """For work that has no steps to count. It shows nothing without a terminal."""
    with Console(stderr=True).status(words):
        yield
