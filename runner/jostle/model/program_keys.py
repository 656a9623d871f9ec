"""The keys that say what a program is made of. guests/program/job.c declares those that say how it
runs. docs/guides/programs.md is the guide."""

import re
import shlex
from typing import Annotated

from pydantic import Field, PlainSerializer

from jostle.base.schema import Model, Parser
from jostle.base.toml import HexOrBinary, SpeltFloat

AUTO = "auto"
MAX_ARGUMENT_BYTES = 4096
_MAX_WORDS = 4096

FOLDER_OPTIONS = "-I", "-iquote", "-isystem", "-idirafter"
FILE_OPTIONS = "-include", "-imacros"
_OPTIONS_WITH_A_VALUE = (*FOLDER_OPTIONS, *FILE_OPTIONS, "-D", "-U", "-x", "-u", "--param")
# These make the compiler write something other than an object, or read or run other files.
_REFUSED_OPTIONS = re.compile(
    r"-[cES]|-[oBMLT].*|-Wp,.*|-(wrapper|fplugin|specs|save-temps|fsyntax-only|shared).*"
    r"|-Wl,(.*,)?(@|-+plugin|-o).*|--(?!param|std).*"
)


def _text(value: object) -> str:
    if isinstance(value, SpeltFloat):
        return value.spelling
    if isinstance(value, HexOrBinary) or not isinstance(value, str | int | float):
        raise ValueError("it should be text, or a list of texts; put each in quotes")
    if not isinstance(value, str):
        return str(value).lower()
    if re.search("[\0\ud800-\udfff]", value):
        raise ValueError(f"{value[:80]!a} is not UTF-8 text without null characters; correct it")
    return value


def _texts(value: object) -> list[str]:
    entries = value if isinstance(value, list | tuple) else [value]
    if len(entries) > _MAX_WORDS:
        raise ValueError(f"it is over the limit of {_MAX_WORDS} entries; give fewer")
    return list(map(_text, entries))


def _paths(value: object) -> list[str]:
    paths = [path.strip() for path in _texts(value)]
    return list(filter(None, paths))


def _split(text: str) -> list[str]:
    """Like shlex.split, but also splits at the no-break spaces that copied text may have."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace = "".join(filter(str.isspace, set(text)))
    lexer.whitespace_split, lexer.commenters = True, ""
    return list(lexer)


def _words(value: object) -> list[str]:
    """A list has one word in each entry. Text is split as a shell would, with nothing expanded."""
    try:
        return _texts(_split(value) if isinstance(value, str) else value)
    except ValueError as error:
        if isinstance(value, str) and ";" not in str(error):
            raise ValueError("a quote is not closed, or \\ ends it; write it as a list") from None
        raise


def _arguments(value: object) -> list[str]:
    words = _words(value)
    if sum(len(word.encode()) + 1 for word in words) > MAX_ARGUMENT_BYTES:
        raise ValueError(f"they are over the limit of {MAX_ARGUMENT_BYTES} bytes; use a file")
    return words


def _options(value: object) -> list[str]:
    words = list(filter(None, _words(value)))
    remaining = iter(words)
    for word in remaining:
        if word in _OPTIONS_WITH_A_VALUE:
            if next(remaining, "@").startswith("@"):
                raise ValueError(f"{word} lacks its value; add it")
        elif not word.startswith("-"):
            raise ValueError(
                f"{word[:80]!r} is not an option; name files in sources or libraries, and quote "
                "an option that has a space or a comma"
            )
        elif _REFUSED_OPTIONS.fullmatch(word):
            cure = "name the archive in libraries" if word.startswith("-L") else "remove it"
            raise ValueError(f"{word[:80]} would change how Jostle runs the compiler; {cure}")
    return words


def _function(value: object) -> str:
    name = _text(value).strip().removesuffix("()")
    if not re.fullmatch(r"([A-Za-z_]\w{0,127})?", name, re.ASCII):
        raise ValueError(f"{name[:80]!r} cannot name a C function; give its name alone")
    return name


def _flag_or_auto(value: object) -> bool | str:
    meanings: dict[str, bool | str] = {"true": True, "false": False, AUTO: AUTO}
    if (word := _text(value).strip().lower()) not in meanings:
        raise ValueError(f"{word[:80]!r} is not a choice; write true, false or auto")
    return meanings[word]


FlagOrAuto = Annotated[bool | str, Parser(_flag_or_auto, words="true, false or auto")]
Paths = Annotated[list[str], Parser(_paths, words="paths")]
Function = Annotated[str, Parser(_function, words="a function's name")]
Options = Annotated[
    list[str], Parser(_options, words="text or a list"), PlainSerializer(shlex.join)
]
Arguments = Annotated[list[str], Parser(_arguments, words="text or a list")]
Folder = Annotated[str, Parser(_text, words="a path")]


class ProgramKeys(Model):
    sources: Paths = Field(description="C, C++ and assembly files; paths may have *, ? and **")
    include: Paths = Field([], description="folders of headers")
    cflags: Options = Field([], description="options for the compiler, which follow -O2")
    libraries: Paths = Field([], description="prebuilt archives or objects to link")
    args: Arguments = Field([], description="the arguments of main, after the program's name")
    files: Paths = Field([], description="files that it can open, by the paths given here")
    directory: Folder = Field(".", description="where paths start, from the experiment's folder")
    entry: Function = Field("", description="a function to time in place of main; its data stays")
    init: Function = Field("", description="a function that is called first, and is not timed")
    returns_status: FlagOrAuto = Field(
        AUTO, description="whether a result other than 0 is an error; auto goes by its type"
    )
    check_memory: bool = True
    """It decides what is built, and is also a parameter of the job, which describes it."""


LIST_KEYS = "sources", "include", "cflags", "libraries", "args", "files"
