"""Against the user's own builds of Jailhouse. JOSTLE_JAILHOUSE_IMAGE lists them, as PATH lists
folders: one for the ZCU104 and one for QEMU's virt machine."""

import json
import os
import re
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from jostle.engine.request import Choices
from jostle.platforms.zynqmp.firmware import build_firmware
from jostle.platforms.zynqmp.hypervisors.jailhouse.host import Jailhouse
from jostle.platforms.zynqmp.qemu import qemu_command
from jostle.workflows.flash.payload import choose_payload
from jostle_analysis.result import load_result

TESTS = Path(__file__).parents[1]
FUGITIVE, SPIN = TESTS / "memory/fugitive.toml", TESTS / "guests/spin.toml"
PROGRAM = TESTS / "programs/program.toml"
CYCLES = {"memguard.event": "cycles", "memguard.period": "400us", "victim.duration": "20ms"}
ONCE = {"repeats": 1}


def image_for(machine):
    for name in filter(None, os.environ.get("JOSTLE_JAILHOUSE_IMAGE", "").split(os.pathsep)):
        if (image := Jailhouse.open(Path(name).resolve())).machine == machine:
            return image
    pytest.skip(f"JOSTLE_JAILHOUSE_IMAGE has no image for {machine}; see docs/guides/jailhouse.md")


def options_for(machine):
    return (
        "--hypervisor=jailhouse",
        "--hypervisor-image",
        image_for(machine).image,
        "--patience=120s",
    )


@pytest.fixture
def run(jostle, tmp_path):
    def run(machine, experiment, settings, where=("--on=qemu",), out="out", status=0):
        options = *where, *options_for(machine), "--out", out
        said = jostle("run", experiment, *options, set=settings, status=status)
        if status:
            return said
        (result,) = load_result(tmp_path / out).experiments.values()
        return result.points

    return run


def colours_of(point, job):
    return np.flatnonzero(point.metrics[f"{job}pages_by_colour"].samples).tolist()


def test_two_guests_run_and_their_devices_change_hands(run, tmp_path):
    points = run("zynqmp", "dma-copy", {"victim.core": "0,2", "victim.payload": "64B"})
    assert [point.metrics["latency"].statistics.count for point in points] == [256] * 4
    assert points[-1].metrics["fpd-dma.rate"].mean > 0
    assert json.loads((tmp_path / "out/manifest.json").read_text())["hypervisor"] == "jailhouse"


def test_a_devices_interrupt_reaches_a_cell(run):
    experiment = TESTS.parents[1] / "simulator/tests/guests/misbehave.toml"
    (point,) = run("zynqmp", experiment, {"smmu.enabled": "false", "victim.core": 1})
    assert (point.metrics["arrived"].mean, point.metrics["level"].mean) == (42, 1)


def test_a_budget_of_20_percent_gives_20_percent_of_the_progress(run):
    """QEMU is late with the overflow, so a period's worth may be unpaid at the end."""
    settings = ONCE | CYCLES | {"stressors.fugitive.tampers": "false", "memguard.budget": "0,20%"}
    _, free, _, held = run("virt", FUGITIVE, settings | {"victim.duration": "200ms"})
    share = held.metrics["fugitive.rate"].mean / free.metrics["fugitive.rate"].mean
    assert share == pytest.approx(0.2, abs=0.01)


def test_a_guest_that_rewrites_the_pmu_stays_throttled(run):
    """Most of its time goes in traps, for which it pays too."""
    settings = ONCE | CYCLES | {"memguard.budget": "0,20%", "victim.duration": "100ms"}
    _, free, _, held = run("virt", FUGITIVE, settings)
    assert held.metrics["fugitive.budget_used"].mean == pytest.approx(100, abs=3)
    assert held.metrics["fugitive.stalled_periods"].mean > 90
    assert held.metrics["fugitive.rate"].mean < 0.21 * free.metrics["fugitive.rate"].mean


def test_colours_are_disjoint(run):
    small = {"victim.samples": 128, "stressors.stream.size": "1MiB"}
    _, shared, _, coloured = run("zynqmp", "colouring", small)
    assert colours_of(shared, "") == colours_of(shared, "stream.1.") == list(range(16))
    assert colours_of(coloured, "") == list(range(8))
    assert colours_of(coloured, "stream.1.") == list(range(8, 16))


