/* Empty functions, at which a debugger, a trace unit or `jostle explain` can watch the runtime. They
 * are called on every board, and never within a sample. */
#pragma once

#include <stdint.h>

/* A victim keeps a sample, which ended when it last read the timer. */
void probe_sample(uintptr_t ticks);

/* A job has allocated a buffer. It is called for each frame of the allocation, the innermost first. */
void probe_buffer(uintptr_t start, uintptr_t size, uintptr_t pc);

/* A DMA master sees the memory at `start` at this bus address. */
void probe_dma_buffer(uintptr_t bus, uintptr_t size, uintptr_t start);
