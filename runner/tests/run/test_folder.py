"""A result folder survives Ctrl-C and crashes, and is not overwritten unasked."""

import json
import shutil
import signal
import time

import pytest

from jostle.base.sources import ROOT
from jostle.build.simulator import simulator_hash
from jostle.engine.folder import check_folder, provenance_of
from jostle_analysis.errors import InputError
from jostle_analysis.results.migrations import FORMAT

QUICK = {"fabric.clock": "100MHz", "smmu.enabled": "true", "victim.samples": 256}


def contents(folder, pattern="**/*"):
    files = (path for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.usefixtures("saved_figures")
def test_a_seed_fixes_every_byte_however_many_points_run_at_once(jostle, tmp_path):
    for out, options in {"a": ["-j1"], "b": ["-j3"], "c": ["--seed=2"]}.items():
        jostle("run", "smmu-latency", "--out", out, *options, set=QUICK)
    for pattern in "raw/*/*", "figures/*", "*.csv":
        a, b, c = (contents(tmp_path / out, pattern) for out in "abc")
        assert a == b != c


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "crash"])
def test_the_same_command_resumes_without_running_a_point_twice(jostle, tmp_path, how):
    command = "run", "smmu-latency", "--out", "out", "-j1", "--set=victim.samples=512"
    raw = tmp_path / "out/raw/smmu-latency"
    with jostle.start(*command) as process:
        while not (raw / "0001.log").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(how)
        errors = process.communicate()[1]
    assert how == signal.SIGKILL or (process.returncode, "resumes" in errors) == (130, True)
    finished = {path: path.stat().st_mtime_ns for path in raw.glob("*.log")}
    assert 1 <= len(finished) < 18
    assert "has not run yet" in jostle("report", "out", status=1)

    jostle(*command)
    assert len(list(raw.glob("*.log"))) == 18
    assert {path: path.stat().st_mtime_ns for path in finished} == finished


def test_a_folder_that_holds_anything_else_is_left_as_it_is(jostle, tmp_path):
    jostle("run", "smmu-timing", "--out", "out")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/summary.csv").write_text("mine")
    before = contents(tmp_path)
    for arguments, cause in [
        (["smmu-timing", "--out=out", "--seed=2"], "its seed is 1, not 2"),
        (["smmu-timing", "--out=out", "--set=victim.gap=9"], "victim.gap is 100, not 9"),
        (["smmu-latency", "--out=out"], "it has the experiments smmu-timing"),
        (["smmu-timing", "--out=notes"], "not a result"),
        (["smmu-timing", "--out=notes/summary.csv"], "not a result"),
    ]:
        assert cause in jostle("run", *arguments, status=2)
    assert contents(tmp_path) == before


