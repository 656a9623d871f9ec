import hashlib
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jostle.build import patch
from jostle.build.insertions import insert, read_insertions
from jostle.workflows.patch import version_in_words
from jostle_analysis.errors import InputError

SCRIPT = b"one\r\ntwo\x0c\nthree"
DIFF = b"--- a/run.sh\n+++ b/run.sh\n@@ -0,0 +1 @@\n+first\n@@ -2,0 +4,2 @@\n+++ b/x\n+\n"


def contents(folder):
    return {p: p.is_file() and (p.read_bytes(), p.stat().st_mode) for p in folder.rglob("*")}


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "checkout").mkdir()
    (tmp_path / "checkout/run.sh").write_bytes(SCRIPT)
    (tmp_path / "checkout/run.sh").chmod(0o755)
    return tmp_path / "checkout"


@pytest.fixture
def ours(tmp_path):
    (tmp_path / "insertions.patch").write_bytes(DIFF)
    (tmp_path / "patch.toml").write_text(
        f'upstream = "a/b"\ncommit = "c0ffee"\n'
        f'hashes."run.sh" = "{hashlib.sha256(SCRIPT).hexdigest()}"\n'
        'files = { "src/new/lib" = "bsp/lib", "src/abi.h" = "bsp/common/abi.h" }'
    )
    return patch.Patch(tmp_path)


@pytest.mark.smoke
def test_a_patch_replaces_an_earlier_one_and_leaves_no_trace(ours, checkout):
    before = contents(checkout)
    patch.apply(ours, checkout, {"configs/first.c": "1"})
    written = patch.apply(ours, checkout, {"configs/second.c": "2"})
    assert {"src/new/lib/crc32.c", "src/abi.h", "run.sh"} < set(written)
    assert (checkout / "run.sh").read_bytes() == b"first\none\r\ntwo\x0c\n++ b/x\n\nthree"
    assert [path.name for path in (checkout / "configs").iterdir()] == ["second.c"]
    with pytest.raises(InputError, match="another patch than that for bao"):
        patch.undo(checkout, patch.built_in_patches()["bao"])
    patch.undo(checkout, ours)
    assert contents(checkout) == before


@pytest.mark.parametrize(
    ("name", "cause"), [("run.sh", "differs"), ("src/abi.h", "is in the patch's way")]
)
def test_another_checkout_is_refused_untouched(ours, checkout, name, cause):
    (checkout / name).parent.mkdir(exist_ok=True)
    (checkout / name).write_text("theirs")
    before = contents(checkout)
    with pytest.raises(InputError, match=f"{cause}.*commit c0ffee of a/b"):
        patch.apply(ours, checkout, {})
    assert contents(checkout) == before


@pytest.fixture
def anchored(tmp_path):
    (tmp_path / "insertions.patch").write_bytes(DIFF)
    (tmp_path / "patch.toml").write_text(
        'upstream = "a/b"\ncommit = "c0ffee"\nalso_tried = ["decaf"]\nfiles = {}\n'
        'names."run.sh" = ["helper"]\n'
        'anchors."run.sh" = [{ before = "^main" }, { within = "^main", after = "start" }]'
    )
    return patch.Patch(tmp_path)


def test_anchors_place_the_lines_in_a_file_that_has_changed(anchored, checkout):
    (checkout / "run.sh").write_text("helper {\nstart\n}\nmain {\nnew\nstart\n}\nstart\n")
    patch.apply(anchored, checkout, {})
    patched = "helper {\nstart\n}\nfirst\nmain {\nnew\nstart\n++ b/x\n\n}\nstart\n"
    assert (checkout / "run.sh").read_text() == patched


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("helper\nmain {\n}\nstart\n", "has no lines that match start"),
        ("helper\nmain {\nstart\nrestart\n}\n", "has 2 lines that match start"),
        ("helpers\nmain {\nstart\n}\n", "lacks helper"),
    ],
)
def test_a_missing_or_doubtful_anchor_is_refused_untouched(anchored, checkout, text, cause):
    (checkout / "run.sh").write_text(text)
    before = contents(checkout)
    with pytest.raises(InputError, match=f"run.sh {cause}.* c0ffee and decaf of a/b"):
        patch.apply(anchored, checkout, {})
    assert contents(checkout) == before


