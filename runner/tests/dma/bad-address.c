/* jostle
role = "victim"
summary = "Gives a DMA master one bad address"

[parameters]
by = { type = "choice", of = ["copy", "prepared", "driver", "ring", "traffic", "traffic-copy", "checked-traffic"], default = "copy", help = "the call that is given it" }
side = { type = "choice", of = ["read", "write"], default = "write", help = "whose address is bad" }
where = { type = "choice", of = ["fine", "unmapped", "no-ram", "past-the-end"], default = "fine", help = "what is wrong with it" }

[needs]
family = "zynqmp"
free_channels_of = ["fpd-dma", "hp3"]
*/

#include "drivers/traffic_master.h"
#include "runtime/dma_ring.h"

#define SIZE 4096 /* many bursts, so that reads and writes are in flight together */

enum { FPD_DMA = 0, HP3 = 2 };

static void run_traffic(struct job *job, uint64_t to, uint64_t from) {
    const struct parameters *p = job->parameters;
    struct dma_channel channel = dma_claim_channel(job, HP3, 0);
    struct traffic traffic = {TRAFFIC_COPY, .base = from,    .destination = to,
                              .pages = 1,   .payload = SIZE, .in_flight = 2};
    if (p->by != BY_TRAFFIC_COPY) {
        traffic.operation = p->side == SIDE_WRITE ? TRAFFIC_WRITE : TRAFFIC_READ;
        traffic.base = p->side == SIDE_WRITE ? to : from;
    }
    if (p->by == BY_CHECKED_TRAFFIC) {
        dma_configure_traffic(&channel, &traffic);
    } else {
        traffic_master_configure(channel.registers, &traffic);
    }
    traffic_master_start(channel.registers, 4, false);
    while (traffic_master_is_busy(channel.registers)) {
    }
    if (traffic_master_problem(channel.registers) != NULL) {
        dma_fail(job, &channel, traffic_master_problem(channel.registers));
    }
}

static void run_copy(struct job *job, uint64_t to, uint64_t from) {
    struct dma_channel channel = dma_claim_copier(job, FPD_DMA);
    static struct dma_ring ring;
    switch (job->parameters->by) {
    case BY_COPY:
        return dma_copy(job, &channel, to, from, SIZE);
    case BY_PREPARED:
        dma_prepare_copy(&channel, to, from, SIZE);
        zdma_start(channel.registers);
        return dma_wait_for_copy(job, &channel);
    case BY_DRIVER:
        zdma_start_copy(channel.registers, to, from, SIZE);
        return dma_wait_for_copy(job, &channel);
    default:
        ring = dma_ring_allocate(job, &channel, 1);
        dma_ring_set(&ring, 0, to, from, SIZE);
        dma_ring_start(&ring);
        while (dma_ring_bytes(&ring) < 4UL * SIZE) {
        }
        dma_ring_stop(&ring);
        dma_ring_wait(&ring);
    }
}

static void setup(struct job *job) {
    (void)job;
}

static enum step step(struct job *job) {
    const struct parameters *p = job->parameters;
    uint64_t good = dma_allocate(job, SIZE).bus;
    uint64_t last = dma_allocate(job, SIZE).bus;
    job_memory(job, SIZE);
    uint64_t addresses[] = {[WHERE_FINE] = last,
                            [WHERE_UNMAPPED] = last + 0x100000,
                            [WHERE_NO_RAM] = 0x900000000,
                            [WHERE_PAST_THE_END] = last + SIZE / 2};
    job_report(job, "bad", addresses[p->where]);
    uint64_t to = p->side == SIDE_WRITE ? addresses[p->where] : good;
    uint64_t from = p->side == SIDE_READ ? addresses[p->where] : good;
    (p->by >= BY_TRAFFIC ? run_traffic : run_copy)(job, to, from);
    return STEP_DONE;
}

WORKLOAD(.setup = setup, .step = step);
