"""Which tables a ZynqMP's board file has."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from jostle.base.schema import Name
from jostle.model.board import BaseBoard
from jostle.model.features.memguard import MemGuardLimits
from jostle.platforms.zynqmp.blocks.memory_system import (
    Apm,
    Dram,
    Interconnect,
    Memory,
    Region,
    Smmu,
)
from jostle.platforms.zynqmp.blocks.peripherals import Boot, Fabric, Uart, VivadoPart, Watchdog
from jostle.platforms.zynqmp.blocks.processors import R5, Cache, Cpu, Gic
from jostle.platforms.zynqmp.masters import Master, of_its_kind


class ZynqMpTables(BaseBoard):
    family: str = Field(default="zynqmp", exclude=True)
    calibration_keys: list[str] = Field(default_factory=list)
    """The keys that `jostle calibrate` fits unless `--fit` names others. If there are none, it fits
    those of `fitted`."""
    cpu: Cpu
    cache: Cache
    memguard: MemGuardLimits
    memory: Memory
    dram: Dram
    interconnect: Interconnect
    smmu: Smmu
    apm: Apm
    gic: Gic
    uart: Uart
    watchdog: Watchdog
    r5: R5
    fabric: Fabric
    masters: dict[Name, Annotated[Master, BeforeValidator(of_its_kind)]]
    """The DMA masters. Which keys one has depends on its `kind`."""
    boot: Boot
    vivado: VivadoPart | None = Field(default=None, exclude=True)
    """The chip and board that [a bitstream](guides/flashing.md#the-fabric-design) is built for."""
    secure_only: dict[Name, Region] = Field(default_factory=dict)
    """Blocks that only EL3 may touch."""
