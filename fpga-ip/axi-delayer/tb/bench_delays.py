"""The delayer between an AXI master and a RAM that others wrote, watched at both ports."""

import itertools
import random
from collections import defaultdict

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge, gather
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiMaster, AxiRam

ID, CAPS, DELAY = 0x00, 0x08, 0x10
LEAST = 3
TIMEOUT = {"timeout_time": 2, "timeout_unit": "ms"}


class Bench:
    def __init__(self, dut):
        self.dut = dut
        wiring = {"clock": dut.aclk, "reset": dut.aresetn, "reset_active_level": False}
        self.registers = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), **wiring)
        self.master = AxiMaster(AxiBus.from_prefix(dut, "s_axi"), **wiring)
        self.ram = AxiRam(AxiBus.from_prefix(dut, "m_axi"), size=2**16, **wiring)
        self.depth = 2 ** int(dut.R_DEPTH_LOG2.value)
        self.lanes = len(dut.s_axi_wstrb)
        self.handshakes = defaultdict(list)

    @classmethod
    async def start(cls, dut, read_delay=0, write_delay=0):
        dut.aresetn.value = 0
        Clock(dut.aclk, 10, "ns").start()
        bench = cls(dut)
        await ClockCycles(dut.aclk, 2)
        dut.aresetn.value = 1
        cocotb.start_soon(bench._watch())
        await bench.set_delays(read_delay, write_delay)
        return bench

    async def set_delays(self, read, write):
        await self.registers.write_dword(DELAY, write << 16 | read)

    async def _watch(self):
        for clock in itertools.count():
            await RisingEdge(self.dut.aclk)
            for channel in "m_axi_r", "s_axi_r", "m_axi_b", "s_axi_b":
                if self.dut[f"{channel}valid"].value and self.dut[f"{channel}ready"].value:
                    self.handshakes[channel].append((clock, int(self.dut[f"{channel}id"].value)))

    def delays(self, channel):
        """Of each beat, having checked that the IDs left in the order in which they came."""
        came, left = (self.handshakes[f"{port}_axi_{channel}"] for port in "ms")
        assert [tag for _, tag in came] == [tag for _, tag in left]
        return [after - before for (before, _), (after, _) in zip(came, left, strict=True)]

    async def write_and_read_back(self, address, length):
        data = random.randbytes(length)
        await self.master.write(address, data)
        assert self.ram.read(address - 1, length + 2) == b"\0" + data + b"\0"
        assert (await self.master.read(address, length)).data == data
        await RisingEdge(self.dut.aclk)


@cocotb.test(**TIMEOUT)
async def it_names_itself_and_its_depths(dut):
    bench = await Bench.start(dut)
    assert await bench.registers.read_dword(ID) == int.from_bytes(b"JDLY")
    depths = int(dut.R_DEPTH_LOG2.value), int(dut.B_DEPTH_LOG2.value)
    assert await bench.registers.read_dword(CAPS) == depths[1] << 8 | depths[0]


@cocotb.test(**TIMEOUT)
@cocotb.parametrize((("read", "write"), [(0, 2), (3, 4), (4, 3), (200, 17), (1000, 600)]))
async def each_beat_is_late_by_exactly_its_delay(dut, read, write):
    bench = await Bench.start(dut, read, write)
    await bench.write_and_read_back(0xFF1, 5 * bench.lanes)  # across a page
    assert set(bench.delays("r")) == {max(read, LEAST)}
    assert set(bench.delays("b")) == {max(write, LEAST)}


@cocotb.test(**TIMEOUT)
async def a_burst_has_no_gap_up_to_a_delay_of_the_depth(dut):
    bench = await Bench.start(dut)
    await bench.set_delays(min(bench.depth, 100), 0)
    await bench.master.read(0, 128 * bench.lanes)
    await RisingEdge(dut.aclk)
    clocks = [clock for clock, _ in bench.handshakes["s_axi_r"]]
    assert clocks == list(range(clocks[0], clocks[0] + 128))


@cocotb.test(**TIMEOUT)
async def stalls_and_changes_of_the_delay_lose_nothing(dut):
    bench = await Bench.start(dut, 40, 40)
    for side in bench.master, bench.ram:
        for channel in side.read_if.r_channel, side.write_if.b_channel:
            channel.set_pause_generator(random.random() < 0.4 for _ in itertools.count())

    async def keep_changing():
        while True:
            await bench.set_delays(random.randint(10, 60), random.randint(10, 60))

    changing = cocotb.start_soon(keep_changing())
    lengths = [random.randint(1, 24 * bench.lanes) for _ in range(12)]
    await gather(
        *(bench.write_and_read_back(0x1000 * n + 0xFE5, length) for n, length in enumerate(lengths))
    )
    changing.cancel()
    assert min(bench.delays("r") + bench.delays("b")) >= 10
