"""Whether a hunt had stopped improving when its budget ran out."""

from jostle_analysis.studies.conclusions import Conclusions

_SETTLED = 0.05
_LEAST_LATE_TRIALS = 16


def add_convergence(conclusions: Conclusions, effects: list[float | None], starts: int) -> None:
    """Says whether the last quarter of the trials found anything much worse than those before."""
    late = len(effects) // 4
    conclusions.findings |= {"stopped_improving": False, "late_gain": None}
    before, best = (
        max(filter(None, part), default=0) for part in (effects[: -late or None], effects)
    )
    if conclusions.findings["victim_timed_out"] or best <= 0:
        return
    if min(late, len(effects) - starts) < _LEAST_LATE_TRIALS:
        conclusions.answer.append("It was too short to tell whether it had stopped improving.")
        return
    gain = best / before - 1 if before > 0 else None
    has_stopped = gain is not None and gain <= _SETTLED
    conclusions.findings |= {"stopped_improving": has_stopped, "late_gain": gain}
    added = f"its last {late} trials added {'all of that' if gain is None else f'{gain:.0%}'}"
    conclusions.answer.append(
        f"It had stopped improving: {added}."
        if has_stopped
        else f"It was still improving: {added}. The same command with more --trials goes on."
    )
