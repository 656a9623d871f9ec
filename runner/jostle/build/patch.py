"""Applies Jostle's patch to a checkout of Bao, Jailhouse or TF-A, or takes it out: all or nothing.

A journal in the checkout keeps what was there before. It is written first and removed last, so
even a patch that a crash cut short can be undone. Two commands on one checkout take turns.
"""

import base64
import hashlib
import re
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from jostle.base.schema import Model, validate
from jostle.base.sources import ROOT
from jostle.base.toml import read_toml
from jostle.build.anchors import Anchor, anchored
from jostle.build.insertions import insert, read_insertions
from jostle_analysis.base.files import exclusive_lock, partial_of, write_atomically
from jostle_analysis.errors import InputError

JOURNAL = ".jostle-patch.json"


def _inside(name: str) -> str:
    if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
        raise ValueError(f"{name} is outside the checkout")
    return name


Inside = Annotated[str, AfterValidator(_inside)]


class _Description(Model):
    upstream: str
    commit: str
    also_tried: list[str] = Field(default_factory=list)
    """Further commits on which the patch has run. No commit is refused for not being listed."""
    hashes: dict[Inside, str] = Field(default_factory=dict)
    """The files that must be exactly as in `commit`."""
    anchors: dict[Inside, list[Anchor]] = Field(default_factory=dict)
    """For a file that may differ, the place of each of its insertions."""
    names: dict[Inside, list[str]] = Field(default_factory=dict)
    """The names that Jostle's files use, by the file that must have them."""
    files: dict[Inside, Inside]

    @property
    def tried(self) -> list[str]:
        return [self.commit, *self.also_tried]


class _MisfitError(Exception):
    """Its text starts with the file's name."""


class _Change(BaseModel):
    before: str | None
    """The earlier content in base64, or None for a new file."""
    after: str
    """The hash of the patched content."""

    @property
    def original(self) -> bytes | None:
        return None if self.before is None else base64.b64decode(self.before)


class _Journal(BaseModel):
    format: int = 1
    changes: dict[Inside, _Change] = {}


@dataclass(frozen=True)
class Patch:
    folder: Path
    """The folder that holds patch.toml and insertions.patch."""

    @property
    def description(self) -> _Description:
        path = self.folder / "patch.toml"
        return validate(_Description, read_toml(path), str(path))

    def new_files(self) -> dict[str, bytes]:
        files = {}
        for destination, name in self.description.files.items():
            source = ROOT / name
            for path in sorted(source.rglob("*")) if source.is_dir() else [source]:
                if not path.is_dir():
                    files[str(destination / path.relative_to(source))] = path.read_bytes()
        return files


def built_in_patches() -> dict[str, Patch]:
    paths = sorted(ROOT.glob("hypervisor-patches/*/patch.toml"))
    return {path.parent.name: Patch(path.parent) for path in paths}


def apply(patch: Patch, checkout: Path, generated: Mapping[str, str]) -> list[str]:
    """Applies the patch, in place of any earlier one. Returns the files that it wrote."""
    with exclusive_lock(checkout):
        return _apply(patch, checkout, generated)


def _apply(patch: Patch, checkout: Path, generated: Mapping[str, str]) -> list[str]:
    earlier = _checked_journal(checkout)

    def original(name: str) -> bytes | None:
        change = earlier.changes.get(name)
        return change.original if change else _read(checkout / name)

    description = patch.description
    cure = f"Jostle was tried on commit {' and '.join(description.tried)} of {description.upstream}"
    try:
        changed = _changed_files(patch, original)
    except _MisfitError as misfit:
        version = f" in commit {commit[:12]}" if (commit := version_of(checkout)) else ""
        raise InputError(f"{checkout}/{misfit}{version}. {cure}; check that out") from None
    contents = patch.new_files() | {name: text.encode() for name, text in generated.items()}
    if taken := [name for name in contents if original(name) is not None]:
        raise InputError(f"{checkout / taken[0]} is in the patch's way; move it. {cure}")
    contents |= changed

    changes = {
        name: _Change(before=_in_base64(original(name)), after=_hash(content))
        for name, content in contents.items()
    }
    _restore(checkout, earlier)
    journal = _Journal(changes=changes)
    write_atomically(checkout / JOURNAL, journal.model_dump_json(indent=1))
    try:
        for name, content in contents.items():
            _write(checkout / name, content)
    except BaseException:
        _restore(checkout, journal)
        raise
    return sorted(contents)


