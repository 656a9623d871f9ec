"""Packs points into a plan: the block that the firmware reads. guests/runtime/plan.h defines it."""

import zlib
from collections.abc import Collection, Sequence

from jostle.base.toml import Table
from jostle.model.features import features_of
from jostle.model.guests import guest_number
from jostle.model.jobs import Job, Scenario
from jostle.model.memory_map import PLAN_SIZE
from jostle.model.plan_layout import PointPlan, constant, offset_of, pack
from jostle.model.point import Point, seed_from
from jostle.model.program import ProgramWorkload
from jostle.model.repeats import Repeat
from jostle.model.rights import add_rights
from jostle_analysis.errors import InputError

# The firmware allows a timeout each to set-up and to measuring, and each as long again before it
# calls a core stuck.
TIMEOUTS_IN_A_POINT = 4

THEN_POWER_OFF, UNTIMED = "PLAN_THEN_POWER_OFF", "PLAN_UNTIMED"


def pack_plan(points: Sequence[Point], firmware: int, flags: Collection[str] = ()) -> bytes:
    """Packs the points' plan. `firmware` is the signature of the build that is to run it."""
    repeats = [(point, repeat) for point in points for repeat in point.repeats]
    return pack_repeats(repeats, firmware, flags)


def pack_repeats(
    repeats: Sequence[tuple[Point, Repeat]], firmware: int, flags: Collection[str]
) -> bytes:
    """Packs a plan of these repeats. To the firmware, each is a point like any other."""
    body = b"".join(_pack_point(point, repeat) for point, repeat in repeats)
    size = len(pack("plan")) + len(body)
    if size > PLAN_SIZE:
        raise InputError(f"a plan of {len(repeats)} repeats is over 2 MiB; split the sweep")
    header = {
        "magic": constant("PLAN_MAGIC"),
        "version": constant("PLAN_VERSION"),
        "size": size,
        "firmware": firmware,
        "points": len(repeats),
        "flags": sum(map(constant, flags)),
    }
    checked = pack("plan", **header)[offset_of("plan", "firmware") :] + body
    return pack("plan", **header, crc=zlib.crc32(checked)) + body


def plan_of(scenario: Scenario) -> PointPlan:
    """What the board's features and the jobs' rights put into the plan."""
    plan = PointPlan()
    if "el2-host" in scenario.board.capabilities:
        add_rights(scenario, plan)
    for feature in features_of(scenario.board):
        feature.add_to_plan(scenario, plan)
    return plan


def _pack_point(point: Point, repeat: Repeat) -> bytes:
    plan = plan_of(point)
    if point.broker:
        plan.attachment = point.broker.pack([job for job in point.jobs if job.is_vm])
    for core in range(point.board.cores) if "cache-counters" in point.board.capabilities else ():
        # A core's counters are worth reading only if it makes the traffic itself.
        plan.cores[core]["observed"] = any(not job.instance.master for job in point.jobs_on(core))
    packed = pack(
        "plan_point",
        number=point.number,
        job_count=len(point.jobs),
        call_count=len(plan.calls),
        settings=plan.flags,
        timeout_us=point.experiment.timeout // 10**6,
        seed=repeat.seed,
        tag=point.tag,
        attached=len(plan.attachment),
        broker=point.jobs[0].core + 1 if point.broker else 0,
        cores=[plan.cores[core] for core in range(constant("PLAN_CORES"))],
        jobs=[_job(job, point, repeat) for job in sorted(point.jobs, key=_is_set_up_later)],
    )
    calls = (
        pack("plan_call", stage=constant(stage), call=constant(name), arguments=arguments)
        for stage, name, arguments in plan.calls
    )
    return packed + b"".join(calls) + plan.attachment


def _is_set_up_later(job: Job) -> bool:
    """A program is linked for the start of its core's heap, so it comes before hosted jobs."""
    return not isinstance(job.instance.workload, ProgramWorkload)


def _job(job: Job, point: Point, repeat: Repeat) -> Table:
    workload, name, timing = job.instance.workload, job.instance.name, job.instance.timing
    values = job.instance.values if job.is_stressor or job.is_vm else repeat.victim_values[name]
    is_checked = repeat.seed == point.seed and (job.is_stressor or len(point.jobs) == 1)
    if isinstance(workload, ProgramWorkload) and not is_checked:
        values = values | {"check_memory": False}  # it would only find the same again
    role = "partner" if job.is_partner else job.instance.role
    # Its host may be slow to start it, and the others must not measure without its traffic.
    starts_first = job.is_victim and job.instance.is_offloaded and len(point.victims) > 1
    return {
        "label": job.label.encode(),
        "workload": workload.signature,
        "role": constant(f"PLAN_{role.upper()}"),
        "core": job.core,
        "rank": job.rank,
        "ranks": job.ranks,
        "guest": guest_number(job.instance.guest),
        "tick_hertz": point.experiment.freertos.tick,
        "flags": constant("PLAN_HOSTED") * job.is_hosted
        + constant("PLAN_STARTS_FIRST") * starts_first,
        "phase": 0 if repeat.is_synchronous else seed_from(f"{repeat.seed} {name}") % 2**16,
        "period_ps": timing.period or 0,
        "deadline_ps": timing.deadline or 0,
        "parameters": [
            parameter.encode(values[key], point.board)
            for key, parameter in workload.declaration.parameters.items()
        ],
    }
