"""The example in docs/guides/programs.md does what the page says."""

import re

import pytest

from jostle.base.sources import ROOT

PAGE = (ROOT / "docs/guides/programs.md").read_text()


def block(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.mark.smoke
def test_the_example_holds_and_prints_its_range(jostle, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/track.c").write_text(block("c"))
    (tmp_path / "track.toml").write_text(block("toml"))
    (tmp_path / "fixes.txt").write_text("3 4\n6 8\n9 12\n")
    table = jostle("check", "track.toml", "--out=out", set={"repeats": 1})
    assert re.search(r"track +100 us .* holds", table)
    printed = (tmp_path / "out/raw/track/0000.out").read_text()
    assert printed == block("console").partition("0000.out\n")[2]