def _changed_files(patch: Patch, original: Callable[[str], bytes | None]) -> dict[str, bytes]:
    """Upstream's files with Jostle's lines. Raises _MisfitError at one that does not suit."""
    description, changed = patch.description, {}

    def content_of(name: str) -> bytes:
        if (content := original(name)) is None:
            raise _MisfitError(f"{name} is missing")
        return content

    for name, wanted in description.hashes.items():
        if _hash(content_of(name)) != wanted:
            raise _MisfitError(f"{name} differs")
    for name, words in description.names.items():
        present = set(re.findall(rb"\w+", content_of(name)))
        if absent := [word for word in words if word.encode() not in present]:
            raise _MisfitError(f"{name} lacks {absent[0]}, which the patch uses")
    for name, lines in read_insertions((patch.folder / "insertions.patch").read_bytes()).items():
        content, anchors = content_of(name), description.anchors.get(name)
        try:
            changed[name] = insert(content, anchored(content, lines, anchors) if anchors else lines)
        except LookupError as error:
            raise _MisfitError(f"{name} {error}") from None
    return changed


def version_of(checkout: Path) -> str | None:
    """The checkout's commit, or None if git cannot tell. A folder inside another repository has no
    version of its own."""
    if not (checkout / ".git").exists():
        return None
    try:
        command = "git", "-C", checkout, "rev-parse", "--verify", "--quiet", "HEAD"
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    except OSError:
        return None


def undo(checkout: Path, patch: Patch | None = None) -> list[str]:
    """Takes a patch out. Returns the files that it restored or removed. With `patch`, it undoes no
    other."""
    with exclusive_lock(checkout):
        return _undo(checkout, patch)


def _undo(checkout: Path, patch: Patch | None) -> list[str]:
    journal = _checked_journal(checkout)
    if not journal.changes:
        raise InputError(f"{checkout} has no {JOURNAL}, so there is no patch to undo")
    if patch and not patch.description.files.keys() & {
        str(each) for name in journal.changes for each in [name, *PurePosixPath(name).parents]
    }:
        raise InputError(
            f"{checkout} has another patch than that for {patch.folder.name}; name that one"
        )
    _restore(checkout, journal)
    return sorted(journal.changes)


def _checked_journal(checkout: Path) -> _Journal:
    if not checkout.is_dir():
        raise InputError(f"{checkout} is not a folder; name the top of a checkout")
    try:
        journal = _Journal.model_validate_json(_read(checkout / JOURNAL) or b"{}")
    except ValidationError:
        raise InputError(
            f"{checkout / JOURNAL} is damaged; remove it, and reset the checkout with git"
        ) from None
    for name, change in journal.changes.items():
        content = _read(checkout / name)
        if content not in (None, change.original) and _hash(content) != change.after:
            raise InputError(
                f"{checkout / name} was edited after the patch, and that would be lost; "
                "move it away first"
            )
    return journal


def _restore(checkout: Path, journal: _Journal) -> None:
    for name, change in journal.changes.items():
        with suppress(OSError):
            partial_of(checkout / name).unlink()
        if change.original is not None:
            if _read(checkout / name) != change.original:  # on a full disk, no write is for free
                _write(checkout / name, change.original)
            continue
        with suppress(OSError):  # the folders go as far as they are empty
            (checkout / name).unlink(missing_ok=True)
            for parent in Path(name).parents[:-1]:
                (checkout / parent).rmdir()
    (checkout / JOURNAL).unlink(missing_ok=True)


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _write(path: Path, content: bytes) -> None:
    write_atomically(path, content, path.stat().st_mode if path.exists() else None)


def _hash(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def _in_base64(content: bytes | None) -> str | None:
    return None if content is None else base64.b64encode(content).decode()
