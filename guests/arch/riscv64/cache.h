/* The core has no maintenance by address, so each of these acts on a whole cache. The board
 * defines them. */
#pragma once

#include <stddef.h>

/* Before a master that bypasses the LLC reads what the core wrote. */
void cache_clean(const void *start, size_t size);

/* Both caches: before such a master writes, and before the core reads the result. */
void cache_flush(const void *start, size_t size);

/* The L1 alone. It is written through, so this only forgets. */
void cache_flush_l1(void);
