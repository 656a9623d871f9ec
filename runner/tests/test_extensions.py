"""A mitigation and a platform are found without a list, and the core names no chip."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from jostle import platforms
from jostle.base.sources import ROOT, cache_folder
from jostle.build.simulator import build_simulator
from jostle.engine.request import Choices, request_experiment
from jostle.model.board_file import built_in_boards
from jostle.platforms.registry import all_hypervisors, platform_names
from jostle_analysis.errors import InputError
from jostle_analysis.result import load_result

RUNNER = ROOT / "runner/jostle"
# The copy's simulator is the checkout's, which takes minutes to build.
RUN = """
import sys, pathlib, jostle, jostle.backends.virtual as virtual
virtual.build_simulator = lambda _: pathlib.Path(sys.argv[1])
jostle.run("limit.toml", set={"repeats": 1}, out="out")
"""


def test_the_manuals_mitigation_works_with_its_two_files_alone(jostle, tmp_path):
    copy = cache_folder() / "new-mitigation"  # ccache knows a source by its path
    shutil.rmtree(copy, ignore_errors=True)
    folders = "runner/jostle benchmarks boards bsp fpga-ip guests hypervisor-patches simulator"
    for folder in folders.split():
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    manual = (ROOT / "docs/internals/new-mitigation.md").read_text()
    experiment, *sources = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)
    for name, text in zip(
        re.findall(r"^`(\S+/read_limit\.\w+)`", manual, re.M), sources, strict=True
    ):
        (copy / name).write_text(text)
    (tmp_path / "limit.toml").write_text(experiment)

    path = os.pathsep.join([str(copy / "runner"), os.environ.get("PYTHONPATH", "")])
    command = sys.executable, "-c", RUN, build_simulator("zynqmp")
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, check=True)

    rows = load_result(tmp_path / "out").to_frame().filter(scenario="copies")
    free, limited = rows.filter(metric="copies.bandwidth")["mean"]
    assert limited < 0.8 * free
    jostle("report", "out", "--out=evidence")
    mitigations = {row["mitigation"] for row in jostle.rows("evidence/evidence.csv")}
    assert "read_limit.outstanding = 1" in mitigations


def test_a_platform_is_found_by_its_folder(monkeypatch, tmp_path):
    (tmp_path / "tiny").mkdir()
    (tmp_path / "tiny/__init__.py").touch()
    (tmp_path / "tiny/definition.py").write_text(
        "from jostle.platforms.cheshire.definition import Cheshire, CheshireBoard\n"
        "class TinyBoard(CheshireBoard):\n"
        "    capabilities = frozenset({'firmware', 'dram-delayer'})\n"
        "    family: str = 'tiny'\n"
        "class Tiny(Cheshire):\n"
        "    name, schema = 'tiny', TinyBoard\n"
        "PLATFORM = Tiny()\n"
    )
    monkeypatch.setattr(platforms, "__path__", [*platforms.__path__, str(tmp_path)])
    (tmp_path / "tiny.toml").write_text('extends = "cheshire"\nname = "tiny"\nfamily = "tiny"')
    (own := tmp_path / "own.toml").write_text('board = "tiny.toml"\nvictim.kind = "idle"')

    (sweep,) = request_experiment(str(own), Choices(overrides=["memory.delay=9"])).sweeps
    assert (sweep.platform, sweep.experiment["memory"]["delay"]) == ("tiny", 9)
    with pytest.raises(InputError, match="iommu has no meaning on the tiny"):
        request_experiment(str(own), Choices(overrides=["iommu.enabled=false"]))


def mentions(pattern, paths):
    found = {path: re.search(pattern, path.read_text(), re.IGNORECASE) for path in paths}
    assert found
    return {str(path.relative_to(RUNNER)): match[0] for path, match in found.items() if match}


def test_the_core_names_no_chip():
    chips = {*platform_names(), *built_in_boards(), "zynq"} - {"linux"}
    layers = "base", "model", "build", "backends", "engine"
    assert mentions("|".join(chips), [p for n in layers for p in (RUNNER / n).rglob("*.py")]) == {}


def test_only_a_hypervisors_own_code_has_its_name_as_a_value():
    others = [path for path in RUNNER.rglob("*.py") if "hypervisors" not in path.parts]
    assert mentions(f"[\"']({'|'.join(all_hypervisors())})[\"']", others) == {}


@pytest.mark.parametrize("package", ["runner/jostle", "analysis/jostle_analysis"])
def test_a_package_has_few_loose_modules(package):
    assert 0 < len(list((ROOT / package).glob("*.py"))) <= 8
