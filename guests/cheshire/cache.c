#include "cache.h"

#include "cheshire/drivers/llc.h"
#include "cpu.h"

/* CVA6 empties its data cache as that is switched on again, through a CSR of its own. This is its
 * number in the paper's CVA6; from pulp-v1.0.0 on, it is 0x7C1. */
void cache_flush_l1(void) {
    __asm__ volatile("fence; csrwi 0x701, 0; csrwi 0x701, 1" : : : "memory");
}

void cache_clean(const void *start, size_t size) {
    (void)start;
    if (size != 0) {
        cpu_complete_accesses();
        llc_flush(BOARD_LLC);
    }
}

void cache_flush(const void *start, size_t size) {
    cache_flush_l1();
    cache_clean(start, size);
}
