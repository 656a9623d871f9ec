"""The one entry for the report of any result folder."""

from pathlib import Path

from jostle_analysis.report.document import Document
from jostle_analysis.report.explanation.folder import write_explanation
from jostle_analysis.report.gang import write_gang_report
from jostle_analysis.report.run.files import write_run_report
from jostle_analysis.report.search import write_search_report
from jostle_analysis.results.manifest import (
    ExplainManifest,
    GangManifest,
    HuntManifest,
    TuneManifest,
    read_manifest,
)


def write_report(folder: Path) -> Document:
    """Writes the folder's tables, findings, figures and page from its manifest and raw files.

    It prints nothing. A run that failed raises no error, but gives its document a `failure`."""
    manifest = read_manifest(folder)
    if isinstance(manifest, GangManifest):
        return write_gang_report(folder)
    if isinstance(manifest, HuntManifest | TuneManifest):
        return write_search_report(folder, manifest)
    if isinstance(manifest, ExplainManifest):
        return write_explanation(folder, manifest)
    return write_run_report(folder)
