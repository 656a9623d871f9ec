"""`jostle.run`, the Python interface."""

import inspect
import json
import re

import numpy as np
import polars as pl
import pytest
import typer

import jostle as package
from jostle.base.sources import ROOT
from jostle.cli import app
from jostle_analysis.errors import InputError, JostleError
from jostle_analysis.result import load_result


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_the_manuals_notebook_runs(capsys):
    manual = (ROOT / "docs/guides/notebooks.md").read_text()
    names = {}
    for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(block, names)
    rows = names["rows"]
    assert sorted(set(rows["fabric.clock"])) == [100e6, 150e6, 300e6]
    assert set(rows["count"]) == {64}
    assert "Report" not in capsys.readouterr().out


def test_it_writes_the_folder_that_the_command_writes(jostle, tmp_path):
    options = "--set=victim.samples=8", "--set=victim.payload=64B,1KiB", "--seed=3"
    jostle("run", "dma-copy", *options, "--out=command")
    keys = {"victim.samples": np.int64(8), "victim.payload": ("64B", "1KiB")}
    result = package.run("dma-copy", set=keys, seed=3, out=tmp_path / "python")
    assert result.to_frame().equals(load_result("command").to_frame())
    jostle("run", "dma-copy", *options, "--out=python")  # which refuses another run's folder


def test_it_takes_every_option_of_the_command():
    options = typer.main.get_command(app).commands["run"].params
    names = {each.opts[0].lstrip("-").replace("-", "_") for each in options}
    assert names == set(inspect.signature(package.run).parameters) - {"progress"}


def test_a_column_of_a_frame_sweeps_a_key():
    result = package.run("broker-periods", set={"size": pl.Series([64.0, 128.0])})
    assert set(result.to_frame()["size"]) == {64, 128}


def test_text_stays_one_value(tmp_path):
    title = 'a, "b"\nrepeats = 9 \\'
    keys = {"title": title, "victim": {"kind": "idle", "duration": "20us"}, "repeats": 1}
    (tmp_path / "own.toml").write_text('victim.kind = "stream"')
    result = package.run("own.toml", set=keys)
    assert result.experiments["own"].title == title
    assert json.loads((tmp_path / "results/own/manifest.json").read_text())["seed"] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"set": {"victim.sample": 1}}, "did you mean samples"),
        ({"set": {"victim.samples": None}}, "victim.samples cannot be None"),
        ({"set": ["victim.samples=8"]}, "should be a dict"),
        ({"set": {"victim.samples": range(10**9)}}, "sweep less"),
        ({"on": "qemo"}, "did you mean qemu"),
        ({"hypervisor": "xen"}, "there is no hypervisor"),
        ({"seed": -1}, "0 or more"),
        ({"jobs": 0}, "1 or more"),
        ({"port": "/dev/null"}, "--on hardware"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        package.run("dma-copy", **options)
    assert list(tmp_path.iterdir()) == []


def test_a_void_point_is_no_silent_success():
    keys = {"timeout": "20us", "victim.payload": "1KiB", "repeats": 1}
    with pytest.raises(JostleError, match="points are void"):
        package.run("dma-copy", set=keys, out="out")
    assert load_result("out").void_points()