def test_any_colours_follow_any_others(run, tmp_path):
    chase = 'victim.kind = "pointer-chase"\nsweep.colours.victim = ["15", "0-2,9", "all", "3-4"]'
    (tmp_path / "chase.toml").write_text(chase)
    found = [colours_of(point, "") for point in run("zynqmp", "chase.toml", {})]
    assert found == [[15], [0, 1, 2, 9], list(range(16)), [3, 4]]


def test_freertos_ticks_and_preempts(run):
    settings = {"victim.guest": "freertos", "victim.duration": "20ms", "freertos.tick": "1kHz"}
    (point,) = run("virt", SPIN, ONCE | settings)
    assert point.metrics["kernel_ticks"].mean == pytest.approx(40, abs=1)
    assert point.metrics["kernel_preemptions"].mean == pytest.approx(20, abs=1)
    assert point.metrics["wrong_sums"].mean == 0


def test_freertos_guests_exchange_checked_packets(run, tmp_path):
    (tmp_path / "flows.toml").write_text(
        'vms = 3\ndma_bandwidth = "485MB/s"\n'
        'flow = [{ name = "x", sender = 2, receiver = 1, size = "12KiB", period = "10ms" }]'
    )
    settings = {"victim.dma": "false", "vm.guest": "freertos", "vm.packets": 20}
    (point,) = run("zynqmp", "flows.toml", settings, ("--on=qemu", "--board=zcu104"))
    assert point.metrics["flow.x.latency"].statistics.count == 20


def test_a_crash_names_its_line(run):
    settings = {"victim.ending": "crash", "victim.duration": "10us"}
    assert "spin.c:" in run("zynqmp", SPIN, settings, status=1)


def test_a_hang_with_interrupts_masked_names_its_line(run):
    settings = {"stressors.hang.place": "later-step", "stressors.hang.loop": "masked"}
    settings |= {"stressors.stream.cores": 1, "timeout": "2s"}
    message = run("zynqmp", TESTS / "faults/hang.toml", settings, status=1)
    assert re.search(r"hangs with interrupts masked: .* at .*hang\.c:\d", message)


def test_a_program_runs_and_its_crash_names_its_line(run, tmp_path):
    settings = {"victim.samples": 3, "victim.guest": "bare-metal,freertos"}
    points = run("zynqmp", PROGRAM, settings)
    assert [point.metrics["latency"].statistics.count for point in points] == [3] * 4
    assert points[-1].metrics["load.rate"].mean > 0
    assert "about to try none\n" in (tmp_path / "out/raw/program/0003.out").read_text()

    shutil.rmtree(tmp_path / "out")
    message = run("zynqmp", PROGRAM, {"victim.args": "static"}, status=1)
    assert re.search(r"overruns a static array: core \d at sources/wrong.c:\d", message)


def test_one_flash_serves_other_guests_and_outlasts_a_reset(run, rig_around, tmp_path):
    """QEMU's ZynqMP stands in for the board, behind a serial port."""
    board = choose_payload(None, Choices(hypervisor="jailhouse")).board
    flashed = image_for("zynqmp").load(build_firmware(board), board)
    with closing(rig_around(qemu_command(flashed.elf))) as rig:
        where = "--on=hardware", "--port", rig.port
        settings = {"timeout": "5s", "colours.victim": "lower-half"}
        (point,) = run("zynqmp", SPIN, settings, where, out="first")
        assert colours_of(point, "") == list(range(8))

        rig.at(b" begin 1 ", lambda _: rig.reset())
        (tmp_path / "chase.toml").write_text('timeout = "5s"\nvictim.kind = "pointer-chase"')
        points = run("zynqmp", "chase.toml", {"victim.samples": "8,9"}, where, out="second")
    assert [point.metrics["latency"].statistics.count for point in points] == [8, 9]
    assert rig.count(b" is ready") == 2


def test_a_guest_gets_only_what_the_plan_gives_it(check_confinement):
    check_confinement(*options_for("zynqmp"), "--on=qemu")


def test_one_boot_moves_jailhouse_between_any_colours(check_host_moves):
    check_host_moves(*options_for("zynqmp"), "--on=qemu")
