"""The `report` command, with which every run ends too."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle.cli.options import Folder
from jostle_analysis.errors import JostleError

if TYPE_CHECKING:
    from jostle_analysis.report.document import Document


def report(
    folder: Folder,
    others: Annotated[
        list[Path] | None, typer.Argument(metavar="DIR", help="Further result folders.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the evidence goes. [default: results/evidence]"),
    ] = None,
) -> None:
    """Write a result folder's tables, figures and page again, from its raw files. With several
    folders, or --out, write one document of their evidence, by interference channel."""
    if not others and out is None:
        report_on_folder(folder)
    else:
        from jostle_analysis.report.evidence.document import write_evidence

        show(write_evidence([folder, *(others or ())], out or Path("results", "evidence")))


def report_on_folder(folder: Path) -> None:
    """Writes and prints the report of any result folder, and fails if its run did."""
    from jostle.cli.terminal import spinner
    from jostle_analysis.report.folder import write_report

    with spinner("Drawing the figures"):
        document = write_report(folder)
    show_output_paths(folder)
    show(document)


def show_output_paths(folder: Path) -> None:
    """Says where the jobs' output is, if they logged or printed any."""
    from jostle_analysis.results.paths import output_paths

    if paths := output_paths(folder):
        others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        print(f"Output: {paths[0]}{others}")


def show(document: "Document") -> None:
    """Prints the document, and then fails the command if it has a failure."""
    from jostle_analysis.report.text import print_document

    print_document(document)
    if document.failure:
        raise JostleError(document.failure)
