"""What a hunt found."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from jostle_analysis.base.wording import counted, number, value_in_words
from jostle_analysis.errors import InputError
from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.plotting.searches import draw_importance, draw_progress
from jostle_analysis.results.effects import added_latency, effect, latency
from jostle_analysis.results.manifest import (
    HuntManifest,
)
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.results.search.journal import Choice, HuntJournal
from jostle_analysis.results.search.runs import (
    fresh_folders,
    load_run,
    parts_folder,
    point_of,
    trial_points,
)
from jostle_analysis.results.slack import SLACK
from jostle_analysis.results.terms import FUNCTIONAL, SOLO
from jostle_analysis.studies.checks.caveats import caveats
from jostle_analysis.studies.conclusions import Conclusions, DataTable, Row
from jostle_analysis.studies.searches.convergence import add_convergence
from jostle_analysis.studies.searches.least_slack import add_fresh_slack

WINNER_FILE = "winner.toml"
WHOLE = "whole"
"""The name of the unchanged winner's scenario, among those that change one thing of it."""
_LEAST_SHARE_NAMED = 0.1  # of the latency that the winner adds


def conclude_hunt(folder: Path, manifest: HuntManifest) -> Conclusions:
    raw, label, statistic = folder / "raw", manifest.label, manifest.hunt.statistic
    journal = HuntJournal.load(raw)
    if (winner := journal.choice) is None:
        raise InputError(f"the hunt in {folder} is not finished; repeat its command to resume")
    rows = list(_trial_rows(raw, journal, statistic))
    conclusions = Conclusions(
        findings={"label": label, "statistic": statistic, "trials": len(rows)}
    )
    conclusions.findings |= {"winner": winner.keys, "gain": None}
    conclusions.tables.append(DataTable("summary", "Every trial", rows, is_brief=False))
    if label == FUNCTIONAL:
        conclusions.answer.append(f"{counted(len(rows), 'trial')} ran. No timing is claimed.")
        return conclusions

    worst = f"The worst of {counted(len(rows), label + ' trial')} is {winner.name}"
    conclusions.answer.append(f"{worst}: {mix_in_words(winner.keys)}.")
    timed_out = [row["victim_timed_out"] for row in rows]
    conclusions.findings["victim_timed_out"] = any(timed_out)
    if late := [row for row in rows if row["victim_timed_out"]]:
        conclusions.answer.insert(
            0,
            f"The victim does not finish within the timeout in {counted(len(late), 'trial')}, such "
            f"as {late[0]['trial']}: {late[0]['stressors']}. No slowdown is worse than that.",
        )
    first, *others = fresh_folders(raw, winner.name)
    runs = [load_run(first, [winner.scenario])]
    runs += [load_run(each, runs[0].scenarios) for each in others]
    (add_fresh_slack if statistic == SLACK else _add_fresh_runs)(conclusions, runs, winner)
    _add_importance(
        conclusions, load_run(parts_folder(raw, winner), [WHOLE, *winner.parts]), winner
    )
    if void := [row for row in rows if row["void"] and not row["victim_timed_out"]]:
        conclusions.answer.append(
            f"{counted(len(void), 'trial')} gave no result, such as {void[0]['trial']}: "
            f"{void[0]['void']}."
        )
    starts = sum(trial.is_start for trial in journal.trials)
    add_convergence(conclusions, [row[_column(statistic)] for row in rows], starts)
    conclusions.answer.append(f"{WINNER_FILE} runs {winner.name}. What a search finds is no bound.")
    caption = f"What each trial added to the victim's {statistic} latency."
    axis, column = f"Added to the {statistic} (ns)", _column(statistic)
    if statistic == SLACK:
        caption = "The most of a victim's slack that each trial took. Above 100%, it missed."
        axis = "Slack taken (%)"
    own = conclusions.findings.get(f"own_{column}")
    drawing = partial(draw_progress, [row[column] for row in rows], timed_out, own, axis, label)
    conclusions.figures.append(LazyFigure(drawing, caption, "trials"))
    return conclusions


def mix_in_words(stressors: Mapping[str, Mapping[str, Any]]) -> str:
    def one(keys: Mapping[str, Any]) -> str:
        master = f" on {keys['master']}" if "master" in keys else ""
        details = [
            f"{key} {value_in_words(value)}"
            for key, value in keys.items()
            if key not in ("kind", "master", "cores")
        ]
        details.append(counted(len(keys["cores"]), "core") if "cores" in keys else "no core")
        return f"{Path(keys['kind']).stem}{master} ({', '.join(details)})"

    return " + ".join(map(one, stressors.values()))


