/* Shared budgets, with cores that want a random number of events in each period. */
#include <stdlib.h>

#include "board.h"
#include "common/budget_pool.h"
#include "common/counters.h"
#include "common/features/memguard.h"
#include "cpu.h"
#include "unit.h"

#define BUDGET 1000
#define PERIOD 3000 /* ticks of 10 ns */
#define VICTIM 0    /* it has a fixed budget, and the other cores share */
#define GREEDY 100000

static uint32_t counters[BOARD_CORES]; /* the fakes have one set of registers for all cores */

static void interrupt(unsigned core) {
    write_sysreg(pmxevcntr_el0, counters[core]);
    write_sysreg(pmovsclr_el0, UINT32_MAX);
    memguard_interrupt(core);
    counters[core] = read_sysreg(pmxevcntr_el0);
}

static void start(enum jostle_sharing sharing) {
    write_sysreg(cntpct_el0, PERIOD);
    budget_pool_clear();
    for (unsigned core = 0; core < BOARD_CORES; core++) {
        write_sysreg(pmcr_el0, 6 << 11);
        counters_init(core);
        memguard_init(core);
        memguard_set(core, 0x19, BUDGET, 30000, core == VICTIM ? JOSTLE_FIXED_BUDGET : sharing);
        interrupt(core);
    }
}

static unsigned late_core = BOARD_CORES; /* it starts when all others are done */

/* The cores spend in a random order, until each has what it wants or is stalled. */
static void run_period(const unsigned wanted[BOARD_CORES], unsigned got[BOARD_CORES]) {
    memset(got, 0, BOARD_CORES * sizeof *got);
    for (unsigned done = 0; done != (1U << BOARD_CORES) - 1;) {
        unsigned core = random() % BOARD_CORES;
        if (core == late_core && (done | 1U << core) != (1U << BOARD_CORES) - 1) {
            continue;
        }
        if (got[core] == wanted[core] || memguard_is_stalled(core)) {
            done |= 1U << core;
        } else if (got[core]++, ++counters[core] == 0) {
            interrupt(core);
        }
    }
    write_sysreg(cntpct_el0, read_sysreg(cntpct_el0) + PERIOD);
    for (unsigned core = 0; core < BOARD_CORES; core++) {
        interrupt(core);
    }
}

TEST(sharing_never_passes_the_sum_of_the_budgets_nor_touches_a_fixed_one) {
    for (unsigned seed = 0; seed < 40; seed++) {
        srandom(seed);
        start(seed % 2 == 0 ? JOSTLE_RECLAIMED_BUDGET : JOSTLE_GROUP_BUDGET);
        for (unsigned period = 0; period < 30; period++) {
            unsigned wanted[BOARD_CORES], got[BOARD_CORES];
            for (unsigned core = 0; core < BOARD_CORES; core++) {
                wanted[core] = random() % 3 == 0 ? GREEDY : random() % (BUDGET >> random() % 5);
            }
            run_period(wanted, got);
            assert_int_equal(got[VICTIM], wanted[VICTIM] < BUDGET ? wanted[VICTIM] : BUDGET);
            assert_in_range(got[1] + got[2] + got[3], 0, 3 * BUDGET);
        }
    }
}

TEST(a_hungry_core_gets_what_the_others_leave_but_not_what_the_victim_leaves) {
    const unsigned wanted[] = {0, GREEDY, 200, 0};
    unsigned got[BOARD_CORES];
    for (int sharing = JOSTLE_FIXED_BUDGET; sharing <= JOSTLE_GROUP_BUDGET; sharing++) {
        start(sharing);
        run_period(wanted, got);
        run_period(wanted, got);
        /* The modest core keeps a quarter more than it used, and the idle one the least budget. */
        assert_int_equal(got[1], sharing == JOSTLE_FIXED_BUDGET ? BUDGET : 3 * BUDGET - 250 - 50);
        assert_int_equal(got[2], 200);
    }
}

TEST(a_core_that_lent_too_much_has_its_whole_budget_in_the_next_period) {
    unsigned got[BOARD_CORES];
    start(JOSTLE_RECLAIMED_BUDGET);
    late_core = 2;
    run_period((unsigned[]){0, GREEDY, 0, GREEDY}, got);
    run_period((unsigned[]){0, GREEDY, GREEDY, GREEDY}, got);
    assert_int_equal(got[2], BOARD_MEMGUARD_LEAST_BUDGET);
    run_period((unsigned[]){0, GREEDY, GREEDY, GREEDY}, got);
    assert_int_equal(got[2], BUDGET);
}

RUN_TESTS(CASE(sharing_never_passes_the_sum_of_the_budgets_nor_touches_a_fixed_one),
          CASE(a_hungry_core_gets_what_the_others_leave_but_not_what_the_victim_leaves),
          CASE(a_core_that_lent_too_much_has_its_whole_budget_in_the_next_period))
