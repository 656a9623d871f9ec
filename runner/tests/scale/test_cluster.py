"""Real Dask workers on loopback."""

import socket
import subprocess
import sys
import time

import pytest
from distributed import LocalCluster

SWEEP = """
victim = { kind = "fabric-dma", samples = 128 }
stressors.thrash.kind = "iotlb-thrash"
sweep.victim.pages = [8, 16, 32, 48, 63, 80]
"""


@pytest.fixture
def cluster(tmp_path):
    """Gives the scheduler, and a function that starts a worker as a process."""
    (tmp_path / "sweep.toml").write_text(SWEEP)
    local = LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", scheduler_port=0
    )
    workers = []

    def add_worker():
        options = "--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"
        command = sys.executable, "-m", "distributed.cli.dask_worker", local.scheduler_address
        workers.append(subprocess.Popen([*command, *options], stderr=subprocess.DEVNULL))
        return workers[-1]

    with local:
        yield local, add_worker
        for worker in workers:
            worker.kill()
            worker.wait()


def contents(folder, *patterns):
    paths = (path for pattern in patterns for path in folder.glob(pattern))
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_a_killed_worker_loses_nothing_and_the_results_are_the_local_ones(
    jostle, cluster, tmp_path
):
    local, add_worker = cluster
    jostle("run", "sweep.toml", "--out=local")
    options = f"--scheduler={local.scheduler_address}", "--patience=300s"
    first = add_worker()
    with jostle.start("run", "sweep.toml", *options, "--out=spread") as process:
        while not any(tmp_path.glob("spread/raw/*/*.log")) and process.poll() is None:
            time.sleep(0.01)
        first.kill()
        assert len(list(tmp_path.glob("spread/raw/*/*.log"))) < 12
        add_worker()
        add_worker()
        errors = process.communicate()[1]
    assert process.returncode == 0, errors
    ours, theirs = (contents(tmp_path / n, "raw/*/*", "*.csv") for n in ("local", "spread"))
    assert len(ours) > 12
    assert ours == theirs

    hunt = "hunt", "sweep.toml", "--trials=2", "--only=fabric-bandwidth"
    jostle(*hunt, "--out=here")
    jostle(*hunt, *options, "--out=there")
    assert contents(tmp_path / "here", "findings.json") == contents(tmp_path / "there", "find*")


def test_a_scheduler_with_no_worker_is_named(jostle, cluster):
    options = f"--scheduler={cluster[0].scheduler_address}", "--patience=5s"
    assert "has no worker" in jostle("run", "sweep.toml", *options, status=1)


def test_an_address_with_no_scheduler_is_named(jostle):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        options = "--scheduler=tcp://{}:{}".format(*unused.getsockname()), "--patience=1s"
        assert "no Dask scheduler answers" in jostle("run", "dma-copy", *options, status=1)
