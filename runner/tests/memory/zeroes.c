/* jostle
role = "stressor"
summary = "Clears memory in ways that fetch no line"

[parameters]
way = { type = "choice", of = ["zva", "memset"], default = "zva", help = "DC ZVA, or plain stores" }

[needs]
memory = "2 * l2_size"
*/

#include "board.h"
#include "lib/memory.h"
#include "runtime/workload.h"

#define SIZE (2UL << 20)
#define STEP 1024

static uint8_t *buffer;

static void setup(struct job *job) {
    buffer = job_memory(job, SIZE);
}

static enum step step(struct job *job) {
    uint8_t *start = buffer + job->progress * BOARD_CACHE_LINE % SIZE;
    if (job->parameters->way == WAY_MEMSET) {
        memset(start, 0, STEP);
    } else {
        for (uint8_t *line = start; line < start + STEP; line += BOARD_CACHE_LINE) {
            __asm__ volatile("dc zva, %0" : : "r"(line) : "memory");
        }
    }
    job->progress += STEP / BOARD_CACHE_LINE;
    job->warm = job->progress > 256; /* by when plain stores pass the L2 too */
    return STEP_BUSY;
}

static void finish(struct job *job) {
    job_report(job, "progress_bytes", BOARD_CACHE_LINE);
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
