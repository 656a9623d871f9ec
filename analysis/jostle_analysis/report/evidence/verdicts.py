"""The verdict that opens the evidence: each victim against its deadline, in each folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from jostle_analysis.base.wording import time_in_words
from jostle_analysis.report.deadlines import VERDICT_COLUMNS, combines_all_stressors, verdict_row
from jostle_analysis.report.document import Block, Paragraph, Span, Table, Text, paragraphs
from jostle_analysis.report.evidence.observations import Observation
from jostle_analysis.results.jobs import longest_of
from jostle_analysis.results.result import ExperimentResult, Point
from jostle_analysis.results.slack import misses_of
from jostle_analysis.results.terms import VICTIM
from jostle_analysis.results.verdicts.deadlines import (
    DeadlineVerdict,
    judge_victim,
    where,
    worst_verdict,
)

_NOT_JUDGED = "no deadline"


@dataclass
class _Victim:
    """One victim of one folder, under one mitigation if it has a deadline."""

    title: Text
    verdicts: list[DeadlineVerdict] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    is_confirmed: bool = False
    """Whether it has a run that is not just a search's trial."""

    @property
    def verdict(self) -> DeadlineVerdict | None:
        return worst_verdict(self.verdicts) if self.verdicts else None

    @property
    def unjudged_misses(self) -> int:
        """Those that it counts of a deadline which the experiment does not give."""
        return 0 if self.verdicts else max(misses_of(point, VICTIM) for point in self.points)

    def row(self) -> list[Text]:
        if verdict := self.verdict:
            return verdict_row(self.title, verdict)
        timed = [point for point in self.points if "latency" in point.metrics]
        words = "MISSED" if self.unjudged_misses else _NOT_JUDGED
        if not timed:
            return [self.title, "none", "", "", "", "0", "", words]
        worst = max(timed, key=longest_of)
        count = f"{worst.metrics['latency'].statistics.count:,}"
        misses = f"{self.unjudged_misses:,}" if self.unjudged_misses else ""
        longest = time_in_words(longest_of(worst))
        return [self.title, "none", longest, "", misses, count, where(worst), words]


@dataclass
class Verdicts:
    _victims: dict[tuple[str, ...], _Victim] = field(default_factory=dict)
    _remarks: list[str] = field(default_factory=list)

    def add(self, source: str, view: ExperimentResult, is_trial: bool) -> None:
        """`source` names the folder, and the experiment if there are several. A search's trial
        counts against a mitigation that has other runs, and has no row of its own."""
        has_deadline = judge_victim(view.victim, view) is not None
        if has_deadline and not is_trial and not combines_all_stressors(view):
            self._remarks.append(f"In {source}, no scenario has all the stressors at once.")
        groups: dict[tuple[str, str], list[Point]] = {}
        for point in view.points:
            seen = Observation(source, view, point)
            mitigation = (seen.mitigation or "no mitigation") * has_deadline
            groups.setdefault((seen.victim, mitigation), []).append(point)
        for (name, mitigation), points in groups.items():
            about = "; ".join(filter(None, [f"in {source} ({view.label})", mitigation]))
            victim = self._victims.setdefault(
                (source, name, mitigation), _Victim((name, Span(about, "quiet")))
            )
            victim.verdicts += filter(
                None, [judge_victim(view.victim, replace(view, points=points))]
            )
            victim.points += points
            victim.is_confirmed |= not is_trial

    def blocks(self) -> list[Block]:
        # A search that got no further than its trials is judged by those.
        confirmed = {key[0] for key, each in self._victims.items() if each.is_confirmed}
        shown = [
            each
            for key, each in self._victims.items()
            if each.is_confirmed or key[0] not in confirmed
        ]
        shown.sort(key=lambda each: not each.verdicts)
        rows = [each.row() for each in shown]
        failed = [at for at, row in enumerate(rows) if row[-1] not in ("holds", _NOT_JUDGED)]
        answer = Paragraph(Span(_answer([str(row[-1]) for row in rows]), "strong"))
        table = Table(VERDICT_COLUMNS, rows, range(1, 6), failed)
        return [answer, table, *paragraphs(dict.fromkeys([*_reasons(shown), *self._remarks]))]


def _answer(outcomes: Sequence[str]) -> str:
    judged = [each for each in outcomes if each != _NOT_JUDGED]
    if not judged:
        return "No victim has a deadline, so none is judged."
    held, missed = judged.count("holds"), judged.count("MISSED")
    if held == len(judged):
        return "Every deadline held in all the jobs that were observed. That is no bound."
    counts = [(missed, "missed"), (len(judged) - held - missed, "not shown"), (held, "held")]
    return f"Deadlines: {', '.join(f'{count} {words}' for count, words in counts if count)}."


def _reasons(victims: Sequence[_Victim]) -> Iterator[str]:
    for victim in victims:
        if (verdict := victim.verdict) and verdict.unknown:
            yield f"{verdict.victim}: {verdict.unknown}."
