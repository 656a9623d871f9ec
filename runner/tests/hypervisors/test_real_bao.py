"""Against the user's own builds of Bao. JOSTLE_BAO_IMAGE lists them, as PATH lists folders."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from jostle.platforms.zynqmp.hypervisors.bao import Bao
from jostle_analysis.results.loading import load_result

TESTS = Path(__file__).parents[1]
FUGITIVE, SPIN = TESTS / "memory/fugitive.toml", TESTS / "guests/spin.toml"
PROGRAM = TESTS / "programs/program.toml"
CYCLES = {"memguard.event": "cycles", "memguard.period": "400us", "victim.duration": "20ms"}
ONCE = {"repeats": 1}
VIRT, ZCU104 = "qemu-virt", "zcu104"


def options_for(board):
    listed = filter(None, os.environ.get("JOSTLE_BAO_IMAGE", "").split(os.pathsep))
    images = {Bao.open(path).board: path for path in (Path(n).resolve() for n in listed)}
    if board not in images:
        pytest.skip(f"JOSTLE_BAO_IMAGE has no {board} bao.bin; see docs/guides/hypervisors.md")
    return "--hypervisor=bao", "--hypervisor-image", images[board]


@pytest.fixture
def under_bao(jostle, tmp_path):
    def run(board, on, experiment, settings, status=0):
        host = *options_for(board), f"--board={ZCU104}"
        said = jostle(
            "run", experiment, "--on", on, *host, "--out=out", set=settings, status=status
        )
        return said if status else points_in(tmp_path / "out")

    return run


def points_in(folder):
    (result,) = load_result(folder).experiments.values()
    return result.points


def colours_of(point, job):
    return np.flatnonzero(point.metrics[f"{job}pages_by_colour"].samples).tolist()


def test_two_guests_run_and_their_devices_change_hands(under_bao, tmp_path):
    points = under_bao(ZCU104, "qemu", "dma-copy", {"victim.core": "0,1", "victim.payload": "64B"})
    assert [point.metrics["latency"].statistics.count for point in points] == [256] * 4
    assert points[-1].metrics["fpd-dma.rate"].mean > 0
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    assert manifest["hypervisor"] == "bao"
    assert "bao" in manifest["images"]


@pytest.mark.parametrize(("board", "on"), [(VIRT, "qemu"), (ZCU104, "virtual")])
def test_a_budget_of_20_percent_gives_20_percent_of_the_progress(under_bao, board, on):
    settings = ONCE | CYCLES | {"stressors.fugitive.tampers": "false", "memguard.budget": "0,20%"}
    if on == "qemu":  # which is late with the overflow, so a period's worth may be unpaid
        settings["victim.duration"] = "200ms"
    _, free, _, held = under_bao(board, on, FUGITIVE, settings)
    share = held.metrics["fugitive.rate"].mean / free.metrics["fugitive.rate"].mean
    assert share == pytest.approx(0.2, abs=0.01)


def test_a_guest_that_rewrites_the_pmu_stays_throttled(under_bao):
    """Most of its time goes in traps, for which it pays too."""
    settings = ONCE | CYCLES | {"memguard.budget": "0,20%", "victim.duration": "100ms"}
    _, free, _, held = under_bao(VIRT, "qemu", FUGITIVE, settings)
    assert held.metrics["fugitive.budget_used"].mean == pytest.approx(100, abs=3)
    assert held.metrics["fugitive.stalled_periods"].mean > 90
    assert held.metrics["fugitive.rate"].mean < 0.21 * free.metrics["fugitive.rate"].mean


def test_colours_are_disjoint_and_one_boot_changes_them(under_bao):
    small = {"victim.samples": 128, "stressors.stream.size": "1MiB"}
    _, shared, _, coloured = under_bao(ZCU104, "qemu", "colouring", small)
    assert colours_of(shared, "") == colours_of(shared, "stream.2.") == list(range(16))
    assert colours_of(coloured, "") == list(range(8))
    assert colours_of(coloured, "stream.2.") == list(range(8, 16))


def test_any_colours_follow_any_others(under_bao, tmp_path):
    chase = 'victim.kind = "pointer-chase"\nsweep.colours.victim = ["15", "0-2,9", "all", "3-4"]'
    (tmp_path / "chase.toml").write_text(chase)
    found = [colours_of(point, "") for point in under_bao(ZCU104, "qemu", "chase.toml", {})]
    assert found == [[15], [0, 1, 2, 9], list(range(16)), [3, 4]]


def test_freertos_ticks_and_preempts(under_bao):
    settings = {"victim.guest": "freertos", "victim.duration": "20ms", "freertos.tick": "1kHz"}
    (point,) = under_bao(VIRT, "qemu", SPIN, ONCE | settings)
    assert point.metrics["kernel_ticks"].mean == pytest.approx(40, abs=1)
    assert point.metrics["kernel_preemptions"].mean == pytest.approx(20, abs=1)
    assert point.metrics["wrong_sums"].mean == 0


def test_the_r5_runs_beside_it(under_bao):
    (point,) = under_bao(ZCU104, "virtual", SPIN, ONCE | {"victim.guest": "freertos-r5"})
    assert point.metrics["kernel_ticks"].mean == pytest.approx(20, abs=1)


def test_a_crash_names_its_line(under_bao):
    settings = {"victim.ending": "crash", "victim.duration": "10us"}
    assert "spin.c:" in under_bao(ZCU104, "qemu", SPIN, settings, status=1)


def test_a_hang_with_interrupts_masked_names_its_line(under_bao):
    settings = {"stressors.hang.place": "later-step", "stressors.hang.loop": "masked"}
    settings |= {"stressors.stream.cores": 1, "timeout": "2s"}
    message = under_bao(ZCU104, "qemu", TESTS / "faults/hang.toml", settings, status=1)
    assert re.search(r"hangs with interrupts masked: .* at .*hang\.c:\d", message)


def test_a_program_runs_and_its_crash_names_its_line(under_bao, tmp_path):
    settings = {"victim.samples": 3, "victim.guest": "bare-metal,freertos"}
    points = under_bao(ZCU104, "qemu", PROGRAM, settings)
    assert [point.metrics["latency"].statistics.count for point in points] == [3] * 4
    assert points[-1].metrics["load.rate"].mean > 0
    assert "about to try none\n" in (tmp_path / "out/raw/program/0003.out").read_text()

    shutil.rmtree(tmp_path / "out")
    message = under_bao(ZCU104, "qemu", PROGRAM, {"victim.args": "static"}, status=1)
    assert re.search(r"overruns a static array: core \d at sources/wrong.c:\d", message)


def test_smmu_latency_on_the_virtual_board_is_as_in_native_mode(under_bao, jostle, tmp_path):
    settings = {"fabric.clock": "100MHz", "smmu.enabled": "true"}
    hosted = under_bao(ZCU104, "virtual", "smmu-latency", settings)
    jostle("run", "smmu-latency", "--out=native", set=settings)
    native = [point.metrics["latency"].mean for point in points_in(tmp_path / "native")]
    assert [point.metrics["latency"].mean for point in hosted] == pytest.approx(native, rel=0.02)
    assert "B: out (simulated, under bao," in jostle("compare", "native", "out")


def test_the_smmu_mitigations_work_as_in_native_mode(under_bao, jostle, tmp_path):
    settings = {"victim.samples": 1008}
    hosted = under_bao(ZCU104, "virtual", "smmu-mitigations", settings)
    jostle("run", "smmu-mitigations", "--out=native", set=settings)
    native = [point.metrics["latency"].mean for point in points_in(tmp_path / "native")]
    assert [point.metrics["latency"].mean for point in hosted] == pytest.approx(native, rel=0.05)


@pytest.mark.parametrize("on", ["qemu", "virtual"])
def test_a_guest_gets_only_what_the_plan_gives_it(check_confinement, on):
    check_confinement(*options_for(ZCU104), f"--on={on}")


def test_one_boot_moves_bao_between_any_colours(check_host_moves):
    check_host_moves(*options_for(ZCU104), "--on=qemu")


def test_a_coloured_bao_shields_an_interrupt(check_interrupt_order):
    check_interrupt_order(*options_for(ZCU104))


def test_a_core_reclaims_what_another_leaves(under_bao):
    settings = {"scenarios.all-hungry": '["hungry"]', "victim.samples": 100}
    points = under_bao(ZCU104, "virtual", "memguard-sharing", settings)
    rates = {
        point.axes["case"]: point.metrics["hungry.rate"].mean
        for point in points
        if point.scenario == "uneven"
    }
    assert min(rates["reclaim-900"], rates["group-900"]) > 1.5 * rates["fixed-900"]


@pytest.mark.parametrize("host_colours", ["all", "11-11"])
def test_the_brokers_flows_keep_their_deadlines(under_bao, host_colours):
    """The run fails at a packet that is late, or a byte that is wrong."""
    colours = {"colours.host": host_colours, "colours.cores.2": "7-10"}
    for point in under_bao(ZCU104, "virtual", "broker-flows", ONCE | colours | {"vm.packets": 12}):
        assert point.metrics["flow.camera.latency"].statistics.count >= 12
        assert point.metrics["late_packets"].mean == 0