def _column(statistic: str) -> str:
    return "slack_taken_pct" if statistic == SLACK else "added_ns"


def _trial_rows(raw: Path, journal: HuntJournal, statistic: str) -> Iterator[Row]:
    for trial, result, point in trial_points(raw, journal):
        yield {
            "trial": trial.name,
            _column(statistic): effect(result, point, statistic) if result and point else None,
            "stressors": mix_in_words(trial.keys),
            "void": (point.cause if point else trial.refusal) or "",
            "victim_timed_out": bool(point and point.victim_timed_out),
        }


def _add_fresh_runs(conclusions: Conclusions, runs: list[ExperimentResult], winner: Choice) -> None:
    statistic = conclusions.findings["statistic"]
    added: dict[str, list[float]] = {}
    rows = []
    for scenario in runs[0].scenarios:
        points = [point_of(run, scenario) for run in runs]
        pairs = zip(runs, points, strict=True)
        found = [added_latency(run, point, statistic) for run, point in pairs]
        if scenario != SOLO and None not in found:
            added[scenario] = [each or 0 for each in found]
        elif cause := next(filter(None, (point.cause for point in points)), None):
            conclusions.answer.append(f"On a fresh run, {scenario} gave no result: {cause}.")
        row = {f"run {n}": latency(point, statistic) for n, point in enumerate(points, start=1)}
        rows.append({"scenario": scenario} | row)
    conclusions.tables.insert(0, DataTable("fresh", f"The {statistic} on fresh runs, in ns", rows))
    conclusions.answer += caveats(runs[0])
    if (own_runs := added.pop(winner.scenario, None)) is None:
        if any(point_of(run, winner.scenario).victim_timed_out for run in runs):
            conclusions.findings["victim_timed_out"] = True
        else:
            conclusions.failure = f"{winner.name} was void on a fresh run; see raw/{winner.name}"
        return

    worst, controls = fmean(own_runs), (r.control_of(point_of(r, winner.scenario)) for r in runs)
    alone = fmean(latency(control, statistic) or 0 for control in controls)
    conclusions.findings |= {"added_ns": worst, "solo_ns": alone, "fresh_added_ns": own_runs}
    adds = f"adds {number(worst)} ns to a solo {statistic} of {number(alone)} ns"
    conclusions.answer.append(
        f"On {len(runs)} fresh runs it {adds} ({number(min(own_runs))} to {number(max(own_runs))})."
        if min(own_runs) > 0
        else f"On {len(runs)} fresh runs, no effect shown."
    )
    baseline = max(added, key=lambda name: fmean(added[name]), default=None)
    if baseline is None or min(added[baseline]) <= 0:
        conclusions.answer.append(
            "No stressor of the experiment's own adds any, so there is no gain."
        )
        return
    baseline_added = fmean(added[baseline])
    gain = worst / baseline_added
    conclusions.findings |= {"gain": gain, "own_worst": baseline, "own_added_ns": baseline_added}
    conclusions.answer.append(
        f"The experiment's own worst, {baseline}, adds {number(baseline_added)} ns, so the gain is "
        f"{gain:.2f}{': the hunt found nothing as bad' if gain < 1 else ''}."
    )


def _add_importance(conclusions: Conclusions, result: ExperimentResult, winner: Choice) -> None:
    statistic, label = conclusions.findings["statistic"], conclusions.findings["label"]
    whole = effect(result, point_of(result, WHOLE), statistic)
    if not whole or whole < 0:
        return
    found = {
        change: effect(result, point_of(result, scenario), statistic)
        for scenario, change in winner.parts.items()
    }
    lost = {change: 1 - added / whole for change, added in found.items() if added is not None}
    lost = dict(sorted(lost.items(), key=lambda item: -item[1]))
    conclusions.findings["importance"] = lost
    if not lost:
        return
    losses = [
        f"{share:.0%} {change}" for change, share in lost.items() if share >= _LEAST_SHARE_NAMED
    ]
    conclusions.answer.append(
        f"Of its effect, it loses {'; '.join(losses[:5])}."
        if losses
        else f"No one change takes {_LEAST_SHARE_NAMED:.0%} off its effect."
    )
    change, share = list(lost.items())[-1]
    if share <= -_LEAST_SHARE_NAMED:
        conclusions.answer.append(
            f"There is worse: it added {-share:.0%} more {change}, in one run."
        )
    caption = "The winner with one thing changed at a time, in one run each."
    conclusions.figures.append(
        LazyFigure(partial(draw_importance, lost, label), caption, "importance")
    )
