"""Writes an explanation's tables, findings, figure, traces and page."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from jostle_analysis.base.files import write_atomically
from jostle_analysis.base.tables import write_csv
from jostle_analysis.base.wording import in_a_list, time_in_words
from jostle_analysis.errors import InputError
from jostle_analysis.plotting.blame import BlamePanel, draw_blame
from jostle_analysis.plotting.files import LazyFigure
from jostle_analysis.report.conclusions import write_conclusions
from jostle_analysis.report.document import Document
from jostle_analysis.report.explanation import sentences
from jostle_analysis.report.explanation.findings import findings_of
from jostle_analysis.report.explanation.perfetto import trace_of
from jostle_analysis.results.blame.explanations import (
    LEAST_SHARE,
    Explanation,
    explanations_of,
    given_folder,
)
from jostle_analysis.results.blame.settings import best_setting, tried_settings
from jostle_analysis.results.blame.shares import Cause
from jostle_analysis.results.loading import load_result
from jostle_analysis.results.manifest import ExplainManifest
from jostle_analysis.results.paths import MANIFEST
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.studies.checks.caveats import caveats
from jostle_analysis.studies.conclusions import Conclusions, DataTable, Row

_MOST_PANELS = 8
_LEAST_DRAWN = 0.005


def write_explanation(folder: Path, manifest: ExplainManifest) -> Document:
    raw = folder / "raw"
    if not (given_folder(raw) / MANIFEST).exists():
        raise InputError(f"the explanation in {folder} has not run; repeat its command to resume")
    result = load_result(given_folder(raw))
    (given,) = result.experiments.values()
    write_csv(folder / "summary.csv", result.summary_columns(), result.summary_rows())
    explanations = explanations_of(given)
    found = [findings_of(explanation, raw) for explanation in explanations]
    headline = found[0] if found else {"blame": [], "explained": None}
    conclusions = Conclusions(findings={"label": manifest.label, **headline, "setting": None})
    conclusions.findings["explanations"] = found
    if explanations:
        conclusions.answer.append(sentences.about_the_slowdown(explanations[0], manifest.label))
    if slowed := [explanation for explanation in explanations if explanation.is_slowed]:
        conclusions.answer.append(sentences.about_the_culprit(explanations[0], raw))
        conclusions.answer.append(sentences.about_what_suffered(explanations[0]))
        conclusions.tables += _tables(found)
        conclusions.closing += [
            words for explanation in slowed for words in sentences.about_overlaps(explanation)
        ]
        _add_figure(conclusions, slowed, raw, manifest.label)
    conclusions.closing += [
        words for each in explanations for words in sentences.about_untimed_misses(each)
    ]
    conclusions.closing += caveats(given) + list(_notes(manifest, explanations))
    conclusions.closing += list(_write_traces(folder, slowed, manifest.label))[:1]
    if slowed:
        _add_setting(conclusions, raw, given, explanations[0])
    conclusions.failure = _failure(given)
    return write_conclusions(folder, conclusions, manifest, [result.manifest])


def _failure(given: ExperimentResult) -> str | None:
    for point in (point for point in given.points if point.void and not point.is_skipped):
        if point.victim_timed_out and not given.control_of(point).void:
            return (
                f"in {point.scenario} a victim does not finish, which is worse than any slowdown "
                f"here: {point.cause}"
            )
        return f"{point.scenario} gave no result: {point.void}"
    return None


def _notes(manifest: ExplainManifest, explanations: list[Explanation]) -> Iterator[str]:
    unslowed = [explanation for explanation in explanations[1:] if not explanation.is_slowed]
    for scenario in dict.fromkeys(explanation.point.scenario for explanation in unslowed):
        victims = [sentences.name_of(c.victim) for c in unslowed if c.point.scenario == scenario]
        yield f'In the scenario "{scenario}", no slowdown is shown for {in_a_list(victims)}.'
    if dropped := manifest.explain.dropped:
        yield f"The sweep of {in_a_list(dropped)} is left out; choose other values with --set."


def _tables(found: list[Row]) -> Iterator[DataTable]:
    def rows(explanation: Row, *keys: str) -> Iterator[Row]:
        for sample, part in ("mean", explanation), ("worst", explanation.get("worst") or {}):
            for row in (row for key in keys for row in part.get(key, ())):
                where = {
                    "victim": explanation["victim"],
                    "scenario": explanation["scenario"],
                    "sample": sample,
                }
                yield where | {name: value for name, value in row.items() if name != "counters"}

    yield DataTable(
        "", "Shares of the added time", [r for explanation in found for r in _brief(explanation)]
    )
    every = [row for explanation in found for row in rows(explanation, "blame")]
    yield DataTable("blame", "Every share", every, is_brief=False)
    if suffered := [row for explanation in found for row in rows(explanation, "code", "buffers")]:
        columns = "victim", "scenario", "sample", "function", "line", "buffer", "share", "ns"
        suffered = [{name: row.get(name, "") for name in columns} for row in suffered]
        yield DataTable("suffered", "What suffered", suffered, is_brief=False)


def _brief(explanation: Row) -> Iterator[Row]:
    """The notable causes of the mean or of the worst sample."""
    where = {"victim": explanation["victim"], "scenario": explanation["scenario"]}
    if explanation["method"] == "removal":
        for row in explanation["blame"]:
            used = ", ".join(row["counters"]) or "none"
            given_back = f"{round(100 * row['share'])}%"
            yield where | {"who": row["stressor"], "removal": given_back, "counters show": used}
        return
    mean, worst = (
        {(row["stressor"], row["resource"]): row["share"] for row in part["blame"]} if part else {}
        for part in (explanation, explanation["worst"])
    )
    for cause in mean | worst:
        shares = mean.get(cause, 0), worst.get(cause, 0)
        if max(abs(shares[0]), abs(shares[1]) / 2) >= LEAST_SHARE:
            in_words = [f"{round(100 * share)}%" for share in shares]
            yield where | dict(
                zip(("who", "where", "mean", "worst"), (*cause, *in_words), strict=True)
            )


def _add_figure(conclusions: Conclusions, slowed: list[Explanation], raw: Path, label: str) -> None:
    def panel(title: str, added: float, shares: Mapping[Cause, float]) -> BlamePanel:
        by_culprit: dict[str, dict[str, float]] = {}
        for (culprit, resource), share in shares.items():
            if abs(share) >= _LEAST_DRAWN:
                by_culprit.setdefault(culprit, {})[resource] = share
        return BlamePanel(f"{title}: +{time_in_words(added)}", by_culprit)

    rows = []
    for explanation in slowed[:_MOST_PANELS]:
        rows.append(
            [
                panel(
                    f"{explanation.victim} in {explanation.point.scenario}, mean",
                    explanation.added,
                    explanation.shares(raw),
                )
            ]
        )
        if explanation.blame and (worst := explanation.blame.worst).added > 0:
            shares = {cause: time / worst.added for cause, time in worst.causes.items()}
            rows[-1].append(panel("Worst sample", worst.added, shares))
    caption = "Who took the time that was added to the solo mean."
    conclusions.figures.append(LazyFigure(partial(draw_blame, rows, label), caption, "blame"))


def _write_traces(folder: Path, slowed: list[Explanation], label: str) -> Iterator[str]:
    for explanation in slowed:
        if explanation.blame:
            path = Path("traces", f"{explanation.victim}.{explanation.point.scenario}.trace.json")
            title = f"{explanation.victim} in {explanation.point.scenario}"
            write_atomically(folder / path, trace_of(explanation.blame.waits.worst, title, label))
            yield f"The worst sample, for Perfetto: {path} in the result folder."


def _add_setting(
    conclusions: Conclusions, raw: Path, given: ExperimentResult, explanation: Explanation
) -> None:
    tried = tried_settings(raw, given, explanation)
    if best := best_setting(tried):
        conclusions.findings["setting"] = {
            "keys": best.keys,
            "gain": best.gain,
            "throughput_left": best.throughput_left,
            "deadline_misses": best.misses,
        }
    rows: list[Row] = [
        {"setting": ", ".join(f"{k} = {v}" for k, v in each.keys.items()), "gain": each.gain}
        | {"throughput_left": each.throughput_left, "deadline_misses": sum(each.misses.values())}
        for each in tried
    ]
    if rows:
        conclusions.tables.append(DataTable("settings", "The settings that ran", rows, False))
    conclusions.closing.append(sentences.about_the_setting(explanation, best, tried))
