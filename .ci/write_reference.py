"""Writes the manual's generated pages and tables. With --check, it fails if one is out of date."""

import ast
import inspect
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

import simulated_tables
from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

from jostle.base.schema import Limit, Parser
from jostle.base.sources import ROOT
from jostle.model.features import experiment_schema
from jostle.model.flow_file import FlowFile
from jostle.model.program import program_template
from jostle.platforms import DEFAULT_BOARD
from jostle.platforms.registry import platform_named, platform_names
from jostle.workflows.gang.file import GangFile
from jostle.workflows.listing import parameter_rows
from jostle_analysis.results import layout
from jostle_analysis.studies.catalogue import board_study_names, computed_study_names, find_study

FOLDER = ROOT / "docs" / "reference"
HAVE_THEIR_OWN_PAGE = (FlowFile,)
PLAIN = {bool: "true or false", int: "whole number", str: "text"}
KEY_COLUMNS = "Key", "Takes", "Default", "Meaning"
# The runner reads these two before the schema does.
FIRST_KEYS = (
    ("`board`", "text", f"`{DEFAULT_BOARD}`", "A built-in board, or a path from the file's folder"),
    ("`include`", "list of text", "", "Built-in experiments that run along with this one"),
)

Row = tuple[str, ...]


@cache
def meanings_of(model: type[BaseModel]) -> dict[str, str]:
    """The docstrings under its fields, and under those that it inherits."""
    meanings = {}
    for each in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        if each.__name__.endswith(
            "WithFeatures"
        ):  # it has no source, and its fields have descriptions
            continue
        (definition,) = ast.parse(inspect.getsource(each)).body
        assert isinstance(definition, ast.ClassDef)
        for pair in pairwise(definition.body):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    meanings[name] = " ".join(text.split()).removesuffix(".")
    return meanings


def models_in(kind: Any) -> list[type[BaseModel]]:
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        return [kind]
    return [model for part in get_args(kind) for model in models_in(part)]


def in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        limits = [note.words for note in parts if isinstance(note, Limit)]
        readings = [note.words for note in parts if isinstance(note, Parser)]
        return ", ".join(limits or readings) or in_words(parts[0])
    if origin is Literal:
        return ", ".join(f"`{part}`" for part in parts)
    if origin is list:
        return f"list of {in_words(parts[0])}"
    if origin is dict:
        return in_words(parts[1])
    if parts:
        return " or ".join(in_words(part) for part in parts if part is not NoneType)
    return PLAIN.get(kind, "")


def whole_type(field: FieldInfo) -> Any:
    return Annotated[field.annotation, *field.metadata] if field.metadata else field.annotation


def default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "needed"
    value = field.get_default(call_default_factory=True)
    if value is None or value in ("", [], {}):
        return ""
    written = TypeAdapter(whole_type(field)).dump_python(value, mode="json")
    return f"`{str(written).lower() if isinstance(written, bool) else written}`"


def rows_of(model: type[BaseModel], prefix: str = "") -> Iterator[Row]:
    for name, field in model.model_fields.items():
        key = prefix + (field.alias or name)
        key += ".NAME" if get_origin(field.annotation) is dict else ""
        meaning = meanings_of(model).get(name) or (field.description or "").removesuffix(".")
        tables = [m for m in models_in(field.annotation) if m not in HAVE_THEIR_OWN_PAGE]
        if not tables:
            yield f"`{key}`", in_words(whole_type(field)), default_of(field), meaning
            continue
        if meaning:
            yield f"**`{key}`**", "table", "", meaning
        yield from merged([list(rows_of(table, f"{key}.")) for table in tables])


def merged(kinds: list[list[Row]]) -> Iterator[Row]:
    """Of a table that has several kinds. A row that only some of them have says which."""
    for row in dict.fromkeys(row for rows in kinds for row in rows):
        owners = [rows for rows in kinds if row in rows]
        if len(owners) == len(kinds) or row[0].endswith(".kind`"):
            yield row
        else:
            names = (r[1] for rows in owners for r in rows if r[0].endswith(".kind`"))
            yield *row[:3], ". ".join(filter(None, [f"For {' and '.join(names)}", row[3]]))


def table(columns: Row, rows: Iterable[Row]) -> str:
    lines = (f"| {' | '.join(row)} |\n" for row in (columns, ("---",) * len(columns), *rows))
    return re.sub(r"\]\((?=\w)", "](../", "".join(lines))


def glossary(heading: str, column: str, meanings: Mapping[str, str]) -> str:
    rows = ((f"`{name}`", meaning) for name, meaning in meanings.items())
    return f"## {heading}\n\n{table((column, 'Meaning'), rows)}"


