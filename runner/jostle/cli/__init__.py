"""The `jostle` command. An error is one line; the status is 2 for bad input, 1 for a failed run."""

import atexit
import errno
import gc
import io
import logging
import signal
import sys
import warnings
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from jostle.cli.ate import ate
from jostle.cli.build import build
from jostle.cli.calibrate import calibrate
from jostle.cli.check import check
from jostle.cli.compare import compare
from jostle.cli.doctor import doctor
from jostle.cli.dump import dump
from jostle.cli.explain import explain
from jostle.cli.flash import flash
from jostle.cli.flows import flows
from jostle.cli.gang import gang
from jostle.cli.listing import list_all
from jostle.cli.new import new
from jostle.cli.patch import patch
from jostle.cli.results import report
from jostle.cli.run import reproduce, run
from jostle.cli.search import hunt, tune
from jostle.cli.selftest import selftest
from jostle_analysis.base.text import printable
from jostle_analysis.errors import InputError, JostleError

_KEPT_OF_A_MESSAGE = 1000  # at each end, where the cause and the cure are, if it quotes much
_OBJECTS_BETWEEN_COLLECTIONS = 100_000

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)


def _add(*commands: Callable[..., None], name: str | None = None) -> None:
    """Adds commands with their whole summaries, which Typer would cut off in --help."""
    for command in commands:
        app.command(name, short_help=str(command.__doc__).partition("\n\n")[0])(command)


_add(doctor)
_add(list_all, name="list")
_add(
    run,
    check,
    explain,
    reproduce,
    new,
    report,
    compare,
    dump,
    build,
    flash,
    selftest,
    calibrate,
    patch,
)
_add(ate, flows, gang, hunt, tune)


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Measures how the cores and DMA masters of an SoC slow each other down."""
    if show_version or context.invoked_subcommand is None:
        from importlib.metadata import version  # a quarter of the time of --help

        typer.echo(f"jostle {version('jostle')}" if show_version else context.get_help())
        raise typer.Exit


def main() -> NoReturn:
    # Most objects come from imports and never die, so searching them for garbage is time lost.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # So that a job scheduler's signal stops the virtual boards too, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a title or a path may be beyond its encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    _silence_libraries()
    try:
        sys.exit(app(standalone_mode=False))
    except JostleError as error:
        _fail(str(error), error.exit_status)
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')}; see --help", InputError.exit_status)
    except OSError as error:
        _fail(_in_words(error), 1)
    except MemoryError:
        _fail("out of memory; free some, or ask for less at a time", 1)
    except RecursionError:
        _fail("a file is nested too deeply; flatten or restore it", InputError.exit_status)


def _silence_libraries() -> None:
    """Hides libraries' warnings, which are not about the input. PYTHONWARNINGS shows them."""
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
        logging.getLogger().addHandler(logging.NullHandler())


def _in_words(error: OSError) -> str:
    path = error.filename2 or error.filename  # of a copy, the destination
    cause = ": ".join(str(part) for part in (path, error.strerror or error) if part)
    if cause.startswith("No usable temporary directory"):
        return f"{cause}; make room in one, or set TMPDIR to another"
    if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return cause
    place = "there" if error.filename else "for the output, in TMPDIR and in Jostle's cache"
    return f"{cause}; make room {place}, and repeat the command"


def _fail(message: str, status: int) -> NoReturn:
    if len(message) > 2 * _KEPT_OF_A_MESSAGE:
        message = f"{message[:_KEPT_OF_A_MESSAGE]} ... {message[-_KEPT_OF_A_MESSAGE:]}"
    typer.echo(f"jostle: {printable(message)}", err=True)
    sys.exit(status)
