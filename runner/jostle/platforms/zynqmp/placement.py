"""Puts a scenario on a ZynqMP, and refuses what its masters, SMMU and memory cannot do."""

from collections.abc import Sequence
from itertools import combinations

from jostle.model.board_values import as_size
from jostle.model.experiment import VM, Experiment
from jostle.model.features.colours import COLOURS
from jostle.model.features.smmu import SMMU
from jostle.model.jobs import Instance, Scenario
from jostle.model.memory_map import GUEST_IMAGE_SIZE
from jostle.model.placement import assign_cores
from jostle.model.requirements import check_memory, check_values
from jostle.platforms.zynqmp.board import HOST_POOL_SIZE, ZynqMpBoard
from jostle.platforms.zynqmp.checks import check_vsock_interrupt
from jostle_analysis.errors import InputError
from jostle_analysis.results.terms import VICTIM


def place(
    experiment: Experiment,
    board: ZynqMpBoard,
    victims: Sequence[Instance],
    stressors: Sequence[Instance],
) -> Scenario:
    instances = [*victims, *stressors]
    for instance in instances:
        _check_needs(instance, board)
    _check_masters(instances, board)
    _check_smmu(instances, experiment, board)
    scenario = Scenario(experiment, board, assign_cores(experiment, board, victims, stressors))
    check_partition_sizes(scenario, board)
    if COLOURS.of_host(scenario) and not board.host_pool:
        raise InputError(
            f"colours.host: the host needs {as_size(HOST_POOL_SIZE)} of free RAM to take its pages "
            "from; make board.memory.partition_size smaller"
        )
    if experiment.flows:
        check_vsock_interrupt(board)
    return scenario


def _check_needs(instance: Instance, board: ZynqMpBoard) -> None:
    needs = instance.needs
    if (needs.a53 or instance.key == VM) and instance.is_on_r5:
        raise InputError(
            f"{instance.key}.guest: {instance.workload.name} needs "
            f"{needs.a53 or 'the vsock device'}, which the R5 lacks; use bare-metal or freertos"
        )
    if needs.master and needs.master.channels and instance.master:
        wanted = instance.values[needs.master.channels]
        if wanted > (present := board.masters[instance.master].channels):
            raise InputError(
                f"{instance.key}.{needs.master.channels}: {instance.master} has {present} "
                f"channels, not {wanted}; the nearest valid value is {present}"
            )
    if needs.master and needs.master.first and instance.master:
        last = board.masters[instance.master].channels - instance.channels
        if instance.claimed.start > last:
            raise InputError(
                f"{instance.key}.{needs.master.first}: {instance.master} has no such channel; "
                f"the nearest valid value is {last}"
            )
    check_values(instance)
    if needs.master and needs.master.coherent and instance.values[needs.master.coherent]:
        if instance.is_on_r5:
            raise InputError(
                f"{instance.key}.{needs.master.coherent}: no master snoops the R5's cache; "
                "set it to false, or use another guest"
            )
        able = [name for name, master in board.masters.items() if master.snoops]
        if instance.master not in able:
            raise InputError(
                f"{instance.key}.{needs.master.coherent}: {instance.master} cannot snoop the "
                "caches; set it to false" + (f", or use {able[0]}" if able else "")
            )


def _check_masters(instances: Sequence[Instance], board: ZynqMpBoard) -> None:
    users = {instance.master for instance in instances}
    for first, instance in combinations(instances, 2):
        clashes = first.master == instance.master and set(first.claimed) & set(instance.claimed)
        if clashes and instance.needs.master:
            parameter = instance.needs.master.name
            others = instance.workload.declaration.parameters[parameter].choices(board)
            free = [name for name in others if name not in users]
            is_victim = first.role == VICTIM
            cure = "remove one of them" if is_victim else "run them in separate scenarios"
            raise InputError(
                f"{instance.key}.{parameter}: {first.key} uses {instance.master} already; "
                + (f"use {free[0]}" if free else cure)
            )


def _check_smmu(instances: Sequence[Instance], experiment: Experiment, board: ZynqMpBoard) -> None:
    channels = sum(
        board.masters[each.master].channels
        if each.needs.partners and each.master
        else each.channels
        for each in instances
    )
    if channels == 0 or not SMMU.settings(experiment).enabled:
        return
    for key, needed, user in (
        ("stream_matches", channels, "DMA channel in use"),
        ("context_banks", board.cpu.cores + any(each.is_on_r5 for each in instances), "core"),
    ):
        if (present := getattr(board.smmu, key)) < needed:
            raise InputError(
                f"board.smmu.{key}: {present} is too few, as each {user} needs one; "
                f"the nearest valid value is {needed}"
            )


def check_partition_sizes(scenario: Scenario, board: ZynqMpBoard) -> None:
    """Refuses jobs whose buffers do not fit. A coloured partition has only its colours' share of
    its RAM."""
    check_memory(scenario.jobs_on(board.cores), board.r5.heap_size)
    colours, count = COLOURS.by_core(scenario), board.cache.colours
    for core in range(board.cores):
        size = board.memory.partition_size // count * len(colours.get(core, range(count)))
        check_memory(scenario.jobs_on(core), max(size - GUEST_IMAGE_SIZE, 0))
