/* Implements hangs.h. */
#include "runtime/hangs.h"

#include "lib/format.h"
#include "runtime/host.h"
#include "runtime/team.h"

#define LEAST_GRACE_HERTZ 100
#define MOST_DIVISOR      8

static unsigned partition;
static uint64_t timeout; /* in ticks; zero between points */

/* The calls since the deadline was set. */
static struct {
    uint64_t count;
    uint64_t began_at; /* when the first began */
} calls;

static uint64_t least_grace(void) {
    return timer_hertz() / LEAST_GRACE_HERTZ;
}

static void publish(uint64_t interrupt_due_at) {
    if (timeout != 0 && partition < BOARD_CORES) {
        TEAM->interrupt_due_at[partition] = interrupt_due_at;
    }
}

void hangs_set_timeout(uint64_t microseconds) {
    partition = timeout == 0 ? this_partition() : partition;
    timeout = microseconds * (timer_hertz() / 1000) / 1000;
}

void hangs_note_call(void) {
    if (calls.count++ == 0) {
        calls.began_at = timer_now();
    }
}

void hangs_note_deadline(uint64_t at) {
    calls.count = 0;
    publish(at != HANG_NEVER ? at : 0);
}

/* A first call hangs once it has lasted for the timeout. When a later one began is not known, since
 * reading the timer would slow each step. It gets twice the time of an average call, within the
 * bounds of an eighth of the timeout and the whole of it. */
uint64_t hangs_grant_grace(uint64_t now) {
    uint64_t at =
        calls.count != 0 && calls.began_at + timeout > now ? calls.began_at + timeout : now;
    if (calls.count > 1) {
        at += timeout / (calls.count / 2 < MOST_DIVISOR ? calls.count / 2 : MOST_DIVISOR);
    }
    publish(at + least_grace());
    return at + least_grace();
}

/* No deadline passes while a victim measures, so this disturbs none with its checks. */
uint64_t hangs_check_other_cores(void) {
    if (timeout == 0 || partition >= BOARD_CORES || BOARD_CORES == 1) {
        return HANG_NEVER;
    }
    uint64_t now = timer_now();
    uint64_t next = now + timeout;
    /* Until the point has lasted for its timeout, the host lets no core interrupt another. */
    uint64_t sealed_at = TEAM->sealed_at;
    bool may_interrupt = sealed_at != 0 && sealed_at + timeout + least_grace() <= now;
    for (unsigned core = 0; core < BOARD_CORES; core++) {
        uint64_t due = TEAM->interrupt_due_at[core];
        if (may_interrupt && due != 0 && due + least_grace() <= now) {
            hypercall(JOSTLE_INTERRUPT_STUCK, core, 0, 0);
        }
        next = due != 0 && due < next ? due : next;
    }
    return (next + least_grace() > now ? next : now) + least_grace();
}

void hangs_report(struct place place, bool has_masked_interrupts) {
    char cause[JOSTLE_MAX_RECORD];
    format(cause, sizeof cause,
           "a workload hangs%s: it is stuck long after the point's timeout, or needs a larger one",
           has_masked_interrupts ? " with interrupts masked" : "");
    struct trace trace = trace_from(place);
    panic_at(&trace, cause);
}
