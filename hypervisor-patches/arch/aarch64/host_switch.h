/* Changes the pages in which EL2 runs, on all cores at once. */
#pragma once

#include <stdint.h>

/* It must lie outside the pages that move, at the same address under both tables. host_switch.S
 * knows its layout. */
struct host_switch {
    uint32_t arrived;  /* the cores that have stopped */
    uint32_t released; /* changes when the pages have been copied */
    uint64_t followers;
    const uint64_t *sources; /* every second word is a page's physical address */
    const uint64_t *destinations;
    uint64_t page_count;
};

/* Every core calls this, and one of them leads. The leader copies the pages under the tables at
 * `original`, while the others wait. All return under the tables at `next`. */
void host_switch(struct host_switch *shared, uint64_t original, uint64_t next, uint64_t leads);

/* Returns the physical page of an address of EL2's, as the core's MMU gives it. */
uint64_t host_translate(const volatile void *address);
