"""A result folder repeats its run from what it keeps."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jostle.engine.kept_files import keep, kept_checksums
from jostle.engine.kept_sources import KeptSources
from jostle.engine.request import Choices, request_experiment
from jostle.model.program_files import matching

SYSTEM = """
repeats = 1
board = "../boards/lab.toml"
[victims.mine]
kind = "program"
sources = ["{top}/code/main.c"]
include = ["../linked"]
files = ["data/in put.txt"]
deadline = "1ms"
samples = 2
check_memory = false
"""
MAIN = """
#include <stdio.h>
#include "gain.h"
int main(void) { return printf("%d\\n", GAIN * fgetc(fopen("data/in put.txt", "r"))) < 0; }
"""


def write_all(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        (top / name).write_text(text)


def rerun(folder, *arguments):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = "sh", folder / "rerun/run.sh", *arguments
    environment = os.environ | {"PATH": path}
    return subprocess.run(
        command, cwd=folder.parent, env=environment, capture_output=True, text=True
    )


def test_a_folder_runs_again_when_all_else_is_gone(jostle, tmp_path):
    top = tmp_path / "my project"
    files = {
        "tests/it's $HOME.toml": SYSTEM.format(top=top),
        "tests/data/in put.txt": "A",
        "boards/lab.toml": 'extends = "base.toml"\nname = "zcu104"',
        "boards/base.toml": 'extends = "zcu104"\nname = "base"\ninterconnect.latency = "90ns"',
        "code/main.c": MAIN,
        "code/unused.c": "private",
        "vendor/gain.h": "#define GAIN 2",
    }
    write_all(top, files)
    (top / "linked").symlink_to("vendor")
    jostle("check", top / "tests/it's $HOME.toml", "--seed=5", "--out=out", set={"timeout": "2s"})
    shutil.rmtree(top)
    kept = (tmp_path / "out").rename(tmp_path / "a year later")
    assert not list(kept.glob("**/unused.c"))
    manifest = json.loads((kept / "manifest.json").read_text())
    assert kept_checksums(kept)["rerun/images/jostle.elf"] == manifest["images"]["jostle.elf"]

    process = rerun(kept, "again", "--jobs=1")
    assert "Every deadline held" in process.stdout, process.stderr
    assert (tmp_path / "again/summary.csv").read_text() == (kept / "summary.csv").read_text()
    assert [path.read_text() for path in tmp_path.glob("again/raw/*/*.out")] == ["130\n"]

    edited = kept / "rerun/sources/code/main.c"
    edited.write_text(MAIN + "/* mine now */")
    assert rerun(kept, "third").returncode == 2
    assert "main.c is not that" in jostle("run", "dma-copy", "--out", kept, "--overwrite", status=2)
    assert edited.exists()


def kept_of(experiment, *overrides):
    request = request_experiment(str(experiment), Choices(overrides=overrides))
    given = [experiment] * isinstance(experiment, Path)
    return KeptSources.of(given, request.inputs, request.sweeps)


def test_a_workload_that_an_option_names_is_kept_with_its_header(tmp_path):
    source = '/* jostle\nrole = "victim"\nsummary = ""\n*/\n#include "../common/a.h"\n'
    write_all(tmp_path, {"mine/timed.c": source, "common/a.h": "", "common/b.h": ""})
    assignment = f'victim={{ kind = "{tmp_path}/mine/timed.c" }}'
    kept = kept_of("colouring", assignment)
    assert list(kept.files) == ["common/a.h", "mine/timed.c"]
    echoed = subprocess.check_output(f"echo {kept.shell_word(assignment)}", shell=True, cwd="/usr")
    assert echoed.decode() == assignment.replace(str(tmp_path), "/usr") + "\n"


def test_a_wildcard_passes_over_the_copies_in_a_result_folder(tmp_path):
    write_all(tmp_path, {"main.c": "", "rerun/mine.c": ""})
    keep(tmp_path / "results/first", {"sources/main.c": b""})
    assert matching(["**/*.c"], tmp_path, "") == ["main.c", "rerun/mine.c"]


def test_a_built_in_experiment_has_no_sources_to_keep():
    assert kept_of("dma-copy").files == {}


@pytest.mark.parametrize("name", ["plain", "back\\slash", "new\nline"])
def test_a_resumed_run_restores_only_what_the_first_one_kept(tmp_path, name):
    keep(tmp_path, {name: b"first", "lost": b"first", "changed": b"first"})
    subprocess.run(["sha256sum", "--check", "SHA256SUMS"], cwd=tmp_path / "rerun", check=True)
    for each in name, "lost", "changed":
        (tmp_path / "rerun" / each).unlink()
    keep(tmp_path, {name: b"first", "lost": b"first", "changed": b"second", "new": b""})
    assert {path.name for path in (tmp_path / "rerun").iterdir()} == {name, "lost", "SHA256SUMS"}
