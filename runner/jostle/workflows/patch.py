"""Adds Jostle's patch to a checkout of a hypervisor or of TF-A, or takes it out again."""

from dataclasses import replace
from pathlib import Path

from jostle.base.spelling import spelt_as, suggest
from jostle.build import patch
from jostle.engine.request import Choices
from jostle.platforms.registry import all_hypervisors
from jostle.workflows.flash.payload import choose_payload
from jostle_analysis.errors import InputError


def apply_patch(name: str, checkout: Path, choices: Choices, experiment: str | None) -> list[str]:
    """Returns the files that it wrote."""
    name = _known_name(name)
    files = generated_files(name, choices, experiment)
    return patch.apply(patch.built_in_patches()[name], checkout, files)


def version_in_words(name: str, checkout: Path) -> str:
    """Says which commit was patched, and whether the patch has run on it."""
    tried = patch.built_in_patches()[_known_name(name)].description.tried
    if (commit := patch.version_of(checkout)) in tried:
        return f"The checkout is at commit {commit[:12]}, on which the patch was tried."
    found = f"The checkout is at commit {commit[:12]}" if commit else "The checkout names no commit"
    return f"{found}. The patch fits, but was tried only on {' and '.join(c[:12] for c in tried)}."


def undo_patch(name: str, checkout: Path) -> list[str]:
    """Returns the files that it restored or removed."""
    return patch.undo(checkout, patch.built_in_patches()[_known_name(name)])


def generated_files(name: str, choices: Choices, experiment: str | None) -> dict[str, str]:
    """The files that depend on the board, by their paths in the checkout."""
    if (hypervisor := all_hypervisors().get(name)) is None:
        if experiment or choices != Choices():
            raise InputError(
                f"the patch for {name} suits every experiment and board; give no options"
            )
        return {}
    emulate = hypervisor.emulated_boards.get(choices.board or "")
    choices = replace(choices, board=None if emulate else choices.board, hypervisor=name)
    payload = choose_payload(experiment, choices)
    for point in payload.points:
        hypervisor.check_point(point)
    return hypervisor.checkout_files(emulate(payload.board) if emulate else payload.board)


def _known_name(given: str) -> str:
    if (name := spelt_as(given, known := patch.built_in_patches())) is None:
        raise InputError(f"there is no patch for {given!r}; {suggest(given, known)}")
    return name
