"""An explanation in words: how much slower, who and where, what suffered, and what to set."""

import json
import shlex
from pathlib import Path

from jostle_analysis.base.wording import counted, in_a_list, time_in_words
from jostle_analysis.results.blame.explanations import LEAST_SHARE, Explanation
from jostle_analysis.results.blame.settings import TriedSetting
from jostle_analysis.results.blame.shares import Blame, summed
from jostle_analysis.results.metrics.deadlines import DEADLINE
from jostle_analysis.results.terms import VICTIM, Table

_EXPLAINED = 0.85, 1.15
_NOTABLE = 0.1
_SAME = 0.15  # how far a removal may be from the charge before it is pointed out


def name_of(victim: str) -> str:
    return "the victim" if victim == VICTIM else victim


def _percent(share: float) -> str:
    return f"{round(100 * share)}%"


def about_the_slowdown(explanation: Explanation, label: str) -> str:
    beside = f"Beside {in_a_list(explanation.rivals)}, {name_of(explanation.victim)}"
    misses = f", and misses {counted(explanation.misses, 'deadline')}" if explanation.misses else ""
    if not explanation.is_slowed:
        return f"{beside} is not shown to be slower than alone{misses} ({label})."
    added, alone = map(time_in_words, (explanation.added, explanation.alone))
    return f"{beside} takes {added} longer than its {alone} alone{misses} ({label})."


def about_the_culprit(explanation: Explanation, raw: Path) -> str:
    removals = explanation.given_back(raw)
    if not explanation.blame:
        parts = [
            f"{name} gives back {_percent(share)}"
            for name, share in summed(removals.items()).items()
        ]
        if len(explanation.rivals) == 1:
            return (
                f"All of that is due to {explanation.rivals[0]}, since nothing else ran beside it."
            )
        if not parts:
            return "No run without one of them gave a result."
        overlap = "; their effects overlap, so those do not add up" * (
            abs(sum(removals.values()) - 1) > _SAME
        )
        return f"Removing {in_a_list(parts)}{overlap}."
    blame = explanation.blame.mean
    if not blame.causes:
        return "None of that is in a wait that the virtual board counts."
    culprit, charged = next(iter(blame.by_culprit().items()))
    resource = next(cause.resource for cause in blame.causes if cause.culprit == culprit)
    share, low, high = charged / blame.added, *_EXPLAINED
    only = "only " * (blame.explained < low)
    words = f"Counted waits explain {only}{_percent(blame.explained)} of that"
    words += ", so take the shares as rough" * (not low <= blame.explained <= high)
    words += f": {culprit} has {_percent(share)}, most of it at {resource}"
    if culprit in removals and len(explanation.rivals) > 1:
        words += f", and removing it gives back {_percent(removals[culprit])}"
        if abs(removals[culprit] - share) > _SAME:
            words += f", since {_reason_for_difference(blame, culprit, removals[culprit] - share)}"
    return words + "."


def _reason_for_difference(blame: Blame, culprit: str, difference: float) -> str:
    if difference < 0:
        return "effects overlap and the others take up the room that it leaves"
    within = sum(t for (miss, _), t in blame.in_misses_of.items() if miss.culprit == culprit)
    if within >= _NOTABLE * blame.added:
        return "effects overlap and the others' waits lie within the misses that it causes"
    return "effects overlap and it also makes the others' requests slower"


def about_what_suffered(explanation: Explanation) -> str:
    if not explanation.blame:
        if explanation.why_not_counted:
            return f"Its waits could not be counted, as {explanation.why_not_counted}."
        return (
            "Counters show only which channels were used: where the time went, and in which line, "
            "needs a virtual board that counts waits."
        )
    blame, places = explanation.blame.mean, []
    for (function, line), time in list(blame.code.items())[:1]:
        places.append(f"{_percent(time / blame.added)} in {function}" + (line and f" at {line}"))
    for buffer, time in list(blame.buffers.items())[:1]:
        places.append(f"{_percent(time / blame.added)} on accesses to {buffer}")
    if not places:
        return "No code or buffer of the victim's stands out."
    return f"Of the added time, it loses {', and '.join(places)}."


def about_overlaps(explanation: Explanation) -> list[str]:
    if not explanation.blame:
        return []
    blame, where = (
        explanation.blame.mean,
        f"For {name_of(explanation.victim)} in {explanation.point.scenario}",
    )
    sentences = [
        f"{where}, effects overlap: {miss.culprit} causes misses at {miss.resource}, and {culprit} "
        f"makes them slow. Removing either gives back those {_percent(time / blame.added)}."
        for (miss, culprit), time in blame.in_misses_of.items()
        if time >= LEAST_SHARE * blame.added
    ]
    throttled = sum(time for cause, time in blame.causes.items() if cause.resource == "throttling")
    if throttled >= LEAST_SHARE * blame.added:
        sentences.append(
            f"{where}, effects overlap: {_percent(throttled / blame.added)} is throttling that it "
            "does not meet alone. Raise the limit, or remove what makes it use the limit up."
        )
    if abs(own := blame.behind_itself / blame.added) >= _NOTABLE:
        sentences.append(
            f"{where}, its waits behind its own requests {'grow' if own > 0 else 'shrink'} by "
            f"{_percent(abs(own))} of the added time. That is shared among the culprits."
        )
    return sentences


def about_untimed_misses(explanation: Explanation) -> list[str]:
    metrics = explanation.point.metrics
    if not explanation.misses or DEADLINE not in metrics:
        return []
    if metrics["latency"].samples.max() > metrics[DEADLINE].samples.min():
        return []
    return [
        f"In {explanation.point.scenario}, {name_of(explanation.victim)} misses deadlines, but no "
        "timed sample is as long as its deadline, so the shares may not show why. Misses also "
        "count late starts, full FIFOs and the jobs after the samples; raise samples to time those."
    ]


def as_options(keys: Table) -> str:
    values = {key: v if isinstance(v, str) else json.dumps(v) for key, v in keys.items()}
    return " ".join(f"--set {shlex.quote(f'{key}={value}')}" for key, value in values.items())


def about_the_setting(
    explanation: Explanation, best: TriedSetting | None, tried: list[TriedSetting]
) -> str:
    if best is None:
        if tried:
            return f"No setting helped, of {len(tried)} that ran; jostle tune tries more."
        return "No setting has run. Only those that the experiment leaves open are tried."
    gain = "all" if best.gain >= 1 else _percent(best.gain)
    words = f"Try {as_options(best.keys)}: in a run, that removed {gain} of the added time"
    if best.throughput_left is not None:
        words += f", and left the stressors {_percent(best.throughput_left)} of their throughput"
    if best.misses:
        late = [f"{name_of(name)} missed {count:,}" for name, count in best.misses.items()]
        words += f". Deadlines were still missed: {in_a_list(late)}"
    elif explanation.misses:
        words += ". No deadline was missed in that run, and jostle check can say whether they hold"
    return words + "."
