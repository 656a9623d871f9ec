"""The board file's tables for the UART, the watchdog, the fabric and the boot software."""

from typing import Annotated

from pydantic import Field

from jostle.base.schema import (
    Model,
    Size,
    Whole,
    one_of,
    within,
)
from jostle.model.board_values import (
    KIB,
    Address,
    Block,
    Clock,
    Cycles,
    Latency,
    ResetLine,
    as_size,
)


class Uart(Block):
    base: Address
    """The address of the console's UART."""
    clock: Clock
    """The UART's nominal reference clock."""
    clock_control: Address
    """The register from which the firmware takes the real clock."""
    interrupt: Annotated[Whole, within(32, 191)]
    """The UART's interrupt."""
    baud: Annotated[Whole, within(1200, 6_000_000)]
    """The console's baud rate."""
    reset: ResetLine


class Watchdog(Block):
    base: Address
    """The address of the watchdog's registers."""
    clock: Clock
    """The watchdog's clock."""
    reset: ResetLine


class Fabric(Block):
    reference_clock: Clock
    """The PLL's input clock."""
    pll_control: Address
    """The address of IOPLL_CTRL."""
    pll_multiplier: Annotated[Whole, within(1, 127)]
    """The PLL's output, as a multiple of `reference_clock`."""
    clock_control: Address
    """The address of PL0_REF_CTRL."""
    master_widths: Address
    """The address of AFI_FS, which sets the width of the PS's ports into the fabric."""
    boot_clock: Clock
    """PL0's rate as the boot loader leaves it."""
    max_clock: Clock
    """The highest rate of PL0, to which the design is constrained."""
    port_latency: Latency
    """The time that a port adds to a transaction, in both directions together."""
    path_latency: Latency = 0
    """The time from a port to the switch, in each direction. A burst is outstanding meanwhile."""
    cci_latency: Latency = 0
    """The time that the CCI adds to that, for the ports behind it, such as HPC0 and HPC1."""
    crossing_cycles: Cycles
    """The fabric cycles that it takes to cross the clock boundary, each way."""
    crossing_jitter: Latency
    """The most that the crossing adds at random."""
    port_burst: Annotated[Size, within(16, 4 * KIB, as_size, 16)]
    """The longest burst through a port. Longer ones are split."""
    port_outstanding: Annotated[Whole, within(1, 64)]
    """How many reads, and as many writes, a port has outstanding towards memory."""
    port_queue: Annotated[Whole, within(1, 64)] = 8
    """How many more reads, and as many writes, can wait in the port."""
    port_fifo: Annotated[Size, within(16, 64 * KIB, as_size, 16)] = 2 * KIB
    """The size of a port's FIFO for read data, and of the one for write data."""

    def nearest_clock(self, hertz: int, capped: bool = True) -> int:
        """What the PLL's two 6-bit divisors can make of `hertz`. Only PL0 has max_clock's cap."""
        pll = self.reference_clock * self.pll_multiplier
        rates = (
            pll // (first * second) for first in range(1, 64) for second in range(1, first + 1)
        )
        most = self.max_clock if capped else pll
        return min((r for r in rates if r <= most), key=lambda r: abs(r - hertz))


class Boot(Block):
    bl31: Annotated[str, one_of("patched", "stock")]
    """Whether TF-A has [Jostle's patch](guides/patching.md#tf-a), which QoS and `smmu.prefetch`
    need."""
    cci_snoops: bool
    """Whether the CCI snoops the cores."""
    inner_broadcast: bool
    """Whether the cores broadcast inner-shareable transactions."""
    secure_dma: bool = False
    """Whether the ZDMA channels are left secure, so that they bypass the SMMU."""
    display_dma: bool = False
    """Whether the DisplayPort DMA is left running, as by a Kria's U-Boot with a monitor."""
    from_qspi: bool = False
    """Whether the board always starts its own U-Boot, so that `flash --sd` writes a `boot.scr`."""


_Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.:-]*$")]
_Connector = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+(:[A-Za-z0-9_.-]+){3}$")]
_Macro = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*(=[A-Za-z0-9_.]+)?$")]


class VivadoPart(Model):
    part: _Word
    """The chip, as Vivado names it."""
    board_part: _Word
    """The board, as Vivado names it."""
    connections: list[_Connector] = Field(default_factory=list)
    """The connectors of a module's carrier, as `VENDOR:CARRIER:CONNECTOR:VERSION`."""
    pmufw_options: list[_Macro] = Field(default_factory=list)
    """The macros that the board's PMU firmware needs, as `NAME` or `NAME=VALUE`."""
