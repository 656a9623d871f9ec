"""The manifests of the folders that `jostle hunt`, `tune` and `explain` wrote."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from jostle_analysis.base.statistics import Statistic
from jostle_analysis.base.stored import Stored, refuse
from jostle_analysis.errors import InputError
from jostle_analysis.results.limit_syntax import parse_limit
from jostle_analysis.results.manifest.common import BoardLabel, Manifest
from jostle_analysis.results.terms import EXPLAIN, HUNT, TUNE


class SearchManifest(Manifest):
    label: BoardLabel
    title: str
    seed: int
    ran_on: str | None = None
    """The name of the real board to which the search keeps."""


class HuntOptions(Stored):
    statistic: Literal[Statistic, "slack"]


class HuntManifest(SearchManifest):
    command = HUNT

    hunt: HuntOptions


class ExplainOptions(Stored):
    dropped: list[str]
    """The keys that the experiment sweeps, and `case` if it has cases."""


class ExplainManifest(SearchManifest):
    command = EXPLAIN

    explain: ExplainOptions


def _check_limit(text: str) -> str:
    try:
        parse_limit(text)
    except InputError:
        refuse("", "is not a limit on a latency")
    return text


class Scope(Stored):
    only: list[str]
    fixed: list[str]


class TuneOptions(Stored):
    limits: list[Annotated[str, AfterValidator(_check_limit)]]
    """Without any, the tuning is for the victims' deadlines."""
    hunts: bool = True
    """Whether the settings must hold against a hunt too."""
    scope: Scope


class TuneManifest(SearchManifest):
    command = TUNE

    tune: TuneOptions
