"""The flow file, which `jostle flows` analyses and the broker runs. See docs/guides/flows.md."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from jostle.base.fields import TakesPath
from jostle.base.schema import (
    Bandwidth,
    Duration,
    Format,
    Model,
    Name,
    Size,
    Whole,
    printer_of,
    validate,
    within,
)
from jostle.base.spelling import fold, spelt_as, value_of
from jostle.base.toml import Table, read_toml
from jostle_analysis.errors import InputError
from jostle_analysis.schedulability.flows import (
    BUILT_IN_OVERHEADS,
    PAPER_OVERHEADS,
    Flow,
    FlowSet,
    Overheads,
    read_overheads,
)
from jostle_analysis.schedulability.flows.model import DMA_BURST, LONGEST_TIME
from jostle_analysis.schedulability.flows.regulation import MOST_BANDWIDTH

PAPER, BUILT_IN = "paper", "built-in"
MAX_FLOWS = 1024
MAX_VMS = 256

_NAMED_OVERHEADS = {fold(PAPER): PAPER_OVERHEADS, fold(BUILT_IN): BUILT_IN_OVERHEADS}


def absolute_overheads(overheads: str, folder: Path) -> str:
    """The name of the overheads, with a relative path made absolute from `folder`."""
    is_relative = fold(overheads) not in _NAMED_OVERHEADS and not overheads.startswith("~")
    return str((folder / overheads).absolute()) if is_relative else overheads


OverheadsName = Annotated[str, TakesPath(absolute_overheads)]
Time = Annotated[Duration, within(1000, LONGEST_TIME, printer_of("time"))]
PacketSize = Annotated[Size, within(1, 2**30, printer_of("size"))]
Chunk = Annotated[Size, within(DMA_BURST, 2**30, printer_of("size"), DMA_BURST)]
DmaBandwidth = Annotated[Bandwidth, within(1000, 10**12, printer_of("bandwidth"))]
Vms = Annotated[Whole, within(2, MAX_VMS)]
Queues = Annotated[Whole, within(1, MAX_VMS)]


class FlowTable(Model):
    name: Name
    """The flow's name."""
    sender: Whole
    """The VM that sends."""
    receiver: Whole
    """The VM that receives."""
    size: PacketSize
    """The size of its largest packet."""
    period: Time
    """The least time between two packets."""
    deadline: Time | None = None
    """The time allowed from sending to the receiver's notification. It may exceed the period, and
    without it the period is used."""


def _tables(value: Any) -> Any:
    """Reads the list of flows. One `[flow]` means the same as one `[[flow]]`."""
    tables = [value] if isinstance(value, dict) else value
    if not isinstance(tables, list | tuple) or not tables:
        raise ValueError("should be tables; start each flow with [[flow]]")
    if len(tables) > MAX_FLOWS:
        raise ValueError(f"{len(tables)} flows are over the limit of {MAX_FLOWS}; merge some")
    return tables


class FlowFile(Model):
    format: Format = 1
    """The version of the file's format."""
    vms: Vms
    """The number of VMs, which the paper calls *m*. VMs count from 1, and the last is the
    broker's."""
    queues: Queues | None = None
    """How many queues the broker looks at for each chunk. Without it, one for each VM."""
    chunk: Chunk = 4096
    """The most that the DMA copies without a new decision."""
    dma_bandwidth: DmaBandwidth
    """The bandwidth that the DMA is sure to get. With `built-in` overheads, no more than 1074MB/s
    counts."""
    overheads: OverheadsName = BUILT_IN
    """The broker's overheads: `built-in` for Jostle's broker, `paper` for the paper's Table II, or
    the path from this file to a result folder of `broker-overheads`."""
    control_packets: bool = True
    """Whether connection and credit packets count. In the paper they do not; in a run they always
    do."""
    flow: Annotated[list[FlowTable], BeforeValidator(_tables)]
    """A `[[flow]]` table for each flow; up to 1024."""

    @model_validator(mode="after")
    def _flows_are_valid(self) -> Self:
        uses = Counter(fold(flow.name) for flow in self.flow)
        for flow in self.flow:
            if uses[fold(flow.name)] > 1:
                raise ValueError(f"two flows are named {flow.name}; rename one")
            for role, vm in ("sender", flow.sender), ("receiver", flow.receiver):
                if not 1 <= vm <= self.vms:
                    raise ValueError(
                        f"the {role} of {flow.name} is VM {vm}, and the VMs count from 1 to "
                        f"{self.vms}; name one of those"
                    )
            if flow.sender == flow.receiver:
                raise ValueError(f"{flow.name} has VM {flow.sender} at both ends; change one")
        return self

    def flow_set(self, folder: Path) -> FlowSet:
        """The flows for the analysis. The path of the overheads starts at `folder`. Errors name the
        key, but not the file."""
        flows = tuple(
            Flow(f.name, f.sender, f.receiver, f.size, f.period, f.deadline or f.period)
            for f in self.flow
        )
        overheads, bandwidth = find_overheads(self.overheads, folder), self.dma_bandwidth
        is_capped = overheads is BUILT_IN_OVERHEADS and bandwidth > MOST_BANDWIDTH
        return FlowSet(
            flows,
            self.vms,
            MOST_BANDWIDTH if is_capped else bandwidth,
            self.chunk,
            overheads,
            self.queues,
            self.control_packets,
            bandwidth if is_capped else None,
        )


def find_overheads(name: str, folder: Path) -> Overheads:
    if named := _NAMED_OVERHEADS.get(fold(name)):
        return named
    try:
        path = folder / Path(name).expanduser()
        is_there = path.exists()
    except (OSError, RuntimeError):
        is_there = False
    if not is_there:
        raise InputError(
            f"overheads: there is no folder {str(folder / name)[:200]!r}; "
            f'give "{BUILT_IN}", "{PAPER}", or the path of a result folder'
        )
    try:
        return read_overheads(path.parent if path.name == "findings.json" else path)
    except InputError as error:
        raise InputError(f"overheads: {error}") from None


def read_flow_file(path: Path) -> FlowSet:
    """Reads a flow file or an experiment, whose control packets count as they do when it runs."""
    table = read_toml(path)
    is_experiment = spelt_as("victim", table) is not None
    if is_experiment:
        flows = value_of(table, "flows")
        if not isinstance(flows, dict | str):
            raise InputError(f"{path} is an experiment with no [flows]; name a flow file")
        table = flows if isinstance(flows, dict) else read_toml(path := path.parent / flows)
    checked = validate(FlowFile, table, str(path))
    try:
        flow_set = checked.flow_set(path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return replace(flow_set, control_packets=flow_set.control_packets or is_experiment)


def is_flow_file(table: Table) -> bool:
    return spelt_as("flow", table) is not None and spelt_as("victim", table) is None


def read_flow_keys(path: Path) -> Table:
    """A flow file's keys as an experiment's [flows], wherever the experiment lies."""
    flows = validate(FlowFile, read_toml(path), str(path)).model_dump(
        mode="json", exclude_none=True
    )
    return flows | {"overheads": absolute_overheads(flows["overheads"], path.parent)}
