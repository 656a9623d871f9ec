"""What the shell offers for an argument. Each function takes the letters typed so far."""

import glob
from collections.abc import Iterable
from pathlib import Path

from jostle.base.sources import ROOT


def _starting(typed: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if name.startswith(typed)]


def _or_files(typed: str, names: Iterable[str]) -> list[str]:
    """With nothing to offer, the shell falls back on its own completion of paths."""
    return _starting(typed, names) + sorted(glob.glob(f"{glob.escape(typed)}*.toml"))  # noqa: PTH207


def experiments(incomplete: str) -> list[str]:
    from jostle.model.experiment_file import built_in_experiments

    return _or_files(incomplete, built_in_experiments())


def gangs(incomplete: str) -> list[str]:
    from jostle.model.experiment_file import built_in_gangs

    return _or_files(incomplete, built_in_gangs())


def boards(incomplete: str) -> list[str]:
    return _or_files(incomplete, _folders_with(ROOT / "boards", "board.toml"))


def papers(incomplete: str) -> list[str]:
    return _starting(incomplete, _folders_with(ROOT / "benchmarks", "claims.toml"))


def _folders_with(parent: Path, name: str) -> list[str]:
    """Reading the files, or importing their schemas, would make the shell wait."""
    return sorted(path.parent.name for path in parent.glob(f"*/{name}"))
