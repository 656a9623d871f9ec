"""The `report` and `compare` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jostle.commands.gang import report_on_gang
from jostle_analysis.errors import JostleError

if TYPE_CHECKING:
    from jostle_analysis.comparison import Change

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")]

_OTHER_SEEDS = (
    "The points' seeds differ, and the spread is that within one run, so a change may come from "
    "the seed alone. Run both with the same --seed and swept keys, and repeat with other seeds."
)


def report(folder: Folder) -> None:
    """Write a result folder's tables, figures and page again, from its raw files."""
    from jostle_analysis.result import GANG, read_manifest

    (report_on_gang if GANG in read_manifest(folder) else report_on)(folder)


def report_on(folder: Path) -> None:
    from jostle.commands.terminal import say
    from jostle_analysis.report import PAGE, write_report
    from jostle_analysis.result import SOLO

    written = write_report(folder)
    result = written.result
    for name, conclusions in written.conclusions.items():
        say(f"{result.experiments[name].title} ({result.experiments[name].label})", "bold")
        for sentence in conclusions.answer:
            say(f"  {sentence}")
    for gang in written.gangs.values():
        say(f"{gang.title} ({gang.label})" if gang.label else gang.title, "bold")
        for sentence in gang.answer:
            say(f"  {sentence}")
    if written.verdicts:
        say("Against the published values", "bold")
        for sentence in written.tally():
            say(f"  {sentence}")
    say(f"Report: {folder / PAGE}")
    if void := result.void_points():
        experiment, point = void[0]
        total = sum(len(each.points) for each in result.experiments.values())
        raise JostleError(
            f"{len(void)} of {total} points are void, such as point {point.number} of "
            f"{experiment.name}: {point.void}"
        )
    for experiment in result.experiments.values():
        asked = [
            point for point in experiment.points if point.scenario != SOLO
        ] or experiment.points
        if all(point.is_skipped for point in asked):
            raise JostleError(f"{experiment.name} cannot run on this board: {asked[0].void}")


def compare(first: Folder, second: Folder) -> None:
    """Set two runs of one experiment side by side."""
    from jostle.commands.terminal import print_table, say
    from jostle.hypervisors import NATIVE
    from jostle_analysis import comparison
    from jostle_analysis.result import load_result
    from jostle_analysis.wording import counted, value_in_words

    results = load_result(first), load_result(second)
    comparisons = comparison.compare(*results)
    for letter, result in zip("AB", results, strict=True):
        host = result.manifest.get("hypervisor", NATIVE)
        under = "" if host == NATIVE else f", under {host}"
        say(f"{letter}: {result.folder} ({result.label}{under}, seed {result.manifest['seed']})")
    for each in comparisons:
        say()
        say(each.experiment, "bold")
        for key, values in each.settings.items():
            say(f"  {key}: {' -> '.join(map(value_in_words, values))}")
        print_table(("point", "mean of", "A", "B", "change", ""), map(_row, each.changes))
        if each.seeds_differ:
            say(f"  {_OTHER_SEEDS}")
        if each.unmatched:
            say(f"  Void, or with no counterpart: {counted(each.unmatched, 'point')}.")


def _row(change: "Change") -> list[str]:
    from jostle_analysis.wording import in_brackets, number

    unit = change.before.unit
    return [
        change.point.scenario + in_brackets(change.point.axes),
        change.name + (f" ({unit})" if unit else ""),
        number(change.before.mean),
        number(change.after.mean),
        "" if change.percent is None else f"{change.percent:+z.1f}%",
        _doubt(change),
    ]


def _doubt(change: "Change") -> str:
    if change.is_beyond_spread is False:
        return "within the spread"
    return "" if change.same_seed or change.percent == 0 else "may be the seed"
