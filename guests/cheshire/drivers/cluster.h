/* The accelerator cluster. Its registers are Jostle's own: docs/papers/sva.md lists them. */
#pragma once

#include <stdbool.h>

#include "board.h"
#include "lib/mmio_wide.h"

enum cluster_register {
    CLUSTER_CORES = BOARD_CLUSTER + 0x00,
    CLUSTER_SIZE = BOARD_CLUSTER + 0x04,
    CLUSTER_START = BOARD_CLUSTER + 0x08,
    CLUSTER_STATUS = BOARD_CLUSTER + 0x0C,
    CLUSTER_CYCLES = BOARD_CLUSTER + 0x10,
    CLUSTER_WAIT_CYCLES = BOARD_CLUSTER + 0x18,
    CLUSTER_FAR = BOARD_CLUSTER + 0x40,
    CLUSTER_NEAR = BOARD_CLUSTER + 0x48,
    CLUSTER_BYTES = BOARD_CLUSTER + 0x4C,
    CLUSTER_ROWS = BOARD_CLUSTER + 0x50,
    CLUSTER_STRIDE = BOARD_CLUSTER + 0x54,
    CLUSTER_MOVE = BOARD_CLUSTER + 0x58,
    CLUSTER_WAIT = BOARD_CLUSTER + 0x5C,
    CLUSTER_WORK = BOARD_CLUSTER + 0x60,
};

/* Functions for the host core. */

static inline uint32_t cluster_cores(void) {
    return mmio_read(CLUSTER_CORES);
}

static inline uint32_t cluster_scratchpad_size(void) {
    return mmio_read(CLUSTER_SIZE);
}

static inline void cluster_start(void (*program)(void *scratchpad)) {
    mmio_write(CLUSTER_START, (uintptr_t)program);
}

static inline bool cluster_is_busy(void) {
    return mmio_read(CLUSTER_STATUS) & 1;
}

static inline bool cluster_has_failed(void) {
    return mmio_read(CLUSTER_STATUS) & 2;
}

/* The last program's duration in the cluster's clocks, and the part spent waiting for DMA. */
static inline uint64_t cluster_cycles(void) {
    return mmio_read_wide(CLUSTER_CYCLES);
}

static inline uint64_t cluster_wait_cycles(void) {
    return mmio_read_wide(CLUSTER_WAIT_CYCLES);
}

/* Functions for the cluster's program, which can reach only the scratchpad and the image's
 * constants. */

/* Rows that lie `stride` bytes apart in memory, and end to end in the scratchpad. */
struct far_rows {
    uint64_t address;
    uint32_t bytes;
    uint32_t rows;
    uint32_t stride;
};

/* Starts a transfer and returns at once. Transfers run one after the other. */
static inline void cluster_move(const void *near, struct far_rows far, bool outwards) {
    mmio_write_wide(CLUSTER_FAR, far.address);
    mmio_write(CLUSTER_NEAR, (uintptr_t)near);
    mmio_write(CLUSTER_BYTES, far.bytes);
    mmio_write(CLUSTER_ROWS, far.rows);
    mmio_write(CLUSTER_STRIDE, far.stride);
    mmio_write(CLUSTER_MOVE, outwards);
}

static inline void cluster_await_transfers(void) {
    mmio_write(CLUSTER_WAIT, 0);
}

/* Accounts for the cycles that the cluster's cores would have worked. The program's own
 * instructions take no time. */
static inline void cluster_work(uint32_t cycles) {
    mmio_write(CLUSTER_WORK, cycles);
}
