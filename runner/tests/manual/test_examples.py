"""The manual's commands do what its pages say."""

import re
import subprocess

import manual
import pytest
import typer

from jostle.base.sources import ROOT
from jostle.cli import app

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
NEEDS_FIGURE_FILES = "guides/figures.md", "guides/result-folders.md"


def quick_pages():
    for name in manual.QUICK:
        yield pytest.param(name, marks=[pytest.mark.smoke] * (name == "reference/commands.md"))


@pytest.mark.parametrize("name", list(quick_pages()))
def test_each_command_prints_what_the_page_shows(jostle, tmp_path, name):
    page = (ROOT / "docs" / name).read_text()
    command = None if name in NEEDS_FIGURE_FILES else jostle.run
    steps = list(manual.follow(page, tmp_path, command))
    assert len(steps) == len(re.findall(r"^\$ ", page, re.MULTILINE)) > 0
    assert [str(step) for step in steps if step.problems()] == []


@pytest.mark.parametrize(
    ("shown", "status", "problems"),
    [
        ("loop  90 us ... holds", 0, 0),
        ("loop  90 us ... MISSED", 0, 2),
        ("loop  90 us ... holds", 1, 1),
        ("loop  90 us", 0, 1),
    ],
)
def test_other_words_or_another_status_are_noticed(shown, status, problems):
    process = subprocess.CompletedProcess([], status, "loop 1.2 ms   40 holds\n", "")
    assert len(manual.Step("jostle check", [shown], process).problems()) == problems


def commands_in(page):
    text = page.read_text().replace("\\\n", " ")
    return re.findall(r"^(?: {4,}|\$ )(?:sudo )?(?:\.venv/bin/)?jostle ([a-z].*)", text, re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_that_is_shown_exists_with_its_options(page):
    commands = typer.main.get_command(app).commands
    for line in commands_in(page):
        known = {word for each in commands[line.split()[0]].params for word in each.opts}
        unquoted = re.sub(r'"[^"]*"|#.*', "", line)
        assert set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", unquoted)) <= known, line


def test_the_readmes_commands_are_those_that_the_first_pages_run():
    run = {line for page in ROOT.glob("docs/start/*.md") for line in commands_in(page)}
    shown = {line.partition("#")[0].strip() for line in commands_in(PAGES[0])}
    assert shown
    assert shown <= run
