/* The budget that MemGuard's sharing cores have given up in the current period. A period is named
 * by the time at which it ends. Nothing is carried into the next, so those cores together never
 * get more in one period than the sum of their budgets. */
#pragma once

#include <stdint.h>

void budget_pool_clear(void);
void budget_pool_give(uint64_t period_end, int64_t events);

/* Returns the events that the caller gets: `wanted`, or what is left. */
int64_t budget_pool_take(uint64_t period_end, int64_t wanted);
