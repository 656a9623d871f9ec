/* Locates, maps and moves the pages of a coloured region. */
#include "common/features/colours.h"

#include "cache.h"
#include "common/feature.h"
#include "common/features/host_colours.h"
#include "common/port.h"
#include "common/rights.h"
#include "cpu.h"
#include "lib/memory.h"

#define SELECT_L2 2

/* Returns whether the core's real L2 keeps the board file's colours apart. */
static bool colours_match_cache(void) {
    write_sysreg(csselr_el1, SELECT_L2);
    cpu_synchronize();
    uint64_t geometry = read_sysreg(ccsidr_el1);
    uint64_t way = ((geometry >> 13 & 0x7FFF) + 1) << ((geometry & 0x7) + 4);
    return way % COLOURS_SPAN == 0;
}

static unsigned count_colours(uint64_t colours) {
    unsigned count = 0;
    for (; colours != 0; colours &= colours - 1) {
        count++;
    }
    return count;
}

uint64_t colours_capacity(const struct coloured_region *region) {
    return region->size / BOARD_COLOURS * count_colours(region->colours);
}

uint64_t colours_locate(const struct coloured_region *region, uint64_t offset) {
    uint64_t page = offset / STAGE2_PAGE;
    uint64_t colours = region->colours;
    unsigned count = 1 + count_colours(colours & (colours - 1)); /* a region has at least one */
    for (unsigned skipped = 0; skipped < page % count; skipped++) {
        colours &= colours - 1;
    }
    return region->base + page / count * COLOURS_SPAN + __builtin_ctzll(colours) * STAGE2_PAGE +
           offset % STAGE2_PAGE;
}

bool colours_map(struct stage2 *stage2, uint64_t input, const struct coloured_region *region) {
    if (region->colours == ALL_COLOURS) {
        return stage2_map(stage2, (struct stage2_range){input, region->base, region->size,
                                                        STAGE2_BLOCK, STAGE2_RAM});
    }
    for (uint64_t page = region->base; page < region->base + region->size; page += STAGE2_PAGE) {
        if (region->colours >> colour_of(page) & 1) {
            if (!stage2_map(stage2, (struct stage2_range){input, page, STAGE2_PAGE, STAGE2_PAGE,
                                                          STAGE2_RAM})) {
                return false;
            }
            input += STAGE2_PAGE;
        }
    }
    return true;
}

static void move_page(uint64_t to, uint64_t from) {
    if (to != from) {
        cache_flush(memcpy((void *)to, (const void *)from, STAGE2_PAGE), STAGE2_PAGE);
        cache_flush((const void *)from, STAGE2_PAGE);
    }
}

/* The pages are first packed at the start of the region, from the first on, and then spread into
 * the new colours, from the last on. Neither pass overwrites a page that has yet to move. */
void colours_move(const struct coloured_region *from, uint64_t colours, uint64_t size) {
    const struct coloured_region to = {from->base, from->size, colours};
    uint64_t offset = 0;
    for (; offset < size; offset += STAGE2_PAGE) {
        move_page(from->base + offset, colours_locate(from, offset));
    }
    while (offset != 0) {
        offset -= STAGE2_PAGE;
        move_page(colours_locate(&to, offset), from->base + offset);
    }
}

/* Takes a mask of colours, or zero for all, and the bytes of RAM that the partition has in use. */
static int64_t colour(unsigned partition, const uint64_t arguments[3]) {
    uint64_t colours = arguments[0];
    if (colours != rights_colours(partition)) {
        return -JOSTLE_NOT_ALLOWED;
    }
    if (host_has_moved()) {
        return -JOSTLE_HOST_HAS_MOVED;
    }
    if (colours != 0 && !colours_match_cache()) {
        return -JOSTLE_OTHER_CACHE;
    }
    int64_t size = port_colour(partition, colours != 0 ? colours : ALL_COLOURS, arguments[1]);
    if (size >= 0) {
        rights_note_coloured(partition);
    }
    return size;
}

const struct feature colours_feature = {
    .call = JOSTLE_COLOUR, .is_for_any_partition = true, .handle = colour};
