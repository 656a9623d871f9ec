/* jostle
role = "victim"
summary = "The micro-TLB's size, policy and tags, from its count of allocations"

[parameters]
master = { type = "master", of = "zdma", default = "fpd-dma", help = "the one to use" }

[needs]
master = { name = "master" }
free_channels_of = ["master"]
smmu = true
*/

#include "selftest/iotlb.h"

#define MAX_ENTRIES 1024

/* Enough pages to tell random replacement from the others, even in a small TLB. */
#define PAGES_TO_PROBE 128

static struct pages pages;

static uint32_t misses(struct job *job, const struct dma_channel *channel, uint32_t count) {
    dma_count_translations(channel);
    pages_touch(job, channel, pages, 0, count);
    struct translations counted = dma_translations(job, channel);
    return counted.read_allocations + counted.write_allocations;
}

/* Returns whether `count` pages fit. From an empty TLB, no policy evicts anything that fits. */
static bool fits(struct job *job, const struct dma_channel *channel, uint32_t count) {
    dma_invalidate_iotlb();
    pages_touch(job, channel, pages, 0, count);
    return misses(job, channel, count) == 0;
}

static uint32_t find_entries(struct job *job, const struct dma_channel *channel) {
    uint32_t fitting = 0, too_many = 1;
    for (; fits(job, channel, too_many); too_many *= 2) {
        if ((fitting = too_many) > MAX_ENTRIES) {
            job_fail(job, "counted no miss in %u pages", fitting);
        }
    }
    while (too_many - fitting > 1) {
        uint32_t middle = (fitting + too_many) / 2;
        *(fits(job, channel, middle) ? &fitting : &too_many) = middle;
    }
    return fitting;
}

static void run_check(struct job *job) {
    struct dma_channel channel = dma_copy_claim(job, job->parameters->master, 0);
    pages = pages_allocate(job, 2 * MAX_ENTRIES);
    uint32_t entries = find_entries(job, &channel);

    uint32_t asked = 0, lost = 0;
    for (; entries > 1 && asked < PAGES_TO_PROBE; asked += entries / 2) {
        pages_force_replacement(job, &channel, pages, entries);
        lost += misses(job, &channel, entries / 2);
    }
    if (board_masters[channel.master].channels > 1) {
        struct dma_channel neighbour = dma_copy_claim(job, channel.master, 1);
        pages_touch(job, &channel, pages, 0, 1);
        job_report(job, "neighbour_misses", misses(job, &neighbour, 1));
    }
    job_report(job, "entries", entries);
    job_report(job, "asked", asked);
    job_report(job, "kept", lost < asked ? asked - lost : 0);
}

SELFTEST(run_check);
