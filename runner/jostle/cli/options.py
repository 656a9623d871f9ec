"""Options that several commands take, each group declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jostle.cli import completion

if TYPE_CHECKING:
    from jostle.engine.request import Choices


@dataclass(frozen=True)
class ChoiceOptions:
    """What to run."""

    board: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="A built-in board, or a board file. [default: the experiment's, or zcu104]",
            autocompletion=completion.boards,
        ),
    ] = None
    overrides: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change an experiment key, or a board key under 'board.'. A list sweeps it.",
        ),
    ] = None
    full: Annotated[
        bool, typer.Option("--full", help="Use the counts in each experiment's [full] table.")
    ] = False
    seed: Annotated[int, typer.Option(min=0, help="Every point's seed derives from it.")] = 1

    def choices(self, hypervisor: str = "native") -> "Choices":
        from jostle.engine.request import Choices

        return Choices(self.board, self.overrides or (), self.full, self.seed, hypervisor)


@dataclass(frozen=True)
class HostOptions:
    """What runs at EL2."""

    hypervisor: Annotated[
        str, typer.Option(metavar="native|bao|jailhouse", help="What hosts the guests.")
    ] = "native"
    hypervisor_image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your build of it, after jostle patch.")
    ] = None


class Statistic(StrEnum):
    MEAN = "mean"
    MEDIAN = "median"
    P99 = "p99"
    MAX = "max"


ExperimentArgument = Annotated[
    str,
    typer.Argument(
        metavar="EXPERIMENT",
        help="A built-in one's name, or a TOML file.",
        autocompletion=completion.experiments,
    ),
]
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A result folder.")]
BoardOption = Annotated[
    str,
    typer.Option(
        metavar="NAME|FILE",
        help="A built-in board, or a board file.",
        autocompletion=completion.boards,
    ),
]
BoardKeysOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="board.KEY=VALUE", help="Change a board key.")
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs", "-j", min=1, help="Virtual boards at a time. [default: one for each core]"
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]
JunitOption = Annotated[
    Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write its checks as JUnit XML.")
]
OutOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The result folder. [default: results/NAME]")
]
OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace the result that the folder holds.")
]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of each parameter that is a dataclass as options of their own."""
    groups: dict[str, type] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)

    @wraps(command)
    def regrouped(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{k: values.pop(k) for k in inspect.signature(group).parameters})
        command(**values)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    regrouped.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {each.name: each.annotation for each in keywords}
    return regrouped
