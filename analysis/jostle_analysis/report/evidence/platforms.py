"""Collects the points of several result folders, by the platform on which they ran."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from jostle_analysis.errors import InputError
from jostle_analysis.report.evidence.assessment import DID_NOT_FINISH, Assessment
from jostle_analysis.report.evidence.baselines import Baselines
from jostle_analysis.report.evidence.channels import channels_of
from jostle_analysis.report.evidence.observations import Observation, observations
from jostle_analysis.report.evidence.verdicts import Verdicts
from jostle_analysis.results.blame.explanations import given_folder, settings_folder
from jostle_analysis.results.loading import load_result
from jostle_analysis.results.manifest import (
    ExplainManifest,
    GangManifest,
    HuntManifest,
    Manifest,
    RunManifest,
    read_manifest,
)
from jostle_analysis.results.paths import MANIFEST
from jostle_analysis.results.result import Result
from jostle_analysis.results.systems import by_victim, in_views
from jostle_analysis.results.terms import COMPUTED, FUNCTIONAL, NATIVE, SOLO
from jostle_analysis.studies.conclusions import Row


@dataclass
class Platform:
    """The observations that share one board file, one hypervisor and one label."""

    board: dict[str, Any]
    label: str
    hypervisor: str
    observations: list[Observation] = field(default_factory=list)
    trials: list[Observation] = field(default_factory=list)
    timed_out: list[Observation] = field(default_factory=list)
    sources: dict[str, None] = field(default_factory=dict)
    baselines: Baselines = field(default_factory=Baselines)

    @property
    def title(self) -> str:
        host = "" if self.hypervisor == NATIVE else f" under {self.hypervisor}"
        return f"{self.board.get('title') or self.board['name']}{host}"

    def mitigations(self) -> list[Row]:
        """A row for each mitigation, from its worst point, even if it is no channel's best."""
        worst: dict[tuple[str, str], Observation] = {}
        for each in *self.timed_out, *sorted(self.observations, key=self._rank):
            if each.mitigation:
                worst.setdefault((each.victim, each.mitigation), each)
        return [
            {"victim": each.victim, "mitigation": each.mitigation + each.doubt}
            | {"slowdown": DID_NOT_FINISH if each.point.void else self.baselines.slowdown(each)}
            | {"baseline (ns)": None if each.point.void else self.baselines.of(each)}
            | {"beside": str(each), "in": each.where}
            for each in worst.values()
        ]

    def _rank(self, seen: Observation) -> float:
        baseline = self.baselines.of(seen)
        return -(seen.mean / baseline if baseline else seen.slowdown)

    def timeouts(self) -> list[Row]:
        return [
            {"victim": each.victim, "beside": str(each), "mitigation": each.mitigation or "none"}
            | {"timeout": each.keys["timeout"], "in": each.where}
            for each in self.timed_out
        ]

    @cached_property
    def assessments(self) -> list[Assessment]:
        found = self.observations, self.baselines, self.trials, self.timed_out
        return [Assessment(each, *found) for each in channels_of(self.board)]


@dataclass
class Evidence:
    platforms: dict[str, Platform] = field(default_factory=dict)
    sources: list[Row] = field(default_factory=list)
    verdicts: Verdicts = field(default_factory=Verdicts)
    runs: list[RunManifest] = field(default_factory=list)

    def add(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        row: Row = {"folder": str(folder), "label": manifest.label}
        seed = "" if isinstance(manifest, GangManifest) else manifest.seed
        row |= {"started": manifest.created, "seed": seed}
        if isinstance(manifest, GangManifest) or manifest.label in (FUNCTIONAL, COMPUTED):
            self.sources.append(row | {"use": "none: it has no victim's latency beside a control"})
            return
        used, void, images = 0, 0, set[str]()
        for result, is_trial in _runs(folder, manifest):
            void += len(result.void_points())
            images |= {digest[:12] for digest in result.manifest.images.values()}
            used += self._add_run(folder, result, is_trial)
        use = f"{used} points; {void} were void"
        row |= {"use": use, "images": " ".join(sorted(images))}
        command = manifest.command_line if isinstance(manifest, RunManifest) else ""
        self.sources.append(row | {"command": command})

    def _add_run(self, folder: Path, result: Result, is_trial: bool) -> int:
        used = 0
        self.runs.append(result.manifest)
        for name, experiment in result.experiments.items():
            source = f"{folder}, {name}" if len(result.experiments) > 1 else str(folder)
            for view in by_victim(experiment).values() if experiment.label != COMPUTED else ():
                self.verdicts.add(source, view, is_trial)
        for each in (
            each for each in in_views(result).experiments.values() if each.label != COMPUTED
        ):
            identity = each.board, each.label, result.manifest.hypervisor
            platform = self.platforms.setdefault(json.dumps(identity), Platform(*identity))
            found = list(observations(str(result.folder), each, each.contended()))
            platform.timed_out += observations(str(result.folder), each, each.timed_out())
            (platform.trials if is_trial else platform.observations).extend(found)
            alone = [] if is_trial else [point for point in each.points if point.scenario == SOLO]
            for solo in observations(str(result.folder), each, alone):
                platform.baselines.add(solo)
            platform.sources[str(folder)] = None
            used += len(found)
        return used


def _runs(folder: Path, manifest: Manifest) -> Iterator[tuple[Result, bool]]:
    """The folder's runs, each with whether it holds a search's trials, whose means are biased."""
    if isinstance(manifest, RunManifest):
        yield load_result(folder), False
        return
    if isinstance(manifest, ExplainManifest):  # a run without a culprit is of no real set-up
        runs = given_folder(folder / "raw"), settings_folder(folder / "raw")
        yield from ((load_result(run), False) for run in runs if (run / MANIFEST).exists())
        return
    for run in sorted(path.parent for path in folder.glob(f"raw/**/{MANIFEST}")):
        if not isinstance(read_manifest(run), HuntManifest):
            yield load_result(run), not run.name.startswith(("fresh-", "unmitigated"))


def collect_evidence(folders: Sequence[Path]) -> Evidence:
    evidence = Evidence()
    for folder in {folder.resolve(): folder for folder in folders}.values():
        evidence.add(folder)
    if not evidence.platforms:
        raise InputError("none of these folders has timed points; name some that jostle run wrote")
    return evidence
