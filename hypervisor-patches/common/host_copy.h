/* A copy of the host in pages of some colours. It works from the translation tables alone, so it
 * needs no help from a host's allocator: the copied tables map the same virtual addresses to copies
 * of the host's pages. The originals stay as they are, and the host returns to them afterwards. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/features/colours.h"

#define HOST_COPY_PAGES  2048
#define HOST_COPY_TABLES 256

struct page_pair {
    uint64_t original;
    uint64_t copy;
};

/* A tree of translation tables with the 4 KiB granule. */
struct table_tree {
    uint64_t root; /* a physical address */
    unsigned first_level;
    unsigned root_entries; /* at most 512 */
};

struct host_copy {
    struct coloured_region pool;
    uint64_t used; /* in bytes of the pool's coloured pages */
    bool has_overflowed;
    /* The host's pages. Their contents are not yet copied, as the host is still running in them. */
    uint64_t page_count;
    struct page_pair pages[HOST_COPY_PAGES];
    uint64_t table_count;
    struct page_pair tables[HOST_COPY_TABLES];
};

void host_copy_begin(struct host_copy *copy, struct coloured_region pool);

/* Each of these copies a core's tables and returns the new root, which is of no use once the copy
 * has overflowed. What cores share stays shared. */
uint64_t host_copy_guest_tables(struct host_copy *copy, struct table_tree guest);
uint64_t host_copy_own_tables(struct host_copy *copy, struct table_tree own, uint64_t guest_root);
