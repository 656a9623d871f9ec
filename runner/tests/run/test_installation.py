import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from jostle.base.sources import ROOT, cache_folder
from jostle_analysis.errors import MissingPackageError


def test_a_wheel_builds_and_runs_away_from_the_checkout(jostle, tmp_path, monkeypatch):
    site = cache_folder() / "wheel/site packages"  # ccache knows a source by its path
    shutil.rmtree(site, ignore_errors=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--target", site, ROOT], check=True)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setenv("JOSTLE_CACHE", str(tmp_path / "a cache"))
    assert f"Sources are in {site}" in jostle("doctor")
    assert "micro-TLB hit" in jostle("run", "smmu-timing")
    assert "Try: jostle run 'my folder/mine.toml'" in jostle("new", "stressor", "my folder/mine")
    assert jostle("list", "ZCU104") == f"{site}/jostle/sources/boards/zcu104/board.toml\n"
    assert "mine (mine.c) slows" in jostle("run", "my folder/mine.toml", set={"victim.samples": 8})


def test_doctor_names_the_packages_that_are_missing(jostle, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    message = jostle("doctor", status=1)
    assert "verilator is missing" in message
    assert "sudo apt install cmake ninja-build gcc-aarch64-linux-gnu" in message


def test_doctor_names_the_optional_packages_in_one_command(jostle, hide):
    hide("bootgen", "mkimage")
    assert "run: sudo apt install xilinx-bootgen u-boot-tools" in jostle("doctor")


@pytest.mark.parametrize(
    ("program", "command"),
    [
        ("verilator", "run dma-copy"),
        ("qemu-system-aarch64", "run dma-copy --on qemu"),
        ("riscv64-unknown-elf-gcc", "reproduce smmu sva"),
    ],
)
def test_a_missing_tool_is_named_at_once(jostle, hide, tmp_path, monkeypatch, program, command):
    hide(program)
    monkeypatch.setenv("JOSTLE_CACHE", str(tmp_path / "cache"))
    assert f"{program} is missing" in jostle(*command.split(), status=1)
    assert not (tmp_path / "cache").exists()


def test_list_shows_what_there_is(jostle):
    listing = jostle("list")
    assert all(name in listing for name in ("smmu-latency", "zcu104", "iotlb-thrash", "tlb-probe"))
    assert "from 16B to 4KiB" in jostle("list", "fabric-dma")
    assert jostle("list", "smmu-latency") == f"{ROOT}/benchmarks/smmu/smmu-latency.toml\n"
    assert "did you mean smmu-latency?" in jostle("list", "smmu-latenzy", status=2)
    nearest = jostle("list", "tlb", status=2).partition(" are ")[2].split(", ")
    assert len(nearest) == 5
    assert {"tlb-probe", "iotlb-thrash"} < set(nearest)


def test_a_missing_package_is_installed_by_the_python_that_lacks_it(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/my venv/bin/python")
    message = str(MissingPackageError("a search", "optuna"))
    assert message.endswith("run: '/my venv/bin/python' -m pip install optuna")


def test_analysis_and_the_simulator_know_nothing_above_them():
    def text_of(folder, *patterns):
        paths = (path for pattern in patterns for path in Path(ROOT, folder).rglob(pattern))
        return "".join(path.read_text() for path in paths if "tests" not in path.parts)

    assert "from jostle." not in text_of("analysis/jostle_analysis", "*.py")
    models = text_of("simulator", "*.cpp", "*.hpp")
    assert "class Tbu" in models
    assert not any(word in models for word in ("runtime/", "common/", "drivers/"))


def test_the_help_gives_each_summary_whole(jostle):
    commands = jostle("--help").partition("Commands:")[2]
    assert "..." not in commands
    assert "say how to get the rest." in " ".join(commands.split())
