"""The stand-in odometry, and the AR-HUD study from its runs to the paper's claims."""

import re
import subprocess

import numpy as np
import pytest

from jostle.workflows.gang import host
from jostle.workflows.gang.folder import _is_finished
from jostle.workflows.gang.scene import write_scene
from jostle_analysis.readers.trajectories import read_trajectory, trajectory_error

FRAMES = 30


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    write_scene(7, FRAMES, folder / "frames", folder / "truth.txt")
    return folder


def odometry(frames, rate, folder):
    command = [host.build_programs() / "odometry", frames, str(rate)]
    said = subprocess.check_output(command, cwd=folder, text=True)
    return [int(count) for count in re.findall(r"(\d+) (?:dropped|lost)", said)]


def test_the_odometry_follows_the_camera_to_a_centimetre(scene, tmp_path):
    assert odometry(scene / "frames", 0, tmp_path) == [0, 0]
    truth = read_trajectory(scene / "truth.txt")
    track = trajectory_error(truth, read_trajectory(tmp_path / "trajectory.txt"))
    assert np.ptp(np.loadtxt(scene / "truth.txt")[:, 1:4], axis=0).max() > 0.3
    assert len(track.errors) == FRAMES
    assert track.statistics["max"] < 0.01


def test_it_drops_the_frames_that_come_while_it_is_late(scene, tmp_path):
    dropped, _ = odometry(scene / "frames", 1_000_000, tmp_path)
    assert dropped > FRAMES / 2
    assert len(np.loadtxt(tmp_path / "front-end.times")) == FRAMES - dropped


def test_it_loses_the_track_in_noise(scene, tmp_path):
    film = (scene / "frames").read_bytes()
    noise = np.random.default_rng(1).bytes(len(film) - 56)
    (tmp_path / "noise").write_bytes(film[:56] + noise)
    assert odometry(tmp_path / "noise", 0, tmp_path) == [0, FRAMES - 1]


@pytest.mark.usefixtures("privileged")
@pytest.mark.usefixtures("saved_figures")
def test_a_users_ar_hud_gives_every_figure_and_settles_the_claims(jostle, tmp_path, board_keys):
    """Two scripts stand in for the user's programs. The track is a circle 10% too large."""
    times = np.arange(200) / 20
    circle = np.column_stack([times, np.cos(times), np.sin(times), 0 * times])
    poses = np.column_stack([circle, np.zeros((200, 3)), np.ones(200)])
    np.savetxt(tmp_path / "truth.txt", poses)
    np.savetxt(tmp_path / "track.txt", poses * [1, 1.1, 1.1, 1, 1, 1, 1, 1])
    (tmp_path / "registers").write_bytes(bytes(4096))
    timings = "for t in front-end mapping state-optimization; do echo 5 > $t.times; done"
    scripts = {
        "slam": f'cp "$1" ov2slam_traj.txt; {timings}; sleep 0.1',
        "dnn": "echo 34 > dnn.times; exec sleep 9",
    }
    for name, script in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    settings = board_keys | {
        "board": "linux",
        "board.cache.l2_bank_bits": "[6]",
        "variables": f'{{ ov2slam = "{tmp_path}/slam", settings = "{tmp_path}/track.txt", '
        f'dnn = "{tmp_path}/dnn" }}',
        "partitions": "{ slam = [0], dnn = [1] }",
        "tasks.player": '{ command = "true", cores = [0], priority = 2 }',
        "tasks.slam.cores": "[0]",
        "tasks.slam.delay": "0s",
        "tasks.dnn.cores": "[1]",
        "best_effort.dos.cores": "[0, 1]",
        "best_effort.dos.delay": "0s",
        "budget.cpu_time": "100us",
        "gpu.registers": tmp_path / "registers",
        "study.reference": tmp_path / "truth.txt",
        "study.align": "se3",
        "study.alone": "100ms",
    }
    small = {"victim.size": "16KiB", "scenarios.one": '["BwRead-LLC"]'}
    jostle("reproduce", "rt-gang", "--out", "out", set=small)
    waiting = {row["claim"] for row in jostle.rows("out/claims.csv") if "ar-hud" in row["note"]}
    assert len(waiting) == 26
    page = (tmp_path / "out/report.html").read_text()
    assert 'href="gangs/one-gang/report.html"' in page
    assert "measured stand-in" in page

    jostle("gang", "ar-hud", "--out", "out/gangs/ar-hud", set=settings)
    figures = {path.stem for path in tmp_path.glob("out/gangs/ar-hud/figures/*.pdf")}
    assert {name.partition("-")[0] for name in figures} == {f"fig{n}" for n in range(2, 7)}
    assert (tmp_path / "registers").read_bytes()[0xE0:0xE4] == bytes(4)

    jostle("report", "out")
    claims = {row["claim"]: row for row in jostle.rows("out/claims.csv") if row["claim"] in waiting}
    for name, row in claims.items():
        if name.startswith("Table III"):  # which adds up four cores
            assert row["holds"] == "not-run"
        else:
            assert row["note"] == "Measured."
            expected = {"m": 0.1, "ms": 34, "%": 100}[row["unit"]]
            assert float(row["obtained"]) == pytest.approx(expected, rel=0.1)


def test_a_case_whose_record_was_cut_short_runs_again(tmp_path):
    (tmp_path / "run.json").write_text('{"groups": [')
    assert not _is_finished(tmp_path)
