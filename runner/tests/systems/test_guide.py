"""Follows docs/guides/systems.md, from missed deadlines to a check that holds."""

import json
import re
import shlex

import pytest

from jostle.base.sources import ROOT

GUIDE = (ROOT / "docs/guides/systems.md").read_text()
NUMBER = r"-?\d[\d,.]*"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)


def pattern_of(line):
    """Simulated values move with the model, so any number will do, and `...` is any text."""
    words = ".*".join(re.escape(part) for part in " ".join(line.split()).split("..."))
    return re.sub(r"(\\-)?\d(\d|,\d|\\\.\d)*", lambda _: NUMBER, words)


@pytest.mark.usefixtures("saved_figures")
def test_the_walk_through(jostle, tmp_path):
    written, added = blocks("toml")
    assert "Try: jostle check rover.toml" in jostle("new", "system", "rover")
    file = tmp_path / "rover.toml"
    assert written in file.read_text()
    jostle("check", "rover.toml")
    assert "96 states" in (tmp_path / "results/rover/raw/rover/0000.out").read_text()
    file.write_text(file.read_text() + added)

    statuses = []
    for step in "".join(blocks("console")).split("$ ")[1:]:
        command, *shown = step.splitlines()
        assert command in (ROOT / "README.md").read_text()
        process = jostle.run(*shlex.split(command)[1:])
        statuses.append(process.returncode)
        for line in shown:
            assert re.search(pattern_of(line), " ".join(process.stdout.split())), process.stdout
    assert statuses == [1, 0, 0]

    before, after = (
        json.loads((tmp_path / name / "findings.json").read_text())["deadlines"]
        for name in ("before", "after")
    )
    assert [each["misses"] > 0 for each in before["victims"].values()] == [True, True]
    assert [each["misses"] for each in after["victims"].values()] == [0, 0]
    shown = json.loads(*blocks("json"))
    assert shown.keys() == after.keys()
    assert shown["victims"]["control"].keys() == after["victims"]["control"].keys()
