"""Progress, and the shell's completion."""

import pytest

from jostle.cli.terminal import progress_bar


def test_a_log_gets_the_time_left_from_the_steps_of_this_run_alone(capsys):
    now = [0]
    with progress_bar(lambda: now[0]) as progress:
        for now[0], finished in (0, 50), (10, 51), (40, 54), (50, 55), (460, 96), (500, 100):
            progress("Running 100 points", finished, 100)
    assert capsys.readouterr().err.splitlines() == [
        "Running 100 points",
        "Running 100 points: 54 of 100, about 8 min left",
        "Running 100 points: 96 of 100, about 40 s left",
    ]


def test_only_a_build_with_work_to_do_is_announced(jostle, tmp_path, monkeypatch):
    jostle("new", "victim", "summer")
    command = "run", "summer.toml", "--board=linux", "--on=qemu", "--overwrite", "--set=rounds=2"
    monkeypatch.setenv("JOSTLE_CACHE", str(tmp_path / "cache"))
    assert "Building the Linux program" in jostle.streams(*command)[1]
    assert "Building" not in jostle.streams(*command)[1]


def test_a_virtual_board_that_is_built_already_is_not_announced(jostle):
    command = "run", "dma-copy", "--set=victim.samples=4", "--set=repeats=1"
    jostle(*command)
    assert jostle.streams(*command)[1] == "Running 4 points\n"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rep", {"report", "reproduce"}),
        ("run smmu-t", {"smmu-throughput", "smmu-timing", "smmu-tlb-depth", "smmu-too.toml"}),
        ("hunt dma-copy --board zcu", {"zcu102", "zcu104"}),
        ("flash --board k", {"k26", "kr260", "kv260"}),
        ("reproduce smmu s", {"silicon", "smmu", "sva"}),
    ],
)
def test_the_shell_completes(jostle, tmp_path, monkeypatch, typed, offered):
    (tmp_path / "smmu-too.toml").touch()
    monkeypatch.setenv("_JOSTLE_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"jostle {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert set(jostle().split()) == offered
