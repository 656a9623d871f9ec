/* jostle
role = "stressor"
summary = "Works and rests by turns, for as many cycles as it is told"

[parameters]
work = { type = "time", default = "20us", help = "in each cycle" }
rest = { type = "time", default = "20us", help = "after that" }
rests = { type = "count", default = 1_000_000, help = "after which it works for good" }
sleeps = { type = "flag", default = true, help = "or else it spins while it rests" }

[needs]
memory = "4194304"
*/

#include "cpu.h"
#include "runtime/interrupts.h"
#include "runtime/workload.h"

#define SIZE 4194304

static volatile uint8_t *buffer;
static uint64_t offset, rests, turn_ends_at;
static bool is_resting;

static void setup(struct job *job) {
    buffer = job_memory(job, SIZE);
    offset = rests = turn_ends_at = 0;
    is_resting = true;
}

static enum step step(struct job *job) {
    const struct parameters *p = job->parameters;
    if (timer_now() >= turn_ends_at && (is_resting || rests++ < p->rests)) {
        is_resting = !is_resting;
        turn_ends_at = timer_now() + ticks_in(is_resting ? p->rest : p->work);
        alarm_set(turn_ends_at);
    }
    if (is_resting) {
        return p->sleeps ? STEP_WAITING : STEP_BUSY;
    }
    for (unsigned line = 0; line < 16; line++, offset += 64) {
        buffer[offset % SIZE] = line;
    }
    job->progress += 16;
    job->warm = true;
    return STEP_BUSY;
}

WORKLOAD(.setup = setup, .step = step);
