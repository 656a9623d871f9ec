"""The Python interface. docs/guides/notebooks.md has an example."""

import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

import tomlkit

from jostle.backends.target import Target
from jostle.base.progress import Progress, no_progress
from jostle.base.spelling import fold
from jostle.engine.overrides import MAX_POINTS
from jostle.engine.request import Choices
from jostle.workflows.debug import debug_experiment
from jostle.workflows.run import RunOptions, run_experiment
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.report.folder import write_report
from jostle_analysis.results.loading import load_result
from jostle_analysis.results.result import Result

AnyPath = str | PathLike[str]


def run(
    experiment: AnyPath,
    *,
    set: Mapping[str, Any] | None = None,
    out: AnyPath | None = None,
    overwrite: bool = False,
    board: AnyPath | None = None,
    full: bool = False,
    seed: int = 1,
    on: str = "virtual",
    jobs: int | None = None,
    waveform: bool = False,
    port: AnyPath | None = None,
    lab: AnyPath | None = None,
    log: AnyPath | None = None,
    ila: AnyPath | None = None,
    hw_server: str | None = None,
    patience: str = "30s",
    scheduler: str | None = None,
    hypervisor: str = "native",
    hypervisor_image: AnyPath | None = None,
    ssh: str | None = None,
    command: str | None = None,
    gdb: int | None = None,
    progress: Progress = no_progress,
) -> Result | Any:
    """Runs an experiment as `jostle run` does, and returns its result as `load_result` does.

    Each keyword is the command's option of that name. `set` has the keys of `--set`, and a list
    sweeps a key. Bad input raises `InputError`. A run that would end the command with status 1
    raises `JostleError`, and leaves its folder for `load_result`. With `gdb` it stores nothing, and
    returns None.
    """
    if set is not None and not isinstance(set, Mapping):
        raise InputError('set should be a dict, as in {"victim.samples": 64}')
    if not isinstance(overwrite, bool):
        raise InputError(f"overwrite is {overwrite!r:.40}; give True or False")
    overrides = [f"{key}={_in_toml(key, value)}" for key, value in (set or {}).items()]
    choices = Choices(_text(board), overrides, full, _whole("seed", seed), hypervisor)
    target = Target(
        fold(on),
        None if jobs is None else _whole("jobs", jobs),
        waveform,
        _text(port),
        _path(lab),
        _path(log),
        _path(ila),
        hw_server,
        patience,
        scheduler,
    )
    options = RunOptions(choices, target, _path(hypervisor_image), ssh, command, overwrite)
    if gdb is not None:
        debug_experiment(os.fspath(experiment), options, _whole("gdb", gdb))
        return None
    folder = run_experiment(os.fspath(experiment), options, _path(out), progress)
    if failure := write_report(folder).failure:
        raise JostleError(failure)
    return load_result(folder)


def _text(path: AnyPath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def _whole(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 0:
        raise InputError(f"{name} is {value!r:.40}; give a whole number, 0 or more")
    return int(value)


def _in_toml(key: str, value: Any) -> str:
    """The value as `--set` takes it, and as the manifest records it."""
    value = value.tolist() if hasattr(value, "tolist") else value  # NumPy's arrays and numbers
    value = value.to_list() if hasattr(value, "to_list") else value  # a column of a Polars frame
    if isinstance(value, PathLike):
        value = os.fspath(value)
    if isinstance(value, str | int | float):
        return tomlkit.item(value).as_string()
    if isinstance(value, Mapping):
        pairs = (f"{_in_toml(key, str(k))} = {_in_toml(key, v)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, range) and len(value) > MAX_POINTS:
        raise InputError(f"set: {key} has over {MAX_POINTS} values; sweep less")
    if isinstance(value, Sequence):
        return f"[{', '.join(_in_toml(key, each) for each in value)}]"
    raise InputError(f"set: {key} cannot be {value!r:.40}; give text, a number, a list or a dict")
