/* jostle
role = "victim"
summary = "Overwrites whole cache lines, which the core writes to DRAM without fetching them"

[parameters]
size = { type = "size", from_board = "2 * l2_size", min = "4KiB", step = "4KiB", help = "of its buffer" }

[needs]
memory = "size"
*/

#include "lib/lines.h"
#include "runtime/workload.h"

static uint8_t *buffer;

static void setup(struct job *job) {
    buffer = job_memory(job, job->parameters->size);
}

static enum step step(struct job *job) {
    for (size_t offset = 0; offset < job->parameters->size; offset += BOARD_CACHE_LINE) {
        write_around(buffer + offset);
    }
    return STEP_DONE;
}

static void finish(struct job *job) {
    job_report(job, "written_bytes", job->parameters->size);
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
