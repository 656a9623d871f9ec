/* The kernel's record of every context switch of the programs, as CSV. It has events of its own and
 * steers nothing, so it can show whether the rule held. */
#pragma once

#include <stdint.h>

void trace_start(void);
/* Returns how many records are missing: lost by the kernel, or beyond the limit. */
uint64_t trace_finish(void);
