"""Board files that extend others."""

import pytest

from jostle.base.sources import ROOT
from jostle.engine.request import Choices, request_experiment
from jostle.model.board_file import RawBoard
from jostle.platforms.zynqmp.board import ZynqMpBoard
from jostle.workflows.calibration.board_file import BoardFile
from jostle.workflows.calibration.calibrate import Calibration
from jostle_analysis.errors import InputError

LAB = 'extends = "zcu104"\nname = "lab"\n'
PORT = "fabric.port_latency"


@pytest.fixture
def board(tmp_path):
    """Returns the board as a manifest has it."""

    def read(text, *overrides, **others):
        for name, content in {"lab": text, **others}.items():
            (tmp_path / f"{name}.toml").write_text(content)
        choices = Choices(str(tmp_path / "lab.toml"), overrides)
        return request_experiment("dma-copy", choices).sweeps[0].board

    return read


def test_the_manuals_board_differs_only_where_it_says(board):
    section = (ROOT / "docs/guides/new-board.md").read_text().partition("## By hand")[2]
    text = section.split("```")[1].removeprefix("toml")
    stock, lab = board(LAB), board(text)
    assert stock == request_experiment("dma-copy", Choices()).sweeps[0].board | {
        "name": "lab",
        "title": "lab",
    }
    assert {key for key in lab if lab[key] != stock[key]} == {"cpu", "fabric", "fitted"}
    assert lab["cpu"] == stock["cpu"] | {"clock": "1.333GHz"}


def test_any_spelling_reaches_the_inherited_key(board):
    text = 'Extends = "ZCU104"\nNAME = "lab"\n[Masters.FPD_DMA]\nBridge-Latency = "9ns"'
    masters = board(text)["masters"]
    assert list(masters) == list(board(LAB)["masters"])
    assert masters["fpd-dma"]["bridge_latency"] == "9ns"


def test_a_chain_is_followed_from_each_files_own_folder(board, tmp_path):
    (tmp_path / "common").mkdir()
    files = {
        "common/a": 'extends = "b.toml"\nname = "a"\ndram.bank_bits = [7]',
        "common/b": 'extends = "zcu102"\nname = "b"\ncpu.cores = 3',
    }
    found = board('extends = "common/a.toml"\nname = "lab"', **files)
    assert (found["cpu"]["cores"], found["dram"]["bank_bits"]) == (3, [7])
    assert found["dram"]["row_shift"] == 17


@pytest.mark.parametrize(
    ("text", "overrides", "is_fitted"),
    [
        (LAB, [], True),
        (LAB + f'{PORT} = "16ns"', [], True),
        (LAB + f'{PORT} = "70ns"', [], False),
        (LAB + 'Fabric.Port-Latency = "70ns"', [], False),
        (LAB + f'fitted = ["{PORT}"]\n{PORT} = "70ns"', [], True),
        (LAB, [f"board.{PORT}=70ns"], False),
        (LAB, [f"board.{PORT}=16ns,70ns"], False),
        (LAB, [f"cases.slow.board.{PORT}=70ns"], False),
    ],
)
def test_a_changed_value_is_not_called_fitted(board, text, overrides, is_fitted):
    fitted = board(text, *overrides)["fitted"]
    assert (PORT in fitted) == is_fitted
    assert "fitted" in text or "smmu.macro_tlb_latency" in fitted


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "zcu104"', "name is missing"),
        ('extends = "zcu14"\nname = "lab"', "did you mean zcu104"),
        ('extends = "none.toml"\nname = "lab"', r"there is no .*none\.toml"),
        ('extends = "lab.toml"\nname = "lab"', r"leads back to lab\.toml"),
        ('extends = "other.toml"\nname = "lab"', r"leads back to lab\.toml"),
        ('extends = ["zcu104"]\nname = "lab"', "should be a board's name"),
        (LAB + 'Extends = "zcu102"', "extends is given twice"),
        (LAB + "cpu.clok = 1", "did you mean clock"),
        (LAB + "cpu.cores = 2\ncpu.Cores = 3", "given twice"),
        (LAB + "cpu.Cores = 2\ncpu.cores = 3", "given twice"),
        (LAB + "cpu = 3", "should be a table"),
    ],
)
def test_a_bad_file_names_its_fault(board, text, message):
    with pytest.raises(InputError, match=message):
        board(text, other='extends = "lab.toml"\nname = "other"')


def test_a_calibration_keeps_the_file_short_and_works_from_any_folder(tmp_path):
    (tmp_path / "base.toml").write_text(LAB + "cpu.cores = 3")
    (tmp_path / "lab.toml").write_text('extends = "base.toml"\nname = "mine"\n')
    changes = {PORT: "70ns", "masters.lpd-dma.bridge_latency": "80ns"}
    calibration = type("Fit", (Calibration,), {"fitted": changes})({}, {}, [], 0)
    result = type("Run", (), {"label": "measured", "folder": tmp_path})
    text = BoardFile.read(str(tmp_path / "lab.toml")).calibrated(calibration, result)
    (tmp_path / "elsewhere").mkdir()
    (new := tmp_path / "elsewhere/new.toml").write_text(text)
    found = RawBoard.read(new).check(ZynqMpBoard)
    assert (found.cpu.cores, found.fabric.port_latency) == (3, 70_000)
    assert found.masters["lpd-dma"].bridge_latency == 80_000
    assert set(changes) <= set(found.fitted)
    assert len(text.splitlines()) < 20


def test_a_board_may_use_the_vsock_interrupt_until_it_has_flows(board, tmp_path):
    assert board(LAB + "masters.hp3.interrupt = 140")["masters"]["hp3"]["interrupt"] == 140
    with pytest.raises(InputError, match=r"gic\.vsock_interrupt"):
        request_experiment("broker-flows", Choices(str(tmp_path / "lab.toml")))
