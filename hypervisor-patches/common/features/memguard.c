/* MemGuard's regulator for each core, built on one PMU counter and the EL2 timer. */
#include "common/features/memguard.h"

#include "board.h"
#include "common/budget_pool.h"
#include "common/counters.h"
#include "common/feature.h"
#include "common/port.h"
#include "lib/lock.h"
#include "pmu.h"

#define TIMER_ENABLE   1
#define NS_IN_A_SECOND 1000000000UL
#define LAST_EVENT     0x3FF
/* The approximate cycles that entering and leaving a stall take, while the counter is off. */
#define CYCLES_OF_A_STALL 300
/* A core borrows this part of its budget at a time. Smaller portions would cost more interrupts. */
#define PORTIONS 4

struct setting {
    uint32_t event;
    uint32_t budget;
    uint64_t period; /* in timer ticks */
    enum jostle_sharing sharing;
};

static struct regulator {
    _Alignas(BOARD_CACHE_LINE) atomic_flag request_lock;
    atomic_bool has_request;
    struct setting request; /* set by any core, and applied by the regulated one */

    struct setting setting;
    unsigned counter;
    uint32_t preset;        /* the counter's value when it was last set */
    uint32_t spent_earlier; /* the events of this period before that */
    uint32_t borrowed;      /* in this period */
    int64_t credit;         /* the events that the core may cause in this period */
    uint64_t refill;        /* the time at which the period ends */
    uint64_t stalled_since; /* zero if the core is not stalled */
    bool is_partial;        /* regulation began mid-period, with a share of the budget */
    struct jostle_regulation statistics;
} regulators[BOARD_CORES];

