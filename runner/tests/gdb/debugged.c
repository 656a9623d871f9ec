/* jostle
role = "stressor"
summary = "Something to look at in gdb"

[parameters]
mistake = { type = "choice", of = ["none", "wild-store", "unknown-register", "endless", "void"], default = "none", help = "which" }

[needs]
family = "zynqmp"
free_channels_of = ["fpd-dma"]
*/

#include "cpu.h"
#include "mmio.h"
#include "runtime/dma.h"

static volatile unsigned rank_plus_100;
static volatile bool may_go_on;
static volatile double area;

// NOLINTNEXTLINE(clang-diagnostic-unknown-attributes): GCC has it
__attribute__((noipa)) static double area_of(double width, double height) {
    return width * height; /* multiply */
}

static void setup(struct job *job) {
    rank_plus_100 = job->rank + 100;    /* first */
    job_log(job, "rank %u", job->rank); /* second */
    area = area_of(1.5, job->rank + 3); /* third */
    job_log(job, "area %g", area);
    switch (job->parameters->mistake) {
    case MISTAKE_WILD_STORE:
        *(volatile int *)0x70000010 = 1; /* wild-store */
        break;
    case MISTAKE_UNKNOWN_REGISTER:
        mmio_write(dma_claim_channel(job, 0, 0).registers + 0xF00, 1); /* unknown-register */
        break;
    case MISTAKE_ENDLESS:
        while (!may_go_on) { /* endless */
        }
        break;
    case MISTAKE_VOID:
        job_fail(job, "gave up"); /* void */
    default:
        break;
    }
    job->progress = 0;
}

static enum step step(struct job *job) {
    for (volatile unsigned pass = 0; pass < 32; pass++) { /* for a debugger to step through */
        *(volatile uint64_t *)&job->progress += 1;
    }
    job->warm = true;
    return STEP_BUSY;
}

WORKLOAD(.setup = setup, .step = step);
