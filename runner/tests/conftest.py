"""Shared fixtures, such as a rig with the virtual board or QEMU behind a serial line."""

import json
import os
import pty
import re
import resource
import select
import socket
import struct
import subprocess
import threading
import tty
from contextlib import ExitStack, closing, contextmanager, suppress

import pytest
import serial
import serial.rfc2217

from jostle.base.sources import ROOT
from jostle.build.simulator import build_simulator
from jostle.platforms.zynqmp.firmware import build_firmware
from jostle.platforms.zynqmp.hypervisors.jailhouse.configs import cell_configs, mark_of
from jostle.platforms.zynqmp.qemu import MACHINE, qemu_command
from jostle_analysis.report.run.analysis import analyse
from jostle_analysis.results.loading import load_result


class Terminal:
    """A pseudo-terminal. Its name is a link, so that it can go and come back as a USB port does."""

    def __init__(self, link):
        self.link, self.url = link, str(link)
        self.plug_in()

    def plug_in(self):
        self.fd, self.held = pty.openpty()
        tty.setraw(self.held)
        self.link.symlink_to(os.ttyname(self.held))

    def close(self):
        if self.fd is not None:
            self.link.unlink()
            os.close(self.fd)
            os.close(self.held)
        self.fd = None

    def read(self):
        return os.read(self.fd, 4096)

    def write(self, data):
        if self.fd is not None:
            os.write(self.fd, data)


class TerminalServer:
    """A terminal server on a local port, which speaks raw TCP or RFC 2217."""

    def __init__(self, scheme):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"{scheme}://127.0.0.1:{self.listener.getsockname()[1]}"
        self.fd, self.client, self.telnet = self.listener.fileno(), None, None

    def close(self):
        for each in filter(None, (self.listener, self.client)):
            each.close()

    def read(self):
        if self.client is None:
            self.client = self.listener.accept()[0]
            self.fd = self.client.fileno()
            if self.url.startswith("rfc2217"):
                wire = type("Wire", (), {"write": self.client.sendall})
                self.telnet = serial.rfc2217.PortManager(serial.serial_for_url("loop://"), wire)
            return b""
        if not (data := self.client.recv(4096)):
            self.fd = None
        return b"".join(self.telnet.filter(data)) if self.telnet else data

    def write(self, data):
        if self.client is not None:
            self.client.sendall(b"".join(self.telnet.escape(data)) if self.telnet else data)


class SerialRig:
    """A virtual board or QEMU behind a serial line. A test injects faults by replacing
    `from_board`, which sees each line, or `to_board`."""

    def __init__(self, command, far_end):
        self.command, self.far_end, self.port = command, far_end, far_end.url
        self.from_board = self.to_board = lambda data: data
        self.lines, self.board, self.is_open = [], None, True
        self.power_on()
        self.relay = threading.Thread(target=self._relay)
        self.relay.start()

    def power_on(self):
        self.partial = b""
        self.board = subprocess.Popen(
            self.command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            env=os.environ | {"SC_COPYRIGHT_MESSAGE": "DISABLE"},
        )  # fmt: skip

    def power_off(self):
        if self.board is not None:
            with self.board as board:
                board.kill()
        self.board = None

    def reset(self):
        self.power_off()
        self.power_on()

    def at(self, text, action, times=1):
        """Calls `action` in place of passing on the first lines that hold `text`."""
        before, left = self.from_board, [times]

        def from_board(line):
            if text not in line or left[0] == 0:
                return before(line)
            left[0] -= 1
            return action(line) or b""

        self.from_board = from_board

    def count(self, text):
        return sum(text in line for line in self.lines)

    def close(self):
        self.is_open = False
        self.relay.join()
        self.power_off()
        self.far_end.close()

    def _relay(self):
        while self.is_open:
            board = self.board
            sources = [fd for fd in (self.far_end.fd, board and board.stdout) if fd is not None]
            ready = select.select(sources, [], [], 0.02)[0]
            with suppress(ConnectionError):
                if self.far_end.fd in ready:
                    data = self.to_board(self.far_end.read())
                    if self.board is not None:
                        self.board.stdin.write(data)
                elif ready:
                    self._pass_up(board)

    def _pass_up(self, board):
        *lines, self.partial = (self.partial + board.stdout.read(4096)).split(b"\n")
        for line in lines:
            if board is self.board:
                self.lines.append(line)
                data = self.from_board(line + b"\n")
                self.far_end.write(data)


@pytest.fixture
def serial_rig(tmp_path, zcu104):
    """Starts a rig. It takes the kind of board, how it is reached, and more keys for the
    simulator."""
    with ExitStack() as stack:

        def set_up(
            on="virtual",
            through="pty",
            workloads=(),
            guests=None,
            machine=MACHINE,
            link="ttyUSB1",
            **run,
        ):
            elf = build_firmware(zcu104, workloads, guests).elf
            command = qemu_command(elf, machine)
            if on == "virtual":
                board = zcu104.model_dump(by_alias=True)
                run = {"board": board, "seed": 1, "elf": str(elf), "load": {}} | run
                description = tmp_path / f"{link}.json"
                description.write_text(json.dumps(run | {"serial": True, "time_limit": 2**62}))
                command = [build_simulator("zynqmp"), description]
            far_end = Terminal(tmp_path / link) if through == "pty" else TerminalServer(through)
            return stack.enter_context(closing(SerialRig(command, far_end)))

        yield set_up