int64_t memguard_set(uint64_t core, uint64_t event, uint64_t budget, uint64_t period_ns,
                     uint64_t sharing) {
    bool can_enforce = budget >= BOARD_MEMGUARD_LEAST_BUDGET && budget <= INT32_MAX &&
                       period_ns >= BOARD_MEMGUARD_SHORTEST_PERIOD_NS &&
                       period_ns <= NS_IN_A_SECOND && event <= LAST_EVENT &&
                       sharing <= JOSTLE_GROUP_BUDGET;
    if (core >= BOARD_CORES || (budget != 0 && !can_enforce)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    struct regulator *regulator = &regulators[core];
    uint64_t period = (period_ns * timer_hertz() + NS_IN_A_SECOND / 2) / NS_IN_A_SECOND;
    lock(&regulator->request_lock);
    regulator->request = (struct setting){event, budget, period, sharing};
    regulator->has_request = true;
    unlock(&regulator->request_lock);
    port_kick(core);
    return 0;
}

void memguard_init(unsigned core) {
    regulators[core].counter = counters_reserve(core);
    write_sysreg(cnthp_ctl_el2, 0);
}

/* Makes the counter overflow after this many more events, or never if there are none. */
static void set_counter(struct regulator *regulator, int64_t events) {
    regulator->preset = events > 0 ? (uint32_t)-events : 0;
    /* Clear the flag before the preset: the counter runs on, and may overflow at once. */
    pmu_select(regulator->counter);
    write_sysreg(pmovsclr_el0, 1U << regulator->counter);
    write_sysreg(pmxevcntr_el0, regulator->preset);
}

/* Periods are aligned to the system counter, so that cores are refilled together. */
static uint64_t end_of_period(const struct regulator *regulator, uint64_t now) {
    return now - now % regulator->setting.period + regulator->setting.period;
}

static void begin_period(struct regulator *regulator, int64_t credit, uint64_t now) {
    regulator->credit = credit;
    regulator->spent_earlier = regulator->borrowed = 0;
    regulator->stalled_since = credit > 0 ? 0 : now;
    regulator->refill = end_of_period(regulator, now);
    set_counter(regulator, credit);
    write_sysreg(cnthp_cval_el2, regulator->refill);
}

static uint32_t spent_by(const struct regulator *regulator) {
    return regulator->spent_earlier + pmu_read(regulator->counter) - regulator->preset;
}

static int64_t larger(int64_t first, int64_t second) {
    return first > second ? first : second;
}

static int64_t portion_of(const struct setting *setting) {
    return larger(setting->budget / PORTIONS, BOARD_MEMGUARD_LEAST_BUDGET);
}

/* Gives the pool what the core will hardly need of its credit, going by the period that has ended.
 * Returns the rest. A core that was stalled might have used any amount. */
static int64_t share(const struct regulator *regulator, int64_t credit, uint32_t spent,
                     uint64_t now) {
    int64_t kept = regulator->stalled_since != 0
                       ? credit
                       : larger((int64_t)spent + spent / PORTIONS, BOARD_MEMGUARD_LEAST_BUDGET);
    if (regulator->setting.sharing == JOSTLE_GROUP_BUDGET &&
        kept > portion_of(&regulator->setting)) {
        kept = portion_of(&regulator->setting);
    }
    if (regulator->setting.sharing == JOSTLE_FIXED_BUDGET || kept >= credit) {
        return credit;
    }
    budget_pool_give(end_of_period(regulator, now), credit - kept);
    return kept;
}

/* Returns whether the pool lets the core run on. What it has overrun is paid first. */
static bool borrow(struct regulator *regulator) {
    if (regulator->setting.sharing == JOSTLE_FIXED_BUDGET) {
        return false;
    }
    int64_t wanted = spent_by(regulator) - regulator->credit + portion_of(&regulator->setting);
    int64_t taken = budget_pool_take(regulator->refill, wanted);
    regulator->credit += taken;
    regulator->borrowed += taken;
    regulator->spent_earlier = spent_by(regulator);
    set_counter(regulator, regulator->credit - regulator->spent_earlier);
    return regulator->credit > regulator->spent_earlier;
}

static void record_period(struct regulator *regulator, uint32_t spent, uint64_t missed,
                          uint64_t now) {
    struct jostle_regulation *statistics = &regulator->statistics;
    statistics->periods += 1 + missed;
    statistics->events += spent;
    /* A core may have taken back what it gave, or more than it came to use. */
    int64_t beyond_own = larger((int64_t)spent - regulator->setting.budget, 0);
    statistics->borrowed += beyond_own < regulator->borrowed ? beyond_own : regulator->borrowed;
    statistics->worst_period = spent > statistics->worst_period ? spent : statistics->worst_period;
    if (regulator->stalled_since != 0) {
        statistics->stalled_periods += 1 + missed;
        statistics->stalled_ticks += now - regulator->stalled_since;
    }
}

static void end_period(struct regulator *regulator, uint64_t now) {
    int64_t budget = regulator->setting.budget;
    bool slept = regulator->stalled_since != 0 && regulator->setting.event == PMU_CYCLES;
    uint32_t spent = spent_by(regulator) + (slept ? CYCLES_OF_A_STALL : 0);
    uint64_t missed = (now - regulator->refill) / regulator->setting.period;

    if (!regulator->is_partial) {
        record_period(regulator, spent, missed, now);
    }
    regulator->is_partial = false;
    int64_t left = regulator->credit - spent + (int64_t)missed * budget;
    begin_period(regulator, share(regulator, (left < 0 ? left : 0) + budget, spent, now), now);
}

static void apply_request(struct regulator *regulator, uint64_t now) {
    lock(&regulator->request_lock);
    regulator->setting = regulator->request;
    regulator->has_request = false;
    unlock(&regulator->request_lock);

    uint32_t counter = 1U << regulator->counter;
    if (regulator->setting.budget == 0) {
        write_sysreg(cnthp_ctl_el2, 0);
        write_sysreg(pmcntenclr_el0, counter);
        write_sysreg(pmintenclr_el1, counter);
        regulator->stalled_since = 0;
    } else {
        uint64_t period = regulator->setting.period;
        uint64_t rest = period - now % period;
        regulator->is_partial = rest != period;
        begin_period(regulator, (int64_t)(regulator->setting.budget * rest / period), now);
        pmu_start(regulator->counter, regulator->setting.event | PMU_COUNTS_EL2);
        write_sysreg(pmintenset_el1, counter);
        write_sysreg(cnthp_ctl_el2, TIMER_ENABLE);
    }
}

/* This acts on the state, not on which interrupt came, so a late or spurious one is harmless. */
void memguard_interrupt(unsigned core) {
    struct regulator *regulator = &regulators[core];
    if (regulator->stalled_since != 0) {
        write_sysreg(pmcntenset_el0, 1U << regulator->counter);
    }
    uint64_t now = read_sysreg(cntpct_el0);
    if (regulator->has_request) {
        apply_request(regulator, now);
    } else if (regulator->setting.budget != 0 && now >= regulator->refill) {
        end_period(regulator, now);
    } else if (regulator->setting.budget != 0 && pmu_has_overflowed(regulator->counter)) {
        write_sysreg(pmovsclr_el0, 1U << regulator->counter);
        cpu_synchronize();
        /* The flag may be the last period's, raised just as this one began. */
        if (regulator->stalled_since == 0 && spent_by(regulator) >= regulator->credit &&
            !borrow(regulator)) {
            regulator->stalled_since = now;
        }
    }
    /* A stall must cost no budget, or it might never end: WFI may count cycles, and may return at
     * once while the guest has an interrupt pending. */
    if (regulator->stalled_since != 0) {
        write_sysreg(pmcntenclr_el0, 1U << regulator->counter);
    }
    cpu_synchronize(); /* so that the lines are low before the host ends the interrupt */
}

bool memguard_is_stalled(unsigned core) {
    return regulators[core].stalled_since != 0;
}

struct jostle_regulation memguard_take_statistics(unsigned core) {
    struct jostle_regulation taken = regulators[core].statistics;
    regulators[core].statistics = (struct jostle_regulation){0};
    return taken;
}

static int64_t regulate(unsigned partition, const uint64_t arguments[3]) {
    (void)partition;
    return memguard_set(arguments[0] & 0xFF, (uint32_t)arguments[0] >> 8, arguments[1],
                        arguments[2], arguments[0] >> 32);
}

static int64_t reset(void) {
    budget_pool_clear();
    return 0;
}

const struct feature memguard_feature = {
    .call = JOSTLE_REGULATE, .handle = regulate, .reset = reset};
