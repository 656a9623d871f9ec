/* The probes. Each has an assembler comment of its own, so that the compiler cannot merge them. */
#include "runtime/probes.h"

void probe_sample(uintptr_t ticks) {
    __asm__ volatile("/* sample */" : : "r"(ticks));
}

void probe_buffer(uintptr_t start, uintptr_t size, uintptr_t pc) {
    __asm__ volatile("/* buffer */" : : "r"(start), "r"(size), "r"(pc));
}

void probe_dma_buffer(uintptr_t bus, uintptr_t size, uintptr_t start) {
    __asm__ volatile("/* DMA buffer */" : : "r"(bus), "r"(size), "r"(start));
}
