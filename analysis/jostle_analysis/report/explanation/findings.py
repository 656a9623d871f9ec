"""What is known of one victim in one scenario, as rows for findings.json and the tables."""

from pathlib import Path

from jostle_analysis.report.evidence.channels import channels_of
from jostle_analysis.report.evidence.observations import Observation
from jostle_analysis.results.blame.explanations import UNKNOWN, Explanation
from jostle_analysis.results.blame.shares import Blame, channel_of
from jostle_analysis.studies.conclusions import Row

_LEAST_LISTED = 0.001  # of the added time, for a line or a buffer


def findings_of(explanation: Explanation, raw: Path) -> Row:
    found: Row = {
        "victim": explanation.victim,
        "scenario": explanation.point.scenario,
        "solo_ns": explanation.alone,
        "added_ns": explanation.added,
        "slowdown": explanation.point.slowdown,
        "is_slowed": explanation.is_slowed,
        "method": "waits" if explanation.blame else "removal",
        "given_back": explanation.given_back(raw),
    }
    if explanation.blame:
        worst = explanation.blame.worst
        of_worst = {"added_ns": worst.added} | _of_waits(worst) if worst.added > 0 else None
        return found | _of_waits(explanation.blame.mean) | {"worst": of_worst}
    rows = [
        {
            "stressor": name,
            "resource": UNKNOWN,
            "share": share,
            "counters": counters_of(explanation, name),
        }
        for (name, _), share in explanation.shares(raw).items()
    ]
    return found | {
        "blame": rows,
        "explained": sum(explanation.shares(raw).values()) if rows else None,
    }


def counters_of(explanation: Explanation, rival: str) -> dict[str, str]:
    """The channels that the rival used, each with the counter that shows so."""
    seen = Observation("", explanation.view, explanation.point)
    proofs = {each.name: each.proof(seen, rival) for each in channels_of(explanation.view.board)}
    return {name: proof for name, proof in proofs.items() if proof}


def _of_waits(blame: Blame) -> Row:
    def amounts(time: float) -> Row:
        return {"share": time / blame.added, "ns": time}

    def is_listed(time: float) -> bool:
        return abs(time) >= _LEAST_LISTED * blame.added

    return {
        "blame": [
            {"stressor": culprit, "resource": resource, "channel": channel_of(resource)}
            | amounts(t)
            for (culprit, resource), t in blame.causes.items()
            if t
        ],
        "explained": blame.explained,
        "overlaps": [
            {"stressor": culprit, "in_misses_of": miss.culprit, "resource": miss.resource}
            | amounts(t)
            for (miss, culprit), t in blame.in_misses_of.items()
            if is_listed(t)
        ],
        "behind_itself": blame.behind_itself / blame.added,
        "code": [
            {"function": function, "line": line} | amounts(time)
            for (function, line), time in blame.code.items()
            if is_listed(time)
        ],
        "buffers": [{"buffer": k} | amounts(t) for k, t in blame.buffers.items() if is_listed(t)],
    }
