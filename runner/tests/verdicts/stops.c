/* jostle
role = "stressor"
summary = "Streams for a while, then stops working"

[needs]
memory = "4194304"
*/
#include "runtime/workload.h"
static volatile uint8_t *buffer;
static uint64_t offset, steps;
static void setup(struct job *job) {
    buffer = job_memory(job, 4194304);
    offset = steps = 0;
}
static enum step step(struct job *job) {
    if (++steps > 400) {
        return STEP_WAITING;
    }
    for (unsigned line = 0; line < 64; line++, offset += 64) {
        buffer[offset % 4194304] = line;
    }
    job->progress += 64;
    job->warm = steps > 100;
    return STEP_BUSY;
}
WORKLOAD(.setup = setup, .step = step);
