"""A result folder's manifest: what was run, and with what.

`read_manifest` migrates a stored manifest to today's format and validates it. Code that gets one
may rely on all that its models say. So when the analysis starts to read another key of an
experiment or a board, that key belongs in `experiment.py` or `board.py`.
"""

from jostle_analysis.results.manifest.common import Manifest
from jostle_analysis.results.manifest.file import START_AFRESH, manifest_text, read_manifest
from jostle_analysis.results.manifest.gang import GangManifest
from jostle_analysis.results.manifest.run import RunManifest
from jostle_analysis.results.manifest.search import (
    ExplainManifest,
    HuntManifest,
    SearchManifest,
    TuneManifest,
)

__all__ = [
    "START_AFRESH",
    "ExplainManifest",
    "GangManifest",
    "HuntManifest",
    "Manifest",
    "RunManifest",
    "SearchManifest",
    "TuneManifest",
    "manifest_text",
    "read_manifest",
]
