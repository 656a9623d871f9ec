"""`--overwrite` replaces a result folder, and only that."""

import base64
import json
import os
import shutil
import tarfile

import pytest
from filelock import FileLock

import jostle as api
from jostle.base.sources import ROOT
from jostle.engine.result_files import result_files
from jostle_analysis.errors import InputError

QUICK = "run", "broker-periods", "--out=out"
LOOP = 'victim = { kind = "pointer-chase", samples = 16 }\nrepeats = 1\n'
STORED = "flows", "gang", "linux", "paper", "qemu", "regulated", "timed-out", "tuned"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def stored(tmp_path):
    """Puts a folder of format 1 at `out`."""

    def put(name):
        with tarfile.open(ROOT / "runner/tests/formats/format-1.tar.xz") as archive:
            archive.extractall(tmp_path / "stored")
        return (tmp_path / "stored" / name).rename(tmp_path / "out")

    return put


@pytest.fixture
def refused(jostle, tmp_path):
    """Runs a command that must change no file, and gives its error."""

    def run(*arguments, status=2):
        before = contents(tmp_path)
        message = jostle(*(arguments or QUICK), "--overwrite", status=status)
        assert contents(tmp_path) == before
        return message

    return run


def assert_is_new(out, *kept):
    files = {"manifest.json", "summary.csv", "findings.json", "report.html"}
    rerun = "rerun/run.sh", "rerun/SHA256SUMS"
    assert contents(out).keys() == {*files, "raw/broker-periods/computed.json", *rerun, *kept}
    assert [path.name for path in (out / "raw").iterdir()] == ["broker-periods"]


@pytest.mark.parametrize("name", STORED)
def test_every_kind_of_folder_is_replaced_whole(jostle, stored, name):
    out = stored(name)
    assert "--overwrite" in jostle(*QUICK, status=2)
    jostle(*QUICK, "--overwrite")
    assert_is_new(out)


@pytest.mark.parametrize("name", ["regulated", "gang", "tuned"])
@pytest.mark.parametrize("length", [0, 10, 300])
def test_a_damaged_manifest_is_no_obstacle(jostle, stored, name, length):
    os.truncate((out := stored(name)) / "manifest.json", length)
    assert "--overwrite" in jostle(*QUICK, status=2)
    jostle(*QUICK, "--overwrite")
    assert_is_new(out)


@pytest.mark.usefixtures("saved_figures")
def test_the_same_run_starts_afresh_and_the_users_files_stay(jostle, tmp_path):
    (out := tmp_path / "out").mkdir()
    (tmp_path / "loop.toml").write_text(LOOP + 'stressors.s = { kind = "bandwidth", cores = 1 }')
    command = "run", "loop.toml", "--out=out", "-j1", "--overwrite"
    jostle(*command)
    assert list(out.glob("figures/*.pdf"))
    (out / "report.html").unlink()
    (log := out / "raw/loop/0000.log").write_bytes(log.read_bytes() + b"the earlier run\n")
    (out / "notes").mkdir()
    for name in "junit.xml", "notes/summary.csv":
        (out / name).write_text("mine")
    (out / "link").symlink_to(out / "notes")
    jostle(*command)
    assert b"the earlier run" not in log.read_bytes()
    jostle(*QUICK, "--overwrite")
    assert_is_new(out, "junit.xml", "notes/summary.csv")


