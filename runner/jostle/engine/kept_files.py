"""Writes the files of a result's `rerun/`, and knows them again by their checksums."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from jostle_analysis.base.files import write_atomically
from jostle_analysis.results.paths import CHECKSUMS, RERUN


def keep(folder: Path, files: Mapping[str, bytes], renewed: Collection[str] = ()) -> None:
    """Writes what `rerun/` lacks. A run that resumes leaves the record of the one that began, but
    for the `renewed` files: a search may go on with a larger budget."""
    listed = kept_checksums(folder)
    wanted = {f"{RERUN}/{name}": _sha256(content) for name, content in files.items()}
    if not (folder / CHECKSUMS).exists():
        _write_checksums(folder, listed := wanted)
    for key in (f"{RERUN}/{name}" for name in renewed):
        is_as_kept = (folder / key).is_file() and is_kept_file(folder / key, listed.get(key))
        if is_as_kept and listed[key] != wanted[key]:
            (folder / key).unlink()
            _write_checksums(folder, listed := listed | {key: wanted[key]})
    for name, content in files.items():
        path = folder / RERUN / name
        if listed.get(f"{RERUN}/{name}") == _sha256(content) and not os.path.lexists(path):
            write_atomically(path, content)


def _write_checksums(folder: Path, digests: Mapping[str, str]) -> None:
    lines = (_checksum_line(path.removeprefix(f"{RERUN}/"), each) for path, each in digests.items())
    write_atomically(folder / CHECKSUMS, os.fsencode("".join(lines)))


def kept_checksums(folder: Path) -> dict[str, str]:
    """The SHA-256 of each kept file, by its path from the result folder."""
    if not (folder / CHECKSUMS).is_file():
        return {}
    text = os.fsdecode((folder / CHECKSUMS).read_bytes())
    lines = re.findall(r"^\\?([0-9a-f]{64})  (.+)$", text, re.MULTILINE)
    return {
        RERUN + "/" + re.sub(r"\\(.)", lambda m: m[1].replace("n", "\n"), name): digest
        for digest, name in lines
    }


def is_kept_file(path: Path, digest: str | None) -> bool:
    """Whether it is still as the run wrote it. One that was edited is the user's."""
    return digest is not None and _sha256(path.read_bytes()) == digest


def _checksum_line(name: str, digest: str) -> str:
    """As `sha256sum` writes it."""
    escaped = name.replace("\\", "\\\\").replace("\n", "\\n")
    return "\\" * (escaped != name) + f"{digest}  {escaped}\n"


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
