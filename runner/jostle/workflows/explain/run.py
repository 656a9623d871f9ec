"""Runs an experiment with its waits counted, then without each culprit, then with settings."""

from pathlib import Path

from jostle.backends.accounting import Detail
from jostle.backends.target import EMULATOR
from jostle.base.progress import Progress
from jostle.engine.request import read_config
from jostle.model.experiment_file import find_experiment
from jostle.model.point import Point
from jostle.workflows.explain.removals import only_scenario
from jostle.workflows.run import RESULTS, RunOptions, resumable
from jostle.workflows.search.base_experiment import BaseExperiment, require_latency
from jostle.workflows.search.knobs import knobs_against, open_knobs, strictest_keys
from jostle_analysis.errors import InputError
from jostle_analysis.results.blame.explanations import (
    LEAST_SHARE,
    Explanation,
    explanations_of,
    given_folder,
    only_experiment,
    removal_folder,
    settings_folder,
)
from jostle_analysis.results.terms import CASE, EXPLAIN

_MOST_CHECKED = 2  # culprits, where the waits have named them


def explain(name: str, options: RunOptions, out: Path | None, progress: Progress) -> Path:
    """Returns the result folder."""
    if options.target.on == EMULATOR:
        raise InputError("QEMU has no timing, so there is no slowdown to explain; leave out --on")
    base = BaseExperiment.named(name, options)
    if len(base.sweep.points) == 1:
        raise InputError(f"{name}: nothing runs beside the victim; add a stressor, or jostle hunt")
    folder = out or RESULTS / f"{base.sweep.name}-explain"
    raw, dropped = folder / "raw", _dropped_keys(name, base)
    with (
        resumable("explanation", folder, base.overwrite),
        base.claim(folder, EXPLAIN, {"dropped": dropped}, words=[]),
    ):
        require_latency(base.run(base.config, given_folder(raw), 0, Detail.SITES, progress))
        if explanations := [
            each for each in explanations_of(only_experiment(given_folder(raw))) if each.is_slowed
        ]:
            _run_removals(base, explanations, raw, progress)
            _run_settings(base, explanations[0], raw, progress)
    return folder


def _dropped_keys(name: str, base: BaseExperiment) -> list[str]:
    config = read_config(find_experiment(name), base.choices.board)
    experiment = config.with_options(base.choices.overrides).check().experiment
    return [*experiment.sweep, *[CASE] * bool(experiment.cases)]


def _point_of(base: BaseExperiment, explanation: Explanation) -> Point:
    return base.sweep.points[explanation.point.number]


def _run_removals(
    base: BaseExperiment, explanations: list[Explanation], raw: Path, progress: Progress
) -> None:
    """Where waits were counted, removal checks the main culprits of the most urgent one.
    Elsewhere it is all that there is, and so each rival is removed."""
    wanted: dict[tuple[str, str], Point] = {}
    for explanation in (explanation for explanation in explanations if len(explanation.rivals) > 1):
        names = explanation.rivals
        if explanation.blame:
            charged = (
                explanation.blame.mean.by_culprit().items()
                if explanation is explanations[0]
                else ()
            )
            notable = [
                n for n, time in charged if n in names and time >= LEAST_SHARE * explanation.added
            ]
            names = notable[:_MOST_CHECKED]
        wanted |= {
            (explanation.point.scenario, name): _point_of(base, explanation) for name in names
        }
    for done, ((scenario, name), point) in enumerate(wanted.items()):
        progress("Running without each culprit", done, len(wanted))
        if not base.refusal(config := only_scenario(base, point, without=name)):
            base.run(config, removal_folder(raw, scenario, name))


def _run_settings(
    base: BaseExperiment, explanation: Explanation, raw: Path, progress: Progress
) -> None:
    point = _point_of(base, explanation)
    config = only_scenario(base, point)
    knobs = open_knobs(base, [point], victims_interfere=True)
    candidates = [
        strictest_keys(each) for each in knobs_against(knobs, point, explanation.shares(raw))
    ]
    allowed = [keys for keys in candidates if not base.refusal(config.changed(keys))]
    if allowed:
        progress("Trying settings", 0, len(allowed))
        cases = {f"setting {number}": keys for number, keys in enumerate(allowed, start=1)}
        base.run(config.changed({"cases": cases}), settings_folder(raw), progress=progress)
