/* Cache colouring. A page's colour is the part of its address that also indexes the L2, so pages
 * of different colours never evict each other. A set of colours is a bit mask. */
#pragma once

#include "board.h"
#include "common/stage2.h"

#define ALL_COLOURS  (UINT64_MAX >> (64 - BOARD_COLOURS))
#define COLOURS_SPAN (BOARD_COLOURS * STAGE2_PAGE) /* a page of each colour */

/* The pages of some colours, within a region that starts on colour 0. */
struct coloured_region {
    uint64_t base;
    uint64_t size;
    uint64_t colours;
};

static inline unsigned colour_of(uint64_t physical) {
    return physical / STAGE2_PAGE % BOARD_COLOURS;
}

/* Returns the number of bytes in the region's colours. */
uint64_t colours_capacity(const struct coloured_region *region);

/* Returns the physical address of the byte at `offset` in the region's coloured pages. */
uint64_t colours_locate(const struct coloured_region *region, uint64_t offset);

/* Maps the region's coloured pages contiguously, starting at the guest address `input`. */
bool colours_map(struct stage2 *stage2, uint64_t input, const struct coloured_region *region);

/* Moves the first `size` bytes of `from` into other colours of the same region. */
void colours_move(const struct coloured_region *from, uint64_t colours, uint64_t size);