@pytest.fixture
def on_hardware(jostle):
    """Runs four short points."""

    def run(board, *options, status=0, experiment="dma-copy", **changes):
        where = [] if board is None else ["--port", board.port]
        settings = {"victim.samples": 32, "repeats": 1, "timeout": "2s"} | changes
        command = "run", experiment, "--on", "hardware", "--out", "out"
        return jostle(*command, *where, *options, set=settings, status=status)

    return run


@pytest.fixture
def sample_counts(jostle):
    """For each point in turn: how many latencies it has, or why it is void."""

    def read(folder="out"):
        rows = jostle.rows(f"{folder}/summary.csv")
        return [r["void"] or int(r["count"]) for r in rows if r["metric"] in ("latency", "")]

    return read


@pytest.fixture
def rig_around(tmp_path):
    """Starts a rig around a board's command line. The test closes the rig."""
    return lambda command: SerialRig(command, Terminal(tmp_path / "ttyUSB1"))


@pytest.fixture
def jailhouse_like(tmp_path):
    """Makes files with the form of a built checkout of Jailhouse. None of them would run."""

    def make(board):
        top = tmp_path / "a checkout's $top"
        cells = [f"configs/arm64/{cell.name}.cell" for cell in cell_configs(board)]
        names = ["driver/jailhouse.ko", "tools/jailhouse", "busybox", *cells]
        files = {name: name.encode() for name in names} | {
            "Image": struct.pack("<16xQ32x4s4x", 3 * 2**20, b"ARMd"),
            "hypervisor/jailhouse.bin": b"JAILHOUS" + mark_of(board).encode(),
        }
        for name, content in files.items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_bytes(content)
        return top / "hypervisor/jailhouse.bin"

    return make


@pytest.fixture
def no_file_beyond():
    """Limits the size of files, as a nearly full disk does."""

    @contextmanager
    def limit(size):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return limit


@pytest.fixture
def reproduce(jostle, saved_figures, tmp_path):
    """Reproduces a paper into `out`, and holds each claim to its checked-in simulated value."""

    def run(paper):
        jostle("reproduce", paper, "--out", "out")
        manifest = json.loads((tmp_path / "out/manifest.json").read_text())
        claims = manifest["papers"][paper]["claims"]
        others = {each["claim"] for each in claims if each.get("gang") or each.get("not_run")}
        found = {r["claim"]: r for r in jostle.rows("out/claims.csv") if r["claim"] not in others}
        wanted = {r["claim"]: r for r in jostle.rows(ROOT / "benchmarks" / paper / "simulated.csv")}
        assert found.keys() == wanted.keys()

        # The values are those of GCC 12's code. Other code meets DRAM's refresh at other moments.
        compilers = [version for tool, version in manifest["tools"].items() if tool.endswith("gcc")]
        is_other = not all(version.startswith("12.") for version in compilers)
        moved = {
            name: f"{row['simulated']} became {found[name]['obtained']} ({found[name]['holds']})"
            for name, row in wanted.items()
            if abs(float(found[name]["obtained"]) - float(row["simulated"]))
            > float(row["tolerance"]) * (10 if is_other else 1)
            or (found[name]["holds"] != row["holds"] and not is_other)
        }
        assert moved == {}, "if that is meant, run make claims"
        check_figures(tmp_path / "out", paper)
        return list(found.values())

    return run


def check_figures(folder, paper):
    """Each of the paper's figures is saved, and shows published values if its text has any."""
    without_values = {"fig4-fig5-read-timing", "fig5-schedulability", "fig2-stressors"}
    drawn = analyse(load_result(folder), {}).figures[paper]
    counts = {"smmu": 4, "broker": 6, "iompu": 2, "sva": 5, "rt-gang": 1}
    assert len(drawn) == counts.get(paper, 0)
    for _, figure in drawn:
        assert (folder / f"figures/{figure.name}.png").exists()
        labels = [text.get_text() for legend in figure.draw().legends for text in legend.texts]
        has_values = any(label.startswith("published") for label in labels)
        assert has_values != (figure.name in without_values), figure.name
        is_fitted = figure.name in ("fig7-latency", "fig3-memguard", "fig4-dma-bandwidth")
        is_fitted |= figure.name in ("fig4-kernels", "table2-baseline")
        assert ("published, fitted" in labels) == is_fitted, figure.name


@pytest.fixture
def marked_line():
    """`file:line` of the statement whose comment has the word."""

    def find(source, word):
        lines = enumerate(source.read_text().splitlines(), 1)
        number = next(n for n, line in lines if re.search(rf"[;{{}}] /\* .*{word}", line))
        return f"{source.name}:{number}"

    return find
