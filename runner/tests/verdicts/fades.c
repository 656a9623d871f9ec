/* jostle
role = "stressor"
summary = "Streams for a while, and then only once in a thousand steps"

[parameters]
steps = { type = "count", default = 100, help = "at the full rate; it is warm after 100" }

[needs]
memory = "4194304"
*/

#include "runtime/workload.h"

#define SIZE 4194304

static volatile uint8_t *buffer;
static uint64_t offset, steps;

static void setup(struct job *job) {
    buffer = job_memory(job, SIZE);
    offset = steps = 0;
}

static enum step step(struct job *job) {
    unsigned lines = ++steps <= job->parameters->steps ? 64 : steps % 1000 == 0;
    for (unsigned line = 0; line < lines; line++, offset += 64) {
        buffer[offset % SIZE] = line;
    }
    job->progress += lines;
    job->warm = steps >= 100;
    return STEP_BUSY;
}

WORKLOAD(.setup = setup, .step = step);
