"""Native mode confines its guests and colours itself. The real hypervisors get the same checks."""

import pytest

from jostle.base.sources import ROOT
from jostle.engine.request import Choices, request_experiment
from jostle.model.features.colours import COLOURS, in_words
from jostle.model.plan import plan_of
from jostle.model.plan_layout import constant
from jostle_analysis.errors import InputError

ROGUE = ROOT / "runner/tests/hypervisors/rogue.toml"


def last_point(experiment, *overrides, board=None):
    return request_experiment(experiment, Choices(board, overrides)).sweeps[0].points[-1]


def test_a_guest_gets_only_what_the_plan_gives_it(check_confinement):
    check_confinement()


def test_a_stressor_on_the_control_partition_cannot_lift_its_budget(jostle):
    settings = {"victim.core": 1, "stressors.rogue.wish": "budget", "memguard.budget": 100}
    said = jostle.run("run", ROGUE, set=settings)
    assert (
        "rogue.0 on core 0 was refused the hypercall JOSTLE_REGULATE" in said.stdout + said.stderr
    )


@pytest.mark.parametrize(
    ("wish", "cause"), [("over", "victim was stopped early"), ("failed", "marked it as failed")]
)
def test_a_point_that_is_ended_through_the_shared_page_is_void(jostle, wish, cause):
    assert cause in jostle("run", ROGUE, set={"stressors.rogue.wish": wish}, status=1)


def test_each_core_is_granted_the_channels_that_its_workload_declares():
    point = last_point("dma-copy", "victim.channel=3", "stressors.fpd-dma.channels=2")
    masters = list(point.board.master_kinds)
    granted = {
        (call.arguments[0], masters[call.arguments[2] >> 32], call.arguments[2] & 0xFF)
        for call in plan_of(point).calls
        if call.name == "JOSTLE_GRANT" and call.arguments[1] == constant("JOSTLE_RIGHT_CHANNELS")
    }
    assert granted == {(0, "lpd-dma", 0b1000), (1, "fpd-dma", 0b11), (2, "fpd-dma", 0b11)}


def test_one_boot_moves_the_host_between_any_colours(check_host_moves):
    check_host_moves("--on=qemu")


def test_a_coloured_host_shields_an_interrupt(check_interrupt_order):
    check_interrupt_order()


@pytest.mark.parametrize(
    ("given", "victim", "stressors"),
    [
        ((), "1-7", "8-15"),
        (("colours.victim=all", "colours.stressors=all"), "1-15", "1-15"),
        (("colours.victim=2-3",), "2-3", "8-15"),
    ],
)
def test_named_sets_give_way_to_the_host(given, victim, stressors):
    colours = COLOURS.by_core(last_point(str(ROGUE), "colours.host=0-0", *given))
    assert [in_words(colours[core]) for core in (0, 1)] == [victim, stressors]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (
            ("colours.host=0-0", "colours.victim=0-3"),
            "colours.host and colours.victim overlap in 0,",
        ),
        (("colours.host=upper-half",), "colours.host and colours.stressors overlap in 8-15"),
        (("colours.host=0-15",), "colours.host: 0-15 leaves the guests no colour"),
        (("colours.host=16-16",), "colours.host: the board's L2 has no colours 16"),
        (
            (
                "colours.host=0-0",
                "board.memory.partition_size=442MiB",
                "board.memory.shared=0xA000000",
            ),
            "needs 64MiB of free RAM",
        ),
    ],
)
def test_colours_that_the_host_cannot_have_are_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        last_point(str(ROGUE), *given)


def test_linux_has_no_host_to_colour(jostle, tmp_path):
    (tmp_path / "own.toml").write_text('victim.kind = "pointer-chase"\ncolours.host = "0"')
    assert "runs no host" in jostle("run", "own.toml", "--board=linux", status=2)
