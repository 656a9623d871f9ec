"""The parts of a run's page that say where its numbers come from."""

from typing import Any

from jostle_analysis.report.document import (
    Details,
    JsonListing,
    Paragraph,
    Properties,
    ReportSection,
    Span,
    Text,
)
from jostle_analysis.report.run.analysis import RunAnalysis
from jostle_analysis.results.result import Result
from jostle_analysis.results.terms import COMPUTED, FUNCTIONAL, SIMULATED, UNVERIFIED


def origin_of_numbers(analysis: RunAnalysis) -> Paragraph:
    """The run's label and what it means."""
    result = analysis.result
    words = _meaning_of_label(result)
    if analysis.gangs or any(each.label != result.label for each in result.experiments.values()):
        words += " Results of another kind carry their own label."
    return Paragraph((Span(result.label, "label"), words))


def provenance(result: Result) -> ReportSection:
    manifest = result.manifest
    ran_on = f"{manifest.on}, hypervisor {manifest.hypervisor}, seed {manifest.seed}"
    pairs: list[tuple[str, Text]] = [("Started", manifest.created), ("Ran on", ran_on)]
    if manifest.command_line:
        pairs.append(("Command", Span(manifest.command_line, "code")))
    for board in _boards(result):
        fitted = ", ".join(board["fitted"]) if result.label == SIMULATED else ""
        pairs.append(("Board", f"{board['name']} (fitted: {fitted})" if fitted else board["name"]))
    for name, experiment in result.experiments.items():
        if experiment.boards:
            pairs.append((f"{name} ran on", ", ".join(experiment.boards)))
    pairs.append(("Overrides", ", ".join(manifest.overrides) or "none"))
    for image, digest in manifest.images.items():
        pairs.append((image, ("SHA-256", Span(digest, "code"))))
    tools = (f"{tool} {version}" for tool, version in manifest.tools.items())
    pairs.append(("Tools", ", ".join(tools)))
    if manifest.papers:  # their listings would be most of the page
        note = "summary.csv has every point's numbers, and manifest.json every key."
        folded = Details("Boards, images and tools", [Properties(pairs)])
        return ReportSection("Provenance", [Paragraph(note), folded])
    listings = [
        Details(
            f"The experiment and the board of {name}",
            [JsonListing({"experiment": each.experiment, "board": each.board})],
        )
        for name, each in result.experiments.items()
    ]
    return ReportSection("Provenance", [Properties(pairs), *listings])


def _boards(result: Result) -> list[dict[str, Any]]:
    """Each board once, in the order of the experiments."""
    boards: dict[str, dict[str, Any]] = {}
    for experiment in result.experiments.values():
        if experiment.board:
            boards.setdefault(experiment.board["name"], experiment.board)
    return list(boards.values())


def _meaning_of_label(result: Result) -> str:
    if result.label == COMPUTED:
        return "These numbers come from the analysis alone. Nothing ran on a board."
    if result.label == UNVERIFIED:
        return (
            "These numbers come from a log whose firmware does not say whether it ran on silicon, "
            "on a model or on QEMU."
        )
    boards = _boards(result)
    if result.label == SIMULATED:
        *others, last = (f"the {board['title']}" for board in boards)
        names = f"{', '.join(others)} and {last}" if others else last
        return f"These numbers come from Jostle's model of {names}, not from a board."
    board, title = boards[0], boards[0]["title"]
    if result.label == FUNCTIONAL and result.manifest.on == "hardware":
        return (
            f"What answered as the {title} is an emulator, or did not show that it is silicon. "
            "No timing is claimed."
        )
    if result.label == FUNCTIONAL:
        return f"This run shows that the firmware works on QEMU's {title}. Its times mean nothing."
    if board.get("family") == "linux":
        host = f" at {board['ssh']}" if board["ssh"] else ""
        cpus = ", ".join(map(str, board["cpu"]["cores"]))
        return (
            f"These numbers come from the {title}{host}, on CPUs {cpus}. "
            "In each point the victim took turns alone and beside the stressors."
        )
    return f"These numbers come from the {title} on the serial line."
