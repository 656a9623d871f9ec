/* The cluster's view of memory. Under the IOMMU it uses the core's own pointers, and without it
 * physical addresses. Either way it ends up in the alias of DRAM that bypasses the LLC.
 * Results are those of the hypercalls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct translation_counts {
    uint64_t requests;
    uint64_t misses;
    uint64_t walks;
    uint64_t walk_cycles;
};

/* Forgets every mapping. */
int64_t translation_configure(uint64_t settings);
bool translation_is_on(void);

int64_t translation_map(uint64_t address, uint64_t size);
int64_t translation_unmap(uint64_t address, uint64_t size);
int64_t translation_invalidate(void);

/* Since the point began. */
struct translation_counts translation_counts(void);

/* Puts the oldest fault record into words. False if there is none. */
bool translation_describe_fault(char *text, size_t size);
