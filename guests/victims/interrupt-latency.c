/* jostle
role = "victim"
summary = "The time from a timer's expiry to its handler, by way of the host"

[parameters]
interval = { type = "time", default = "10us", default_on.linux = "100us", min = "1us", help = "between interrupts; each comes up to as long again later" }
footprint = { type = "size", from_board = "2 * l1_size", step = "1KiB", help = "read between interrupts, as a task would, which pushes the handler's data out of L1" }
cold_code = { type = "flag", default = false, help = "empties the instruction cache between interrupts, as a large task would" }
warmup = { type = "count", default = 4, max = 1000, help = "interrupts that are not timed" }
samples = { type = "count", default = 64, min = 1, max = 1_000_000, split = true, help = "interrupts that are timed" }

[needs]
memory = "footprint + 4 * samples + 2 * 4096"
refuse.cold_code = { when = "cold_code and not under_el2", say = "only an A53 under native mode or a hypervisor offers that; set it to false" }
*/

#include "cpu.h"
#include "lib/lines.h"
#include "runtime/interrupts.h"
#include "runtime/samples.h"

static uint8_t *footprint;
static struct samples samples;
static uint64_t due;
static uint32_t dither;

static void setup(struct job *job) {
    const struct parameters *p = job->parameters;
    footprint = job_memory(job, p->footprint);
    samples = samples_of(job, p->samples, p->warmup);
    dither = job->seed;
    due = 0;
}

static enum step step(struct job *job) {
    const struct parameters *p = job->parameters;
    if (due == 0) {
        touch_lines(footprint, p->footprint, false);
#if defined(__aarch64__) && !__STDC_HOSTED__
        if (p->cold_code) {
            __asm__ volatile("ic iallu; dsb nsh; isb" : : : "memory");
        }
#endif
        /* The interval is dithered, so that it never locks to DRAM refresh or a regulator's
         * period. */
        uint64_t interval = ticks_in(p->interval);
        dither = dither * 1664525 + 1013904223;
        due = timer_now() + interval + (interval * (dither >> 16) >> 16);
        alarm_set(due);
    }
    if (alarm_rang_at() == 0) {
        return STEP_WAITING;
    }
    uint64_t latency = alarm_rang_at() - due;
    due = 0;
    return samples_add(&samples, latency);
}

static void finish(struct job *job) {
    samples_report(job, &samples);
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
