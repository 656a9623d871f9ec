"""Grants each partition the DMA channels and the VMs that its jobs declare.

The host refuses whatever was not granted. A feature grants its own rights, as the colours do.
"""

from collections.abc import Iterator

from jostle.model.jobs import Job, Scenario
from jostle.model.plan_layout import PointPlan, constant


def add_rights(scenario: Scenario, plan: PointPlan) -> None:
    numbers = {name: number for number, name in enumerate(scenario.board.master_kinds)}
    for job in scenario.jobs:
        for master, channels in _channels_of(job, scenario):
            mask = sum(1 << channel for channel in channels)
            plan.grant(job.core, "JOSTLE_RIGHT_CHANNELS", numbers[master] << 32 | mask)
        if job.is_victim and job.instance.needs.flows:
            vms = sum(1 << each.core for each in scenario.jobs if each.is_vm)
            plan.grant(job.core, "JOSTLE_RIGHT_VMS", vms)
        if job.is_victim and job.core == constant("JOSTLE_CONTROL_PARTITION"):
            plan.grant(job.core, "JOSTLE_RIGHT_INSPECT", 0)


def _channels_of(job: Job, scenario: Scenario) -> Iterator[tuple[str, set[int]]]:
    instance, board = job.instance, scenario.board
    if instance.master:
        yield instance.master, set(_declared(job, scenario))
    for name in instance.needs.free_channels_of:
        if (master := str(instance.values.get(name, name))) in board.master_kinds:
            users = (each for each in scenario.jobs if each.instance.master == master)
            taken = {channel for each in users for channel in _declared(each, scenario)}
            yield master, set(range(board.channels_of(master))) - taken


def _declared(job: Job, scenario: Scenario) -> list[int]:
    """The cores of one workload divide its channels among themselves, unless the board does."""
    assert job.instance.master
    fixed = scenario.board.channels_of_rank(job.instance.master, job.rank)
    return fixed or list(job.instance.claimed)
