"""Follows docs/start/own-program.md, from missed deadlines to a check that holds."""

import json
import re

import manual
import pytest

from jostle.base.sources import ROOT

GUIDE = (ROOT / "docs/start/own-program.md").read_text()


def first_block(language, page):
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


@pytest.mark.usefixtures("saved_figures")
def test_the_walk_through(jostle, tmp_path):
    steps = list(manual.follow(GUIDE, tmp_path, jostle.run))
    assert [str(step) for step in steps if step.problems()] == []
    assert [step.process.returncode for step in steps] == [0, 0, 1, 0, 0]
    assert first_block("toml", GUIDE) in (tmp_path / "rover.toml").read_text()
    assert "96 states" in (tmp_path / "results/rover/raw/rover/0000.out").read_text()
    for picture in re.findall(r"\]\((\S+\.png)\)", GUIDE):
        assert (tmp_path / "before/figures" / picture).exists()

    before, after = (
        json.loads((tmp_path / name / "findings.json").read_text())["deadlines"]
        for name in ("before", "after")
    )
    assert [each["misses"] > 0 for each in before["victims"].values()] == [True, True]
    assert [each["misses"] for each in after["victims"].values()] == [0, 0]
    shown = json.loads(first_block("json", (ROOT / "docs/guides/systems.md").read_text()))
    assert shown.keys() == after.keys()
    assert shown["victims"]["control"].keys() == after["victims"]["control"].keys()
