"""The `patch` command."""

from pathlib import Path
from typing import Annotated

import typer

from jostle.cli.options import ChoiceOptions, with_option_groups


@with_option_groups
def patch(
    host: Annotated[str, typer.Argument(metavar="bao|jailhouse|tf-a", help="What to patch.")],
    checkout: Annotated[Path, typer.Argument(metavar="DIR", help="Your checkout of it.")],
    what: ChoiceOptions,
    experiment: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="Lay the hypervisor's partitions out for it."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the patch out again.")] = False,
) -> None:
    """Add Jostle's files and lines to a checkout, which you then build as upstream says."""
    from jostle.cli.terminal import say
    from jostle.workflows.patch import apply_patch, undo_patch, version_in_words

    if undo:
        say(f"Restored {len(undo_patch(host, checkout))} files in {checkout}.")
    else:
        written = apply_patch(host, checkout, what.choices(), experiment)
        say(f"Wrote {len(written)} files in {checkout}; --undo takes them out.")
        say(version_in_words(host, checkout))