def test_a_title_that_the_terminal_cannot_show_is_escaped(jostle, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "Schw\\xe4ricke" in jostle("run", "smmu-timing", set={"title": "Schwäricke"})


@pytest.mark.usefixtures("saved_figures")
def test_report_rebuilds_all_from_the_manifest_and_the_raw_files(jostle, tmp_path):
    jostle("run", "smmu-timing", "--waveform")
    folder = tmp_path / "results/smmu-timing"
    whole = contents(folder)
    for path in whole:
        if path.parts[0] not in ("raw", "manifest.json", "rerun"):
            (folder / path).unlink()
    jostle("report", folder)
    assert contents(folder).items() >= {(p, c) for p, c in whole.items() if p.name != ".lock"}
    assert b"m_axi_arvalid" in (folder / "raw/smmu-timing/0000.hp3.vcd").read_bytes()
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format"], manifest["label"]) == (FORMAT, "simulated")
    assert len(manifest["images"]["jostle.elf"]) == 64


def test_a_damaged_log_is_a_void_point_and_never_data(jostle, tmp_path):
    jostle("run", "smmu-latency", "--out", "out", set=QUICK)
    log = tmp_path / "out/raw/smmu-latency/0001.log"
    log.write_bytes(log.read_bytes().replace(b"latency 0 64 ", b"latency 0 64 A", 1))
    assert "lost or damaged" in jostle("report", "out", status=1)
    assert [row["mean"] for row in jostle.rows("out/summary.csv") if row["point"] == "1"] == [""]
    assert "lost or damaged" in (tmp_path / "out/report.html").read_text()


def test_damaged_logs_run_again_and_are_kept(jostle, tmp_path):
    jostle("run", "smmu-timing", "--out", "out")
    raw = tmp_path / "out/raw/smmu-timing"
    whole = contents(raw)
    cut, other = (raw / "0000.log").read_bytes()[:200], (raw / "0002.log").read_bytes()
    (raw / "0000.log").write_bytes(cut)
    (raw / "0001.log").write_bytes(other)
    assert "repeat the run's command" in jostle("report", "out", status=1)
    jostle("run", "smmu-timing", "--out", "out")
    assert contents(raw).items() > whole.items()
    assert [path.read_bytes() for path in sorted(raw.glob("*.old-1.log"))] == [cut, other]


def test_waveforms_can_be_added_to_a_finished_run(jostle, tmp_path):
    jostle("run", "smmu-timing", "--out", "out")
    raw = tmp_path / "out/raw/smmu-timing"
    logs = contents(raw, "*.log")
    jostle("run", "smmu-timing", "--out", "out", "--waveform")
    assert len(list(raw.glob("*.hp3.vcd"))) == 3
    assert contents(raw, "*.log") == logs


def test_a_run_of_another_virtual_board_is_not_resumed(jostle, tmp_path):
    jostle("run", "smmu-timing", "--out", "out")
    manifest = tmp_path / "out/manifest.json"
    manifest.write_text(manifest.read_text().replace(simulator_hash(), "0" * 64))
    message = jostle("run", "smmu-timing", "--out", "out", status=2)
    assert all(part in message for part in ("another virtual board", "--overwrite", "OUT="))


@pytest.mark.parametrize(
    ("source", "counts"),
    [
        ("simulator/blocks/memory/dram.cpp", True),
        ("simulator/blocks/mmu500/tlb.hpp", True),
        ("fpga-ip/dma/rtl/jostle_dma.sv", True),
        ("fpga-ip/dma/jostle_dma.rdl", True),
        ("simulator/tests/memory_test.cpp", False),
    ],
)
def test_the_virtual_boards_hash_follows_its_models_and_rtl(tmp_path, source, counts):
    for folder in "simulator", "fpga-ip":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    with (tmp_path / source).open("a") as file:
        file.write("\n")
    assert (simulator_hash(tmp_path) != simulator_hash()) == counts


def test_users_text_stays_text(jostle, tmp_path):
    (tmp_path / "=1+1.toml").write_text(
        'title = "<script>[bold]$x^$"\n[victim]\nkind = "fabric-dma"\nsamples = 8\n'
    )
    assert "<script>[bold]$x^$" in jostle("run", "=1+1.toml", "--out", "a b")
    assert "<script>" not in (tmp_path / "a b/report.html").read_text()
    assert {row["experiment"] for row in jostle.rows("a b/summary.csv")} == {"'=1+1"}


@pytest.mark.parametrize(
    ("stored", "wanted", "cause"),
    [
        (["size"], ["size", "operation"], "its gang.stressors.hammer has no operation"),
        (["size", "operation"], ["size"], "its gang.stressors.hammer also has operation"),
    ],
)
def test_a_refusal_names_the_parameter_that_came_or_went(tmp_path, stored, wanted, cause):
    def manifest(parameters):
        gang = {"gpu": {"level": None}, "study": None}
        gang["stressors"] = {"hammer": dict.fromkeys(parameters, 1)}
        return {"format": FORMAT, "label": "measured", "title": "", "gang": gang, "board": {}}

    (tmp_path / "manifest.json").write_text(json.dumps(manifest(stored) | provenance_of({}, [])))
    with pytest.raises(InputError, match=cause):
        check_folder(tmp_path, manifest(wanted))
