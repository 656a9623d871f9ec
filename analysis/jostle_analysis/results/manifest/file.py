"""Reads and writes manifest.json."""

import json
from pathlib import Path
from typing import Any, TypeVar, overload

from jostle_analysis.base.stored import damaged, read_json, validated
from jostle_analysis.errors import InputError
from jostle_analysis.results.manifest.common import Manifest
from jostle_analysis.results.manifest.gang import GangManifest
from jostle_analysis.results.manifest.run import RunManifest
from jostle_analysis.results.manifest.search import ExplainManifest, HuntManifest, TuneManifest
from jostle_analysis.results.migrations import FORMAT, migrate
from jostle_analysis.results.paths import MANIFEST
from jostle_analysis.results.terms import Table

START_AFRESH = "restore it, or run again with --overwrite or another --out"
"""The cure for a damaged manifest, without which a folder cannot be resumed."""

AnyManifest = RunManifest | GangManifest | HuntManifest | TuneManifest | ExplainManifest
Kind = TypeVar("Kind", bound=Manifest)


@overload
def read_manifest(folder: Path) -> AnyManifest: ...
@overload
def read_manifest(folder: Path, kind: type[Kind]) -> Kind: ...
def read_manifest(folder: Path, kind: type[Manifest] = Manifest) -> Manifest:
    """The folder's manifest in today's format. With `kind`, a folder of another kind is refused."""
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} has no {MANIFEST}; name a folder that `jostle run` wrote")
    table = read_json(path, START_AFRESH)
    table = migrate(table, _format_of(table, path)) if isinstance(table, dict) else table
    manifest = validated(_model_of(table), table, path, START_AFRESH)
    if not isinstance(manifest, kind):
        if kind is RunManifest:
            cause = "and has no points; see its findings.json"
        else:
            cause = "and not of the kind that is needed; name another folder"
        raise InputError(f"{folder} is from jostle {manifest.command}, {cause}")
    return manifest


def manifest_text(table: Table) -> str:
    """The content of a new manifest.json. One that would not be read back is a bug in its writer,
    and raises pydantic's error."""
    text = json.dumps(table, indent=2) + "\n"
    _model_of(table).model_validate(json.loads(text))
    return text


def _format_of(table: Table, path: Path) -> int:
    version = table.get("format")
    if type(version) is not int or version < 1:
        raise damaged(path, "format", "should be a whole number from 1", START_AFRESH)
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, not {FORMAT}; upgrade Jostle")
    return version


def _model_of(table: Any) -> type[Manifest]:
    """A folder that is not a run's has a key with the name of its command."""
    others: tuple[type[Manifest], ...] = GangManifest, HuntManifest, TuneManifest, ExplainManifest
    keys = table if isinstance(table, dict) else {}
    return next((model for model in others if model.command in keys), RunManifest)
