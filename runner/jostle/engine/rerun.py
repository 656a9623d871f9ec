"""The folder `rerun/` of a result: the user's sources, the images, and a script that repeats it."""

import hashlib
import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jostle.engine.kept_sources import KeptSources

SCRIPT = "run.sh"
_TEXT = """\
#!/bin/sh
# Repeats this folder's run from its own copies of the sources. manifest.json has the versions of
# the tools that made it, and images/ has what they built.
set -eu
[ $# -ge 1 ] || {{ echo "usage: sh $0 NEW_FOLDER [OPTION]..." >&2; exit 2; }}
case $1 in /*) out=$1 ;; *) out=$PWD/$1 ;; esac
shift
cd "$(dirname "$0")"
sha256sum --check --quiet SHA256SUMS >&2 ||
    {{ echo "jostle: a kept file has changed since the run; restore it" >&2; exit 2; }}
mkdir -p {folders}
cd sources
exec {command} --out "$out" "$@"
"""


@dataclass(frozen=True)
class Rerun:
    command: Sequence[str | Path]
    """The words after `jostle`. Each path is a file among the sources."""
    sources: KeptSources

    @property
    def command_line(self) -> str:
        """For a shell whose working folder has the kept sources."""
        return " ".join(["jostle", *map(self.sources.shell_word, self.command)])

    def files(self, images: Iterable[Path]) -> dict[str, bytes]:
        """The content of each file, by its path within `rerun/`."""
        files = {f"sources/{name}": content for name, content in self.sources.files.items()}
        for image in dict.fromkeys(images):
            content, name = image.read_bytes(), f"images/{image.name}"
            if files.setdefault(name, content) != content:
                digest = hashlib.sha256(content).hexdigest()[:12]
                files[f"images/{image.stem}-{digest}{image.suffix}"] = content
        folders = ["sources", *(f"sources/{name}" for name in self.sources.folders)]
        script = _TEXT.format(folders=shlex.join(folders), command=self.command_line)
        return files | {SCRIPT: os.fsencode(script)}
