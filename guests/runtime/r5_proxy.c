/* Starts the R5, and acts for it in the shared state. */
#include "runtime/r5_proxy.h"

#include "cache.h"
#include "common/mailbox.h"
#include "runtime/guest.h"
#include "runtime/host.h"
#include "runtime/interrupts.h"
#include "runtime/sync.h"

#define ANSWER_TIMEOUT_HERTZ 10

_Static_assert(POST_STATE == R5_SHARED_POST, "every partition posts the state");

static bool has_started;
static bool r5_is_active;
static volatile bool has_arrived;
static uint32_t releases;
static const char *problem;

static void post(enum r5_post slot, uint32_t value) {
    hypercall(JOSTLE_R5_POST, slot, value, 0);
}

static const char *start(void) {
    if (!guest_is_built(PLAN_FREERTOS_R5)) {
        return GUEST_MISSING_MESSAGE;
    }
    if (!has_started) {
        int64_t result = hypercall(JOSTLE_R5_START, 0, 0, 0);
        if (result < 0) {
            return host_error(result);
        }
        interrupt_arm(GUEST_DOORBELL);
        has_started = true;
    }
    return NULL;
}

void r5_proxy_begin_point(const struct plan_point *point, uint64_t plan_flags) {
    bool is_wanted = plan_job_on(point, R5_PARTITION) != NULL;
    problem = is_wanted ? start() : NULL;
    TEAM->has_r5 = r5_is_active = is_wanted && problem == NULL;
    if (!r5_is_active) {
        return;
    }
    cache_clean(point, (uintptr_t)plan_next(point) - (uintptr_t)point);
    post(POST_POINT, (uintptr_t)point - GUEST_PLAN);
    post(POST_FLAGS, plan_flags);
    r5_proxy_release();
    for (uint64_t start = timer_now(); !has_arrived;) {
        if (timer_now() - start > timer_hertz() / ANSWER_TIMEOUT_HERTZ) {
            panic((uintptr_t)r5_proxy_begin_point,
                  "the R5 does not answer; the FSBL must clock it, and leave it secure");
        }
    }
}

void r5_proxy_end_point(void) {
    r5_is_active = false;
}

const char *r5_proxy_problem(void) {
    return problem;
}

void r5_proxy_await_arrival(void) {
    while (r5_is_active && !has_arrived) {
        cpu_wait_for_event();
    }
}

void r5_proxy_release(void) {
    if (r5_is_active) {
        has_arrived = false;
        r5_proxy_post_state();
        post(POST_RELEASES, ++releases);
    }
}

/* Several partitions may post at once, so each repeats until the posted state is current. */
void r5_proxy_post_state(void) {
    for (uint32_t posted = UINT32_MAX; TEAM->has_r5 && posted != sync_state();) {
        posted = sync_state();
        post(POST_STATE, posted);
    }
}

void sync_handle_doorbell(void) {
    switch (hypercall(JOSTLE_R5_SERVE, 0, 0, 0)) {
    case NOTE_ARRIVED:
        has_arrived = true;
        break;
    case NOTE_WARM:
        sync_count_warm();
        break;
    case NOTE_MEASURED:
        sync_count_measured();
        break;
    case NOTE_STOPPED:
        sync_count_stopped();
        break;
    case NOTE_FAILED:
        sync_fail();
        break;
    case NOTE_MEASURING:
        team_announce(PHASE_MEASURING);
        break;
    case NOTE_TIMING:
        team_announce(PHASE_TIMING);
        break;
    case NOTE_OVER:
        team_announce(PHASE_OVER);
        break;
    default: /* a hypercall, which the host has made */
        break;
    }
}
