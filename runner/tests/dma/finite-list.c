/* jostle
role = "victim"
summary = "Has a channel reverse the words of a buffer, by a linked list that ends"

[needs]
family = "zynqmp"
free_channels_of = ["fpd-dma"]
*/

#include "runtime/dma_ring.h"

#define WORDS 100UL /* the list crosses a page */

static void setup(struct job *job) {
    (void)job;
}

static enum step step(struct job *job) {
    struct dma_channel channel = dma_claim_copier(job, 0);
    struct dma_buffer from = dma_allocate(job, 8 * WORDS), to = dma_allocate(job, 8 * WORDS);
    struct dma_ring ring = dma_ring_allocate(job, &channel, WORDS);
    uint64_t *words = (uint64_t *)from.cpu, *reversed = (uint64_t *)to.cpu;
    for (unsigned index = 0; index < WORDS; index++) {
        words[index] = job->seed + index;
        dma_ring_set(&ring, index, to.bus + 8 * (WORDS - 1 - index), from.bus + 8UL * index, 8);
    }
    dma_synchronise(&channel, words, 8 * WORDS);
    zdma_make_entry_last((struct zdma_list_entry *)ring.entries.cpu + WORDS - 1);
    dma_ring_start(&ring);
    dma_wait_for_copy(job, &channel);
    dma_ring_stop(&ring);
    job_report(job, "bytes", dma_ring_wait(&ring));
    unsigned arrived = 0;
    for (unsigned index = 0; index < WORDS; index++) {
        arrived += reversed[WORDS - 1 - index] == words[index];
    }
    job_report(job, "arrived", arrived);
    return STEP_DONE;
}

WORKLOAD(.setup = setup, .step = step);
