"""A study is one file, which is found with no list."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from jostle.engine.computed_studies import STUDIES
from jostle_analysis.errors import InputError
from jostle_analysis.studies.catalogue import board_study_names, computed_study_names, find_study

MANUAL = Path(__file__).parents[3] / "docs/internals/new-study.md"
WITH_NEW_STUDIES = """
from jostle_analysis.studies import on_board
on_board.__path__.append("new")
from jostle.cli import main
main()
"""
CHECK_A_FILE = """
import sys
from jostle.engine.request import Choices, request_experiment
request_experiment("smmu-latency", Choices())
print(*sys.modules)
"""


def python(script, *arguments, folder=None):
    command = [sys.executable, "-c", script, *arguments]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_the_manuals_new_study_runs_with_no_other_edit(jostle, tmp_path):
    (source,) = re.findall(r"```python\n([^`]*STUDY[^`]*)```", MANUAL.read_text())
    (tmp_path / "new").mkdir()
    (tmp_path / "new/longest_latency.py").write_text(source)
    (tmp_path / "e.toml").write_text(
        'study = "longest-latency"\nrepeats = 1\nvictim = { kind = "fabric-dma", samples = 8 }'
    )
    assert "'longest-latency' is not a choice" in jostle("run", "e.toml", status=2)

    said = python(WITH_NEW_STUDIES, "run", "e.toml", "--out=out", folder=tmp_path)
    (row,) = (row for row in jostle.rows("out/summary.csv") if row["metric"] == "latency")
    longest = json.loads((tmp_path / "out/findings.json").read_text())["longest_ns"]
    assert longest == pytest.approx(float(row["max"]))
    assert f"No sample took over {longest:.0f} ns." in said
    assert "has no study 'longest-latency'" in jostle("report", "out", status=2)


def test_checking_an_experiment_imports_no_study():
    loaded = python(CHECK_A_FILE).split()
    assert "jostle_analysis.studies.catalogue" in loaded
    assert not {"matplotlib", "polars", "scipy"} & set(loaded)


def test_the_report_of_a_run_imports_no_polars():
    loaded = python("import sys, jostle_analysis.report.folder; print(*sys.modules)").split()
    assert "polars" not in loaded


def test_each_computed_study_has_both_of_its_files():
    assert list(STUDIES) == computed_study_names()
    assert not set(STUDIES) & set(board_study_names())


@pytest.mark.parametrize("name", ["", "__init__", "..conclusions", "tlb_depth"])
def test_a_stored_name_imports_nothing_but_a_study(name):
    with pytest.raises(InputError, match="has no study"):
        find_study(name)
