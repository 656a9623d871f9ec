"""Follows docs/guides/new-stressor.md word for word: its commands, its edits and their output."""

import re
import shlex

import pytest

from jostle.base.sources import ROOT

GUIDE = (ROOT / "docs/guides/new-stressor.md").read_text()


def apply(diff, path):
    lines = diff.splitlines()
    before, after = ("\n".join(s[1:] for s in lines if s[0] != sign) for sign in "+-")
    assert path.read_text().count(before) == 1
    path.write_text(path.read_text().replace(before, after))


def type_in(session, jostle):
    for step in session.split("$ ")[1:]:
        command, *shown = step.splitlines()
        process = jostle.run(*shlex.split(command)[1:])
        printed = process.stdout + process.stderr
        assert bool(process.returncode) == shown[0].startswith("jostle: "), printed
        for line in shown:
            assert re.search(".*".join(map(re.escape, line.split("..."))), printed), printed


@pytest.mark.usefixtures("saved_figures")
def test_the_guide(jostle, tmp_path):
    blocks = re.findall(r"```(console|diff)\n(.*?)```", GUIDE, re.DOTALL)
    assert len(blocks) == GUIDE.count("```") / 2
    for language, text in blocks:
        if language == "diff":
            apply(text, tmp_path / "hammer.c")
        else:
            type_in(text, jostle)
    metrics = {row["metric"] for row in jostle.rows("results/hammer/summary.csv")}
    assert {"hammer.rate", "hammer.dram_bandwidth"} <= metrics
    assert (tmp_path / "results/hammer/figures/hammer.png").exists()
    assert "hammer.c" in jostle("list")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("mine", "mine.toml exists"), ("Bandwidth", "uses itself"), ('a"b', "cannot be a name")],
)
def test_nothing_is_overwritten_or_badly_named(jostle, tmp_path, name, cause):
    (tmp_path / "mine.toml").write_text("precious")
    assert cause in jostle("new", "stressor", name, status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_list_names_a_file_whose_declaration_is_broken(jostle, tmp_path):
    (tmp_path / "broken.c").write_text('/* jostle\nrole = "stresor"\n*/')
    (tmp_path / "other.c").write_bytes(b"int main() {} \xff")
    listing = jostle("list")
    assert ("did you mean stressor?" in listing, "other.c" in listing) == (True, False)
