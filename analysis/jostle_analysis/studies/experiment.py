"""The conclusions of one experiment: those of its study, and those of the common checks."""

import re
from dataclasses import replace

from jostle_analysis.errors import InputError
from jostle_analysis.results.manifest import START_AFRESH
from jostle_analysis.results.paths import MANIFEST
from jostle_analysis.results.result import ExperimentResult
from jostle_analysis.results.systems import by_victim
from jostle_analysis.results.terms import COMPUTED, FUNCTIONAL, VICTIM
from jostle_analysis.results.verdicts.doubts import foreign_traffic_in
from jostle_analysis.studies.catalogue import board_study_names, computed_study_names, find_study
from jostle_analysis.studies.checks import deadlines, missing, mitigations, timeouts
from jostle_analysis.studies.checks.caveats import caveats
from jostle_analysis.studies.conclusions import Conclusions
from jostle_analysis.studies.victim_figures import timeline_figures


def conclude(result: ExperimentResult) -> Conclusions:
    name = result.experiment["study"]
    if name in (board_study_names() if result.label == COMPUTED else computed_study_names()):
        raise InputError(
            f"{MANIFEST} is damaged: experiments.{result.name}.experiment.study is {name}, which "
            f"is not a study of {result.label} points; {START_AFRESH}"
        )
    valid = sum(point.void is None for point in result.points)
    missing_features = missing.check(result)
    if valid == 0:
        return Conclusions(
            ["Every point is void, so nothing can be concluded.", *missing_features.answer]
        )
    if result.label == COMPUTED:
        return find_study(name).conclude(result)
    if result.label == FUNCTIONAL:
        ran = f"{valid} of {len(result.points)} points ran. No timing is claimed."
        return Conclusions([ran, *missing_features.answer], missing_features.findings)
    if result.is_system:
        return _of_system(result)
    parts = [
        *timeouts.check(result),
        study := find_study(name).conclude(result),
        *(deadlines.check(result) if result.victim == VICTIM else ()),  # a system has a table
        *mitigations.check(result),
        missing_features,
    ]
    return Conclusions(
        caveats(result) + [sentence for part in parts for sentence in part.answer],
        {key: value for part in parts for key, value in part.findings.items()},
        [figure for part in parts for figure in part.figures],
        study.failure or foreign_traffic_in(result.points),
    )


def _of_system(result: ExperimentResult) -> Conclusions:
    """Those of each victim, under its name. A sentence that is the same for all stands once."""
    views = by_victim(result)
    parts = {name: conclude(view) for name, view in views.items()}
    whole = Conclusions(figures=timeline_figures(views, result.label))
    for name, part in parts.items():
        for sentence in part.answer:
            named = re.sub(r"\b[Tt]he victim\b", name, sentence)
            is_common = named == sentence and all(sentence in p.answer for p in parts.values())
            whole.answer.append(named if is_common or name in named else f"{name}: {named}")
        whole.findings |= {f"{name}.{key}": value for key, value in part.findings.items()}
        whole.figures += [
            replace(each, caption=f"{name}: {each.caption}", name=f"{name}-{each.name}".rstrip("-"))
            for each in part.figures
        ]
        whole.failure = whole.failure or part.failure
    return replace(whole, answer=list(dict.fromkeys(whole.answer)))
