/* jostle
role = "victim"
summary = "Each channel copies from a mapped page, and must fault once it is unmapped"

[parameters]
master = { type = "master", of = "any", default = "fpd-dma", help = "the one to try" }

[needs]
master = { name = "master" }
free_channels_of = ["master"]
smmu = true
*/

#include "cache.h"
#include "selftest/check_helpers.h"
#include "selftest/dma_copy.h"

#define MAX_CHANNELS 8
#define NONE         UINT32_MAX

enum { DELIVERED, STRAY_STREAM, REFUSED, FAULT, COLUMNS };

static const char *const column_names[COLUMNS] = {"delivered", "stray_stream", "refused", "fault"};

static uint32_t take(enum jostle_call fault) {
    int64_t result = hypercall(fault, 0, 0, 0);
    return result < 0 ? NONE : result;
}

static void run_check(struct job *job) {
    uint32_t columns[COLUMNS][MAX_CHANNELS];
    unsigned channels = board_masters[job->parameters->master].channels;
    struct dma_buffer source = dma_allocate(job, PAGE), sink = dma_allocate(job, PAGE);
    uint64_t *sent = (uint64_t *)source.cpu, *arrived = (uint64_t *)sink.cpu;

    for (unsigned index = 0; index < channels; index++) {
        struct dma_channel channel = dma_copy_claim(job, job->parameters->master, index);
        *sent = job->seed + index;
        *arrived = ~*sent;
        cache_flush(sent, sizeof *sent);
        cache_flush(arrived, sizeof *arrived);
        must_hypercall(job, JOSTLE_DMA_MAP, source.bus, PAGE);
        dma_try_copy(job, &channel, sink.bus, source.bus, MIN_COPY);
        cache_flush(arrived, sizeof *arrived);
        columns[DELIVERED][index] = *arrived == *sent;
        columns[STRAY_STREAM][index] = take(JOSTLE_STREAM_FAULT);

        must_hypercall(job, JOSTLE_DMA_UNMAP, source.bus, PAGE);
        dma_invalidate_iotlb();
        columns[REFUSED][index] = !dma_try_copy(job, &channel, sink.bus, source.bus, MIN_COPY);
        columns[FAULT][index] = take(JOSTLE_DMA_FAULT);
    }
    job_report(job, "source", source.bus);
    for (int column = 0; column < COLUMNS; column++) {
        job_report_series(job, column_names[column], columns[column], channels);
    }
}

SELFTEST(run_check);