def page(title: str, lead: str, *parts: str) -> str:
    return "\n".join([f"# {title}\n", f"{lead} `make docs` writes this page.\n", *parts])


def key_table(*rows: Row) -> str:
    if bare := [row[0] for row in rows if not row[3]]:
        sys.exit(f"these keys need a docstring: {', '.join(bare)}")
    return table(KEY_COLUMNS, rows)


def study_table() -> str:
    needs = dict.fromkeys(board_study_names(), "yes") | dict.fromkeys(computed_study_names(), "no")
    rows = ((f"`{name}`", find_study(name).summary, needs[name]) for name in needs)
    return f"## Studies\n\n{table(('`study`', 'Concludes', 'Needs a board'), rows)}"


def program_table() -> str:
    rows = (
        (f"`{name}`", values, default if default in ("", "needed") else f"`{default}`", meaning)
        for name, default, values, meaning in parameter_rows(program_template())
    )
    escaped = ((*row[:3], row[3].replace("*", "\\*")) for row in rows)
    lead = 'A victim or a stressor takes these with [`kind = "program"`](../guides/programs.md).'
    return f"## Programs\n\n{lead}\n\n{table(KEY_COLUMNS, escaped)}"


def pages() -> dict[str, str]:
    return {
        "experiment-keys.md": page(
            "Experiment keys",
            "[Experiments](../guides/experiments.md) has an example. `jostle list WORKLOAD` gives "
            "a workload's own parameters.",
            key_table(*FIRST_KEYS, *rows_of(experiment_schema())),
            program_table(),
            study_table(),
        ),
        "flow-keys.md": page(
            "Flow keys",
            "[Flows](../guides/flows.md) has an example.",
            key_table(*rows_of(FlowFile)),
        ),
        "gang-keys.md": page(
            "Gang keys",
            "[Gangs](../guides/gang.md) has an example.",
            key_table(*rows_of(GangFile)),
        ),
        "board-keys.md": page(
            "Board keys",
            "The [built-in boards](../../boards) give a value and a source for each. A file that "
            "starts with `extends` [needs only the keys that differ](../guides/new-board.md).",
            *(
                f"## Family `{name}`\n\n{table(KEY_COLUMNS, rows_of(platform_named(name).schema))}"
                for name in platform_names()
            ),
        ),
        "result-files.md": page(
            "Result files",
            "These are the files of `run`, `check` and `reproduce`. "
            "[Explanations](../guides/explain.md), [searches](../guides/hunt.md) and "
            "[gangs](../guides/gang.md) have their own.",
            glossary("The folder", "File", layout.FILES),
            glossary("`manifest.json`", "Key", layout.MANIFEST_KEYS),
            glossary("`summary.csv`", "Column", layout.SUMMARY_COLUMNS),
            glossary("Metrics", "Metric (`*` is any text)", layout.METRICS),
            glossary("`claims.csv`", "Column", layout.CLAIM_COLUMNS),
        ),
    }


def with_header(rows: Iterable[Row]) -> str:
    header, *rest = rows
    return table(header, rest)


def with_table(name: str, rows: Iterable[Row]) -> str:
    """A page that is written by hand, with its one generated table up to date."""
    text, count = re.subn(
        r"(?<=<!-- make docs writes this table -->\n\n)(\|.*\n)+",
        lambda _: with_header(rows),
        (FOLDER / name).read_text(encoding="utf-8"),
    )
    return text if count == 1 else sys.exit(f"{name} should have one generated table")


def simulated_pages() -> dict[str, str]:
    papers = simulated_tables.papers().items()
    lead = (
        "Ours are **simulated** or computed, by `jostle reproduce PAPER` with its default seed and "
        "GCC 12. [Reproducing the papers](results.md) explains the roles."
    )
    values = (
        f"## {paper.title}\n\n{with_header(simulated_tables.claim_rows(name, paper))}"
        for name, paper in papers
    )
    counts, errors = "../papers/results.md", "../validation/index.md"
    return {
        "../papers/values.md": page("Every published value beside ours", lead, *values),
        counts: with_table(counts, simulated_tables.count_rows()),
        errors: with_table(errors, simulated_tables.error_rows()),
    }


def main() -> None:
    for name, text in (pages() | simulated_pages()).items():
        path = (FOLDER / name).resolve()
        if "--check" not in sys.argv:
            path.write_text(text, encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            sys.exit(f"{path} is out of date; run make docs")


if __name__ == "__main__":
    main()
