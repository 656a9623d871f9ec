"""Runs a system, and says whether its deadlines hold."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from jostle.backends.target import EMULATOR, VIRTUAL_BOARD
from jostle.base.progress import Progress
from jostle.base.spelling import spelt_as
from jostle.engine.request import Request, request_experiment
from jostle.engine.run import PointFailedError
from jostle.model.experiment import ALL_STRESSORS
from jostle.workflows.run import RESULTS, RunOptions, command_for, run_request
from jostle_analysis.errors import InputError
from jostle_analysis.report.deadlines import Deadlines
from jostle_analysis.report.document import Document, Paragraph, ReportSection, Span
from jostle_analysis.report.folder import write_report
from jostle_analysis.results.loading import load_result


def check(name: str, options: RunOptions, out: Path | None, progress: Progress) -> Document:
    """Returns the verdict. Its failure is why the run could not show all deadlines."""
    if options.target.on == EMULATOR:
        raise InputError("QEMU has no timing, so it can show no deadline to hold; use jostle run")
    request = _request(name, options).under(options.open_hypervisor())
    folder, crash = out or RESULTS / request.names[0], None
    earlier = _logs_in(folder)
    try:
        run_request(command_for("check", name), request, options, folder, progress)
    except PointFailedError as error:  # the points that it leaves without a result fail the check
        crash = str(error)
    write_report(folder)
    document = Deadlines.of(load_result(folder)).document()
    if options.target.on != VIRTUAL_BOARD and earlier and earlier == _logs_in(folder):
        document = _marked_as_stored(document, folder)
    return replace(document, failure=crash or document.failure)


def _logs_in(folder: Path) -> dict[Path, int]:
    """When each of its logs was written."""
    return {path: path.stat().st_mtime_ns for path in folder.glob("raw/*/*.log")}


def _marked_as_stored(document: Document, folder: Path) -> Document:
    note = f"This verdict was stored in {folder} already. To measure again, add --overwrite."
    sections = [*document.sections, ReportSection(None, [Paragraph(Span(note, "strong"))])]
    return replace(document, sections=sections, findings={**document.findings, "stored": True})


def _request(name: str, options: RunOptions) -> Request:
    choices = options.choices_for(name)
    request = request_experiment(name, choices)
    points = [point for sweep in request.sweeps for point in sweep.points]
    if not any(victim.deadline for point in points for victim in point.victims):
        cure = "see jostle flows" if any(p.broker for p in points) else "give one a deadline"
        raise InputError(f"{name}: no victim has a deadline or a period to check; {cure}")
    experiment = points[0].experiment
    names = list(experiment.stressors)
    if len(names) < 2 or experiment.named_scenarios or spelt_as(ALL_STRESSORS, names):
        return request
    # An experiment runs each stressor on its own, but a deadline must hold beside all of them.
    scenarios = {each: [each] for each in names} | {ALL_STRESSORS: names}
    added = [f"scenarios.{key}={json.dumps(members)}" for key, members in scenarios.items()]
    with suppress(InputError):  # they do not fit together, and the verdict says so
        return request_experiment(name, replace(choices, overrides=[*choices.overrides, *added]))
    return request
