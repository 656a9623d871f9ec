/* jostle
role = "victim"
summary = "Streams through a buffer, and times each piece of it"

[parameters]
operation = { type = "choice", of = ["read", "write"], default = "read", help = "of one word in each cache line" }
size = { type = "size", from_board = "4 * l2_size", min = "4KiB", step = "4KiB", help = "of the buffer" }
warmup = { type = "count", from_board = "2 * size / 4096 if size <= l2_size else 16", max = 1_000_000, help = "pieces that are not timed" }
samples = { type = "count", default = 256, default_on.linux = 4096, min = 1, max = 1_000_000, split = true, help = "pieces of 4 KiB that are timed" }

[needs]
memory = "size + 4 * samples + 4096"
*/

#include "cpu.h"
#include "lib/lines.h"
#include "runtime/samples.h"

#define PIECE 4096

static uint8_t *buffer;
static size_t offset;
static struct samples samples;

static void setup(struct job *job) {
    const struct parameters *p = job->parameters;
    buffer = job_memory(job, p->size);
    offset = 0;
    samples = samples_of(job, p->samples, p->warmup);
    touch_lines(buffer, p->size, p->operation == OPERATION_WRITE);
}

static enum step step(struct job *job) {
    const struct parameters *p = job->parameters;
    uint64_t start = timer_now();
    touch_lines(buffer + offset, PIECE, p->operation == OPERATION_WRITE);
    cpu_complete_accesses();
    uint64_t ticks = ticks_since(start);
    offset = offset + PIECE == p->size ? 0 : offset + PIECE;
    return samples_add(&samples, ticks);
}

static void finish(struct job *job) {
    job_report(job, "sample_bytes", PIECE);
    samples_report(job, &samples);
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
