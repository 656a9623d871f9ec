/* Counts a core's cache events with the PMU, and reports them with its MemGuard statistics. */
#include "runtime/observer.h"

#include "board.h"
#include "pmu.h"
#include "runtime/heap.h"
#include "runtime/host.h"
#include "runtime/sync.h"

static const struct {
    enum pmu_event event;
    const char *name;
} traffic[] = {
    {PMU_L1_REFILLS, "l1_refills"},
    {PMU_L2_REFILLS, "l2_refills"},
    {PMU_L2_WRITE_BACKS, "l2_write_backs"},
    {PMU_BUS_ACCESSES, "bus_accesses"},
};

#define COUNTERS       (sizeof traffic / sizeof *traffic)
#define BUS_WIDTH      16
#define NS_IN_A_SECOND 1000000000UL

static struct plan_core core;
static uint32_t counts[COUNTERS];
static bool counted[COUNTERS];
static bool overflowed;
static uint64_t ticks;

/* Each is aligned so as to lie in one page, since coloured pages are not contiguous. */
static _Alignas(64) struct jostle_regulation regulation;
static _Alignas(256) uint32_t pages_by_colour[BOARD_COLOURS];

void observer_prepare(const struct plan_core *planned) {
    core = *planned;
    overflowed = false;
    if (core.observed) {
        for (unsigned counter = 0; counter < COUNTERS; counter++) {
            pmu_start(counter, traffic[counter].event);
        }
        write_sysreg(pmcr_el0, PMCR_ENABLE);
    }
}

static void take_regulation(void) {
    if (core.budget != 0) {
        hypercall(JOSTLE_REGULATION, guest_address(&regulation), 0, 0);
    }
}

/* A workload that sets a counter to another event has taken it over. */
static bool is_ours(unsigned counter) {
    return pmu_event_of(counter) == traffic[counter].event;
}

void observer_begin(void) {
    take_regulation();
    for (unsigned counter = 0; core.observed && counter < COUNTERS; counter++) {
        if (is_ours(counter)) {
            pmu_write(counter, 0);
        }
    }
    ticks = sync_window_start(core.budget != 0);
}

void observer_end(void) {
    ticks = ticks_since(ticks);
    for (unsigned counter = 0; core.observed && counter < COUNTERS; counter++) {
        counts[counter] = pmu_read(counter);
        counted[counter] = is_ours(counter);
        overflowed |= counted[counter] && pmu_has_overflowed(counter);
    }
    take_regulation();
}

static uint64_t count_so_far(unsigned counter) {
    return core.observed && is_ours(counter) ? pmu_read(counter) : 0;
}

/* A stream of writes refills nothing. On the bus, a line may be both read and written back. */
uint64_t observer_misses(void) {
    uint64_t refills = count_so_far(0);
    uint64_t lines_on_bus = count_so_far(COUNTERS - 1) * BUS_WIDTH / BOARD_CACHE_LINE / 2;
    return refills > lines_on_bus ? refills : lines_on_bus;
}

static uint64_t in_units(uint64_t events) {
    return (events + core.unit - 1) / core.unit;
}

static void report_regulation(struct job *job) {
    uint64_t period = (core.period_ns * timer_hertz() + NS_IN_A_SECOND / 2) / NS_IN_A_SECOND;
    job_report(job, "memguard_budget", in_units(core.budget));
    job_report(job, "memguard_periods", regulation.periods);
    job_report(job, "memguard_ticks", regulation.periods * period);
    job_report(job, "memguard_events", in_units(regulation.events));
    job_report(job, "memguard_worst_period", in_units(regulation.worst_period));
    job_report(job, "memguard_stalled_periods", regulation.stalled_periods);
    job_report(job, "memguard_stalled_ticks", regulation.stalled_ticks);
    if (regulation.borrowed != 0) {
        job_report(job, "memguard_borrowed", in_units(regulation.borrowed));
    }
    if (core.event == PMU_BUS_ACCESSES) {
        job_report(job, "memguard_bus_accesses", regulation.events);
    }
}

bool observer_overflowed(void) {
    return overflowed;
}

void observer_report(struct job *job) {
    if (core.budget != 0) {
        report_regulation(job);
    }
    if (core.observed) {
        job_report(job, "observed_ticks", ticks);
        for (unsigned counter = 0; counter < COUNTERS; counter++) {
            if (counted[counter]) {
                job_report(job, traffic[counter].name, counts[counter]);
            }
        }
    }
    if (core.observed || core.colours != 0) {
        heap_count_colours(pages_by_colour);
        job_report_series(job, "pages_by_colour", pages_by_colour, BOARD_COLOURS);
    }
}
