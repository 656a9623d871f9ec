/* The part of dma.h that is the same on every board. */
#include <inttypes.h>

#include "cache.h"
#include "cpu.h"
#include "lib/format.h"
#include "runtime/dma.h"
#include "runtime/host.h"
#include "runtime/job.h"
#include "runtime/probes.h"

#define PAGE        0x1000UL
#define MAX_BUFFERS 64

/* The bus addresses of the buffers that this core has mapped in this point. */
static struct bus_range { uint64_t start, end; } buffers[MAX_BUFFERS];
static unsigned buffer_count;

void dma_forget_buffers(void) {
    buffer_count = 0;
}

static void remember_buffer(struct bus_range buffer) {
    for (const struct bus_range *each = buffers; each < buffers + buffer_count; each++) {
        if (each->start <= buffer.start && buffer.end <= each->end) {
            return;
        }
    }
    if (buffer_count < MAX_BUFFERS) {
        buffers[buffer_count++] = buffer;
    }
}

void dma_check_access(const struct dma_channel *channel, uint64_t address, uint64_t size,
                      bool is_write) {
    const struct bus_range *overrun = NULL;
    for (const struct bus_range *each = buffers; each < buffers + buffer_count; each++) {
        if (each->start <= address && address <= each->end) {
            if (size <= each->end - address) {
                return;
            }
            overrun = each;
        }
    }
    if (buffer_count == MAX_BUFFERS) {
        return; /* it may be in a buffer for which the table had no room */
    }
    char place[JOSTLE_MAX_RECORD] = "which is in no DMA buffer; use a buffer's bus address";
    if (overrun != NULL) {
        format(place, sizeof place, "past the end of the buffer of %" PRIu64 " bytes at 0x%" PRIx64,
               overrun->end - overrun->start, overrun->start);
    }
    char problem[JOSTLE_MAX_RECORD];
    format(problem, sizeof problem, "would %s %" PRIu64 " bytes at 0x%" PRIx64 ", %s",
           is_write ? "write" : "read", size, address, place);
    dma_fail(channel->job, channel, problem);
}

struct dma_buffer dma_map(struct job *job, uint8_t *memory, size_t size, bool coherent) {
    running_of(job)->uses_dma = true;
    int64_t bus =
        hypercall(JOSTLE_DMA_MAP, guest_address(memory), (size + PAGE - 1) & -PAGE, coherent);
    if (bus < 0) {
        job_fail(job, "cannot map a buffer: %s", host_error(bus));
    }
    remember_buffer((struct bus_range){bus, bus + size});
    probe_dma_buffer(bus, size, (uintptr_t)memory);
    return (struct dma_buffer){memory, bus};
}

struct dma_buffer dma_allocate(struct job *job, size_t size) {
    return dma_map(job, job_memory(job, size), size, false);
}

struct dma_buffer dma_allocate_for(struct job *job, const struct dma_channel *channel,
                                   size_t size) {
    return dma_map(job, job_memory(job, size), size, channel->coherent);
}

void dma_synchronise(const struct dma_channel *channel, const void *start, size_t size) {
    if (channel->coherent) {
        cpu_complete_accesses();
    } else {
        cache_flush(start, size);
    }
}

void dma_invalidate_iotlb(void) {
    hypercall(JOSTLE_DMA_INVALIDATE, 0, 0, 0);
}

uint64_t dma_open(struct job *job, void *start, size_t size) {
    return dma_map(job, start, size, false).bus;
}

void dma_close(struct job *job, void *start, size_t size) {
    int64_t result =
        hypercall(JOSTLE_DMA_UNMAP, guest_address(start), (size + PAGE - 1) & -PAGE, 0);
    if (result < 0) {
        job_fail(job, "cannot unmap a buffer: %s", host_error(result));
    }
    dma_invalidate_iotlb();
}
