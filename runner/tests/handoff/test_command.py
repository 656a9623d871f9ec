"""`jostle new board`, as a user types it."""

import re

import pytest

from jostle.base.sources import ROOT
from jostle.model.board_file import RawBoard
from jostle.platforms.registry import check_board


def test_without_a_design_it_starts_a_file_whose_example_works(jostle, tmp_path):
    assert "Wrote sub/lab.toml" in jostle("new", "board", "sub/lab.toml")
    file = tmp_path / "sub/lab.toml"
    assert check_board(RawBoard.read(file)).cpu.clock == 1200 * 10**6
    file.write_text(re.sub(r"# (\[|clock)", r"\1", file.read_text()))
    assert check_board(RawBoard.read(file)).cpu.clock == 1100 * 10**6

    assert "dma-copy" not in jostle("new", "board", "pi", "--extends", "raspberry-pi-4")
    assert check_board(RawBoard.read(tmp_path / "pi.toml")).family == "linux"


@pytest.mark.smoke
def test_it_prints_its_notes_and_writes_what_the_manual_shows(jostle, designs, tmp_path):
    design = designs.u_boot(pins=(18, 19, 20, 21)).name
    output = jostle("new", "board", "lab", "--from", design, "--console", "UART1")
    assert "The reference clock is taken to be 33.333333MHz" in output
    manual = (ROOT / "docs/guides/new-board.md").read_text()
    shown = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1].splitlines()
    assert set(shown) - set((tmp_path / "lab.toml").read_text().splitlines()) == {"..."}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("board ZCU104", "zcu104 is a name that Jostle uses"),
        ("board mine", "mine.toml exists already"),
        ("board lab --extends zcu14", "zcu104"),
        ("board lab --console uart1", "add --from"),
        ("board lab --from a.xsa --extends linux", "--from is for a ZynqMP"),
        ("board lab --from a.xsa --reference-clock 33", "no unit of frequency"),
        ("victim lab --from a.xsa", "jostle new board"),
    ],
)
def test_a_mistake_writes_nothing(jostle, tmp_path, words, message):
    (mine := tmp_path / "mine.toml").write_text("mine")
    assert message in jostle("new", *words.split(), status=2)
    assert [*tmp_path.glob("*.toml")] == [mine]
    assert mine.read_text() == "mine"