@pytest.mark.parametrize(
    "files",
    [
        {"summary.csv": "mine"},
        {"raw/a/0001.log": "mine", "report.html": "mine"},
        {"manifest.json": '{"name": "app", "format": 2, "label": "x"}', "summary.csv": "mine"},
        {"manifest.json": "// not JSON", "raw/a/0001.log": "mine"},
        {"manifest.json": "[]"},
        {"manifest.json/x": "mine"},
    ],
)
def test_a_folder_that_is_no_result_is_refused(refused, tmp_path, files):
    for name, text in files.items():
        (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / name).write_text(text)
    assert "not a result" in refused()


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("regulated", "raw/notes.txt"),
        ("regulated", "raw/held/0000.log.bak"),
        ("regulated", "raw/held-before/0000.log"),
        ("regulated", "figures/mine.png"),
        ("regulated", "board.toml"),
        ("regulated", "gangs/mine/manifest.json"),
        ("tuned", "board.toml"),
        ("tuned", "hypervisor/configs/jostle/mine.c"),
        ("tuned", "raw/pass-1/hunt/notes.txt"),
        ("gang", "raw/0001/mine.log"),
    ],
)
def test_a_users_file_among_the_results_is_named(refused, stored, folder, name):
    (path := stored(folder) / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    assert f"out/{name} is not that" in refused()


def test_a_figure_of_an_earlier_release_is_known_by_its_page(stored):
    (figures := stored("regulated") / "figures").mkdir()
    for name in "held.png", "held.pdf", "mine.png", "mine.pdf":
        (figures / name).write_text(name)
    (figures.parent / "report.html").write_bytes(base64.b64encode(b"held.png"))
    assert [path.stem for path in result_files(figures.parent).in_the_way] == ["mine", "mine"]


@pytest.mark.parametrize("name", ["raw", "raw/held", "summary.csv"])
def test_no_link_is_followed(refused, stored, tmp_path, name):
    path = stored("regulated") / name
    path.symlink_to(path.rename(tmp_path / "elsewhere"))
    assert f"out/{name} is not that" in refused()


def test_the_current_folder_a_checkout_and_a_later_format_are_refused(jostle, refused, stored):
    out = stored("regulated")
    for jostle.folder, name in (out, "."), (out / "raw", ".."):
        assert "runs in it" in refused(*QUICK, f"--out={name}")
    jostle.folder = out.parent
    (out / ".git").mkdir()
    assert "a checkout" in refused()
    (out / ".git").rmdir()
    manifest = json.loads((out / "manifest.json").read_text())
    (out / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    assert "a later Jostle" in refused()


@pytest.mark.parametrize("command", ["run", "hunt"])
def test_the_experiment_that_is_run_is_not_deleted(refused, stored, tmp_path, command):
    (tmp_path / "link.toml").symlink_to(stored("tuned") / "tuned.toml")
    for name in "out/tuned.toml", "link.toml":
        assert f"would delete {name}" in refused(command, name, "--out=out")


def test_a_log_that_is_read_is_not_deleted(jostle, refused, tmp_path):
    (tmp_path / "loop.toml").write_text(LOOP)
    jostle("run", "loop.toml", "--out=out")
    log = "--log=out/raw/loop/0000.log"
    assert "would delete" in refused("run", "loop.toml", "--out=out", "--on=hardware", log)


@pytest.mark.parametrize(
    ("held", "out"), [(".", "."), ("raw/pass-1/batch-001", "."), (".", "raw/pass-1/batch-001")]
)
def test_a_folder_that_another_run_writes_is_refused(refused, stored, held, out):
    with FileLock(stored("tuned") / held / ".lock"):
        assert "another run is writing" in refused(*QUICK, f"--out=out/{out}")


@pytest.mark.parametrize("command", ["run", "hunt"])
def test_bad_input_and_a_failed_build_lose_nothing(jostle, refused, stored, tmp_path, command):
    stored("regulated")
    jostle("new", "stressor", "mine")
    assert "did you mean" in refused(command, "mine.toml", "--out=out", "--set=victim.smaples=1")
    with (tmp_path / "mine.c").open("a") as source:
        source.write("not C")
    before = contents(tmp_path)
    assert "cannot build" in jostle.run(command, "mine.toml", "--out=out", "--overwrite").stderr
    assert contents(tmp_path) == before


def test_a_search_replaces_a_result_and_is_replaced(jostle, stored, tmp_path):
    out = stored("paper")
    (tmp_path / "loop.toml").write_text(LOOP)
    options = "--trials=1", "--only=bandwidth", "--fix=bandwidth.size=64KiB", "-j1"
    jostle("hunt", "loop.toml", *options, "--set=board.cpu.cores=2", "--out=out", "--overwrite")
    assert not (out / "claims.csv").exists()
    assert (out / "winner.toml").exists()
    jostle(*QUICK, "--overwrite")
    assert_is_new(out)


def test_a_gang_starts_again_at_its_first_run(jostle, stored, tmp_path):
    out = stored("gang")
    (tmp_path / "g.toml").write_text(
        'tasks.t = { command = ["touch", "{out}/made"], cores = [0], priority = 1 }\n'
        "enforce = false"
    )
    shutil.copytree(out / "raw/0001", out / "raw/0002")
    for _ in range(2):
        jostle("gang", "g.toml", "--out=out", "--overwrite")
    assert [path.relative_to(out).as_posix() for path in out.glob("raw/*")] == ["raw/0001"]
    assert (out / "raw/0001/made").exists()


def test_python_has_the_option(stored):
    out = stored("regulated")
    with pytest.raises(InputError, match="True or False"):
        api.run("broker-periods", out=out, overwrite="no")
    result = api.run("broker-periods", out=out, overwrite=True)
    assert list(result.experiments) == ["broker-periods"]
