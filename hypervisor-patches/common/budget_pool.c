/* Implements budget_pool.h. */
#include "common/budget_pool.h"

#include "board.h"
#include "lib/lock.h"

static struct {
    _Alignas(BOARD_CACHE_LINE) atomic_flag lock;
    uint64_t period_end;
    int64_t events;
} pool;

void budget_pool_clear(void) {
    lock(&pool.lock);
    pool.period_end = 0;
    unlock(&pool.lock);
}

void budget_pool_give(uint64_t period_end, int64_t events) {
    lock(&pool.lock);
    if (period_end > pool.period_end) {
        pool.period_end = period_end;
        pool.events = 0;
    }
    pool.events += period_end == pool.period_end ? events : 0;
    unlock(&pool.lock);
}

int64_t budget_pool_take(uint64_t period_end, int64_t wanted) {
    lock(&pool.lock);
    int64_t left = period_end == pool.period_end ? pool.events : 0;
    int64_t taken = wanted < left ? wanted : left;
    pool.events -= taken;
    unlock(&pool.lock);
    return taken;
}
