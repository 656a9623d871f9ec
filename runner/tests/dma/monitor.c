/* jostle
role = "victim"
summary = "Reads the DDR monitor before and after one long step"
repeats = 1

[parameters]
duration = { type = "time", default = "200us", help = "of the step" }

[needs]
family = "zynqmp"
*/

#include "common/inspections.h"
#include "cpu.h"
#include "drivers/apm.h"
#include "runtime/host.h"
#include "runtime/workload.h"

static uint32_t bytes[APM_SLOTS];
static uint64_t ticks;

static void setup(struct job *job) {
    (void)job;
}

static enum step step(struct job *job) {
    bool may_inspect = this_partition() == JOSTLE_CONTROL_PARTITION;
    if (may_inspect) {
        hypercall(JOSTLE_INSPECT, INSPECT_START_APM, 0, 0);
    }
    uint64_t start = timer_now();
    while (timer_now() - start < ticks_in(job->parameters->duration)) {
    }
    ticks = timer_now() - start;
    for (unsigned slot = 0; may_inspect && slot < APM_SLOTS; slot++) {
        bytes[slot] = hypercall(JOSTLE_INSPECT, INSPECT_APM_READ_BYTES, slot, 0);
    }
    return STEP_DONE;
}

static void finish(struct job *job) {
    job_report(job, "ticks", ticks);
    job_report_series(job, "read_bytes", bytes, APM_SLOTS);
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
