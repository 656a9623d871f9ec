"""An experiment's [flows], as the running system takes them. See docs/guides/broker.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from jostle.base.schema import printer_of
from jostle.base.spelling import spelt_as
from jostle.base.toml import Table
from jostle.model.board_values import PAGE
from jostle.model.experiment import Experiment, VmUse
from jostle.model.features.qos import QosSettings
from jostle.model.jobs import Job
from jostle.model.memory_map import GUEST_IMAGE_SIZE, GUEST_RAM
from jostle.model.plan_layout import pack
from jostle_analysis.errors import InputError
from jostle_analysis.schedulability.flows import FlowSet, slacks, terms, verdict
from jostle_analysis.schedulability.flows.limits import (
    MOST_VMS,
    Buffers,
    credit,
    pending,
    run_problem,
)
from jostle_analysis.schedulability.flows.model import SECOND
from jostle_analysis.schedulability.flows.regulation import regulation_for

FIRST_PORT = 1024

_MOST_PACKETS = 10**6
_HANDSHAKE_PACKETS = 4
_HANDSHAKE_PERIODS = 5
_FEWEST_ROUNDS = 2
_LONGEST_TIMEOUT = 3600 * SECOND


def with_vms(experiment: Experiment) -> Experiment:
    """Fills in [vm]. Without `vm.packets`, the flows send no more than fit the timeout. Without a
    timeout too, that grows until a few fit."""
    if not experiment.flows:
        return experiment
    vm, timeout = experiment.vm or VmUse(), experiment.timeout
    if "packets" not in vm.model_fields_set:
        # A guest sends a little less often than it may.
        turn = max(flow.period for flow in experiment.flows.flow) * 10 // 9
        if "timeout" not in experiment.model_fields_set:
            timeout = max(
                timeout, -(-turn * (_FEWEST_ROUNDS + _HANDSHAKE_PERIODS) // SECOND) * SECOND
            )
            timeout = min(timeout, _LONGEST_TIMEOUT)
        rounds = min(vm.packets, max(timeout // turn - _HANDSHAKE_PERIODS, 1))
        vm = vm.model_copy(update={"packets": rounds})
    return experiment.model_copy(update={"vm": vm, "timeout": timeout})


@dataclass(frozen=True)
class BrokerConfig:
    """The flows of one point, and how many packets they send."""

    flow_set: FlowSet
    rounds: int
    """How many packets the flow with the longest period sends. The others send for as long."""

    @classmethod
    def of(cls, experiment: Experiment, path: Path) -> "BrokerConfig | None":
        """The flows of the experiment at `path`, if it has any. Control packets always count in a
        run."""
        if not experiment.flows or not experiment.vm:
            return None
        try:
            flow_set = replace(experiment.flows.flow_set(path.parent), control_packets=True)
            broker = cls(flow_set, experiment.vm.packets)
            broker._check_size()
            broker._check_duration(experiment.timeout)
        except InputError as error:
            raise InputError(f"{path.name}: {error}") from None
        return broker

    @property
    def vms(self) -> int:
        """How many VMs there are beside the broker's."""
        return self.flow_set.vms - 1

    @property
    def _longest(self) -> int:
        return max(flow.period for flow in self.flow_set.flows)

    @cached_property
    def packets(self) -> list[int]:
        return [self.rounds * self._longest // flow.period for flow in self.flow_set.flows]

    @cached_property
    def geometry(self) -> dict[str, int]:
        """The sizes with which the broker's and the VMs' declarations compute."""
        flows, chunk = self.flow_set.flows, self.flow_set.chunk
        return {
            "flow_chunk": chunk,
            "flow_memory": max(own.memory for own in self._buffers),
            "flow_bytes": sum((pending(flow) + 1) * flow.size for flow in flows),
            "flow_chunks": sum(
                count * (-(-flow.size // chunk) + 1) + _HANDSHAKE_PACKETS
                for flow, count in zip(flows, self.packets, strict=True)
            ),
        }

    @cached_property
    def _buffers(self) -> list[Buffers]:
        return [Buffers.of(self.flow_set, vm) for vm in range(1, MOST_VMS + 1)]

    def _check_size(self) -> None:
        if problem := run_problem(self.flow_set):
            raise InputError(f"flows.{problem}")
        if (packets := sum(self.packets)) > _MOST_PACKETS:
            raise InputError(
                f"vm.packets: the running system takes up to {_MOST_PACKETS} packets in all, "
                f"not {packets}; lower it"
            )

    def _check_duration(self, timeout: int) -> None:
        if (duration := (self.rounds + _HANDSHAKE_PERIODS) * self._longest) > timeout:
            raise InputError(
                f"timeout: the flows need {printer_of('time')(duration)} for vm.packets; "
                "raise the one, or lower the other"
            )

    def with_qos(self, tables: Mapping[str, QosSettings], master: str) -> dict[str, QosSettings]:
        """The [qos] tables, with the level that `jostle flows` advises if the DMA has none."""
        advice = regulation_for(self.flow_set.dma_bandwidth, self.flow_set.chunk)
        if advice is None or spelt_as(master, tables):
            return dict(tables)
        return {**tables, master: QosSettings(level=advice.level)}

    def pack(self, vms: Sequence[Job]) -> bytes:
        """The attachment of a point's plan."""
        flows, tasks = self.flow_set.flows, terms(self.flow_set)
        heaps = [job.memory(flow_memory=self._buffers[job.rank].memory) for job in vms]
        table = {
            "chunk": self.flow_set.chunk,
            "vm_count": self.vms,
            "flow_count": len(flows),
            "vms": [
                {
                    "ram": GUEST_RAM,
                    "reach": GUEST_IMAGE_SIZE + heap // PAGE * PAGE,
                    "partition": job.core,
                }
                for job, heap in zip(vms, heaps, strict=True)
            ],
            "flows": [
                {
                    "port": FIRST_PORT + index,
                    "size": flow.size,
                    "period_ns": -(-flow.period // 1000),
                    "spacing_ns": max(data.period, 0) // 1000,
                    "deadline_ns": [max(each.deadline, 0) // 1000 for each in (data, answer)],
                    "pending": [pending(flow), pending(flow.answer())],
                    "sender": flow.sender - 1,
                    "receiver": flow.receiver - 1,
                }
                for index, (flow, data, answer) in enumerate(
                    zip(flows, tasks, tasks[len(flows) :], strict=False)
                )
            ],
        }
        return pack(
            "flows_plan",
            table=table,
            packets=self.packets,
            credit=[credit(flow) * flow.size for flow in flows],
            buffers=[{"size": own.size, "spares": own.spares} for own in self._buffers],
            chunks=self.geometry["flow_chunks"],
        )

    def describe(self) -> Table:
        """What the analysis promises, for the manifest. A bound holds only in an admitted set."""
        admitted = verdict(self.flow_set).schedulable is True
        spare = slacks(self.flow_set) if admitted else None
        return {
            "admitted": admitted,
            "overheads": self.flow_set.overheads.label,
            "flows": [
                {
                    "name": flow.name,
                    "sender": flow.sender,
                    "receiver": flow.receiver,
                    "period_ns": flow.period / 1000,
                    "deadline_ns": flow.deadline / 1000,
                    "bound_ns": (flow.deadline - spare[index]) / 1000 if spare else None,
                }
                for index, flow in enumerate(self.flow_set.flows)
            ],
        }