def test_the_commit_of_a_checkout_is_named(jostle, checkout):
    git = "git", "-C", checkout, "-c", "user.name=a", "-c", "user.email=a@b"
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-qm", "empty", "--allow-empty"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:12]
    assert f"commit {commit}. The patch fits, but was tried only" in version_in_words(
        "bao", checkout
    )
    assert f"is missing in commit {commit}" in jostle("patch", "bao", checkout, status=2)
    (checkout / "inner").mkdir()
    assert "names no commit" in version_in_words("bao", checkout / "inner")


def test_a_write_that_fails_takes_back_the_others(ours, checkout):
    (checkout / "configs").write_text("a file, where a folder must go")
    before = contents(checkout)
    with pytest.raises(FileExistsError):
        patch.apply(ours, checkout, {"configs/first.c": "1"})
    assert contents(checkout) == before


def test_a_users_later_edit_is_never_lost(ours, checkout):
    patch.apply(ours, checkout, {})
    (checkout / "src/abi.h").write_text("mine")
    before = contents(checkout)
    for action in lambda: patch.undo(checkout), lambda: patch.apply(ours, checkout, {}):
        with pytest.raises(InputError, match=r"abi\.h was edited"):
            action()
    assert contents(checkout) == before


@given(st.lists(st.tuples(st.sampled_from([b"}\n", b"\n", b"+x\n"]), st.booleans()), min_size=1))
def test_it_makes_what_diff_saw(tmp_path_factory, lines):
    folder = tmp_path_factory.mktemp("diff")
    old, new = b"".join(text for text, kept in lines if kept), b"".join(text for text, _ in lines)
    (folder / "old").write_bytes(old)
    (folder / "new").write_bytes(new)
    command = ["diff", "--minimal", "-U0", "--label=a/f", "--label=b/f", "old", "new"]
    diff = subprocess.run(command, cwd=folder, capture_output=True).stdout
    assert insert(old, read_insertions(diff).get("f", {})) == new


@pytest.mark.parametrize("line", [b"-gone\n", b" context\n", b"@@ -5,0 +9 @@ int main()\n+x\n"])
def test_a_diff_that_quotes_upstream_is_not_accepted(line):
    with pytest.raises(ValueError, match="no addition"):
        read_insertions(DIFF + line)


@pytest.mark.parametrize("name", patch.built_in_patches())
def test_each_patch_only_adds_to_files_that_it_checks(jostle, tmp_path, name):
    ours = patch.built_in_patches()[name]
    inserted = read_insertions((ours.folder / "insertions.patch").read_bytes())
    anchors = ours.description.anchors
    assert set() < inserted.keys() <= ours.description.hashes.keys() | anchors.keys()
    assert all(len(anchors[name]) == len(inserted[name]) for name in anchors)
    assert ours.new_files()
    assert ours.description.commit in jostle("patch", name, ".", status=2)
    assert "no patch to undo" in jostle("patch", name, ".", "--undo", status=2)
    assert not any(tmp_path.iterdir())


def test_undoing_a_patch_that_was_killed_needs_no_room(ours, checkout, monkeypatch):
    before = contents(checkout)
    patch.apply(ours, checkout, {})
    (checkout / "run.sh").write_bytes(SCRIPT)
    (checkout / "src/abi.h").rename(checkout / "src/abi.h.partial")
    monkeypatch.setattr(patch, "write_atomically", None)
    patch.undo(checkout)
    assert contents(checkout) == before


def test_two_commands_on_one_checkout_take_turns(ours, checkout):
    before = contents(checkout)

    def come_and_go(number):
        patch.apply(ours, checkout, {f"configs/{number}.c": "1"})
        with suppress(InputError):  # another has undone it
            patch.undo(checkout)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(come_and_go, range(8)))
    assert contents(checkout) == before


def test_a_full_disk_leaves_the_checkout_as_it_was(ours, checkout, no_file_beyond):
    before = contents(checkout)
    for room in 100, 20_000:
        with no_file_beyond(room), pytest.raises(OSError, match="File too large"):
            patch.apply(ours, checkout, {"configs/large.c": "x" * 30_000})
        assert contents(checkout) == before
