/* jostle
role = "victim"
summary = "Makes one of the mistakes that the virtual board or the firmware must catch"

[parameters.mistake]
type = "choice"
of = [
    "none", "stage2-fault", "undefined", "dirty-source", "stale-result", "unknown-register",
    "unmapped-dma", "slow", "stuck", "deaf", "slow-finish", "plain-bursts", "plain-pages",
]
default = "none"
help = "none waits for the DMA's interrupt, and reports the bytes that arrived"

[needs]
free_channels_of = ["fpd-dma", "lpd-dma"]
*/

#include "cache.h"
#include "cpu.h"
#include "drivers/zdma.h"
#include "mmio.h"
#include "runtime/dma.h"
#include "runtime/interrupts.h"

#define ZDMA_IEN       0x108
#define ZDMA_DONE_FLAG (1U << 10)

static struct dma_channel channel;
static struct dma_buffer source, sink;

static void setup(struct job *job) {
    channel = dma_claim_zdma(job, 0, 0);
    source = dma_allocate(job, 4096);
    sink = dma_allocate(job, 4096);
}

/* A coherent copy of a dirty line, with one part of the set-up left out. */
static void forget_to_snoop(struct job *job, uint64_t mistake) {
    struct dma_channel lpd = dma_claim_zdma(job, 1, 0);
    if (mistake == MISTAKE_PLAIN_BURSTS) {
        lpd.coherent = true;
        source = dma_allocate_for(job, &lpd, 4096);
    } else {
        dma_make_coherent(job, &lpd);
    }
    *(volatile uint8_t *)source.cpu = 42; /* plain-bursts */ /* plain-pages */
    dma_prepare_copy(&lpd, sink.bus, source.bus, 16);
    zdma_start(lpd.registers);
    dma_wait_for_copy(job, &lpd);
}

static void make_cpu_mistake(uint64_t mistake) {
    if (mistake == MISTAKE_STAGE2_FAULT) {
        mmio_write(0x70000010, 1); /* stage2-fault */
    } else if (mistake == MISTAKE_UNDEFINED) {
        __asm__ volatile("udf #0"); /* undefined */
    } else if (mistake == MISTAKE_UNKNOWN_REGISTER) {
        mmio_write(channel.registers + 0xF00, 1); /* unknown-register */
    } else if (mistake == MISTAKE_STUCK) {
        __asm__ volatile("b ."); /* stuck */
    } else if (mistake == MISTAKE_DEAF) {
        __asm__ volatile("msr daifset, #2; b ."); /* deaf */
    }
}

static enum step step(struct job *job) {
    uint64_t mistake = job->parameters->mistake;
    make_cpu_mistake(mistake);
    if (mistake == MISTAKE_SLOW) {
        return STEP_WAITING;
    }
    if (mistake == MISTAKE_PLAIN_BURSTS || mistake == MISTAKE_PLAIN_PAGES) {
        forget_to_snoop(job, mistake);
    }
    *(volatile uint8_t *)source.cpu = 42; /* dirty-source */
    if (mistake != MISTAKE_DIRTY_SOURCE) {
        cache_clean(source.cpu, 1);
    }
    if (mistake == MISTAKE_STALE_RESULT) {
        (void)*(volatile uint8_t *)sink.cpu;
    }

    interrupt_arm(channel.interrupt);
    uint64_t from = source.bus + (mistake == MISTAKE_UNMAPPED_DMA ? 0x100000 : 0);
    zdma_start_copy(channel.registers, sink.bus, from, 16);
    mmio_write(channel.registers + ZDMA_IEN, ZDMA_DONE_FLAG);
    while (!interrupt_fired(channel.interrupt)) {
        cpu_wait_for_event();
    }
    dma_wait_for_copy(job, &channel);
    job_report(job, "arrived", *(volatile uint8_t *)sink.cpu); /* stale-result */
    job_report(job, "level", read_sysreg(CurrentEL) >> 2);
    return STEP_DONE;
}

static void finish(struct job *job) {
    while (job->parameters->mistake == MISTAKE_SLOW_FINISH) {
        job_check_deadline(job);
    }
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
