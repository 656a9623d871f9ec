/* Ways to make traffic, a cache line at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "board.h"

/* One word of each line. No access waits for another, so as many miss as the core allows. */
static inline void touch_lines(uint8_t *start, size_t size, bool write) {
    for (uint8_t *line = start; write && line < start + size; line += BOARD_CACHE_LINE) {
        *(volatile uintptr_t *)line = (uintptr_t)line;
    }
    for (uint8_t *line = start; !write && line < start + size; line += BOARD_CACHE_LINE) {
        (void)*(volatile uintptr_t *)line;
    }
}

/* Not into the L1, which can await fewer lines than the level behind it. */
static inline void prefetch_line(const void *line) {
    __builtin_prefetch(line, 0, 2);
}

/* Fills the line, so that it need not be fetched first, and asks the caches not to keep it. */
static inline void write_around(uint8_t *line) {
#pragma GCC unroll 16
    for (uint8_t *pair = line; pair < line + BOARD_CACHE_LINE; pair += 2 * sizeof(uintptr_t)) {
#if defined(__SSE2__)
        _mm_stream_si128((__m128i *)pair, _mm_set1_epi64x((int64_t)line));
#elif defined(__aarch64__)
        __asm__ volatile("stnp %1, %1, [%0]" : : "r"(pair), "r"(line) : "memory");
#else
        ((volatile uintptr_t *)pair)[0] = ((volatile uintptr_t *)pair)[1] = (uintptr_t)line;
#endif
    }
}
