"""Writes the files of a result's `rerun/`, and knows them again by their checksums."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from jostle_analysis.base.files import write_atomically
from jostle_analysis.results.paths import CHECKSUMS, RERUN


def keep(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes what `rerun/` lacks. A run that resumes leaves the record of the one that began."""
    if not (folder / CHECKSUMS).exists():
        lines = (_checksum_line(name, _sha256(content)) for name, content in files.items())
        write_atomically(folder / CHECKSUMS, os.fsencode("".join(lines)))
    listed = kept_checksums(folder)
    for name, content in files.items():
        path = folder / RERUN / name
        if listed.get(f"{RERUN}/{name}") == _sha256(content) and not os.path.lexists(path):
            write_atomically(path, content)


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
