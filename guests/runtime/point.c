/* Runs one point: configure, set up, warm the stressors, measure the victim, stop, report. */
#include "runtime/point.h"

#include <inttypes.h>

#include "runtime/core_jobs.h"
#include "runtime/dma.h"
#include "runtime/hangs.h"
#include "runtime/heap.h"
#include "runtime/host.h"
#include "runtime/interrupts.h"
#include "runtime/job.h"
#include "runtime/output.h"
#include "runtime/r5_proxy.h"
#include "runtime/rights.h"
#include "runtime/sync.h"

/* The watchdog's limit. Set-up and measurement may each take the timeout, and as long again before
 * a core counts as stuck. */
#define TIMEOUTS_IN_A_POINT 4
#define CONFIGURING_US      50000

/* Longer than a display's vertical blanking, in which it reads nothing: 0.79 ms in U-Boot's mode. */
#define WATCH_US 1000

/* Makes the plan's hypercalls of this stage, and returns the first error. All of them are made,
 * since one may lift a limit. */
static int64_t make_calls(const struct plan_point *point, enum plan_stage stage) {
    int64_t error = 0;
    for (uint32_t index = 0; index < point->call_count; index++) {
        const struct plan_call *each = &plan_calls(point)[index];
        if (each->stage == stage) {
            int64_t result =
                hypercall(each->call, each->arguments[0], each->arguments[1], each->arguments[2]);
            error = error == 0 && result < 0 ? result : error;
        }
    }
    return error;
}

/* Reports DRAM traffic that goes on while every core waits and no master is claimed. */
static void watch_idle_dram(const struct plan_point *point) {
    if (hypercall(JOSTLE_WATCH_DRAM, 0, 0, 0) < 0) {
        return;
    }
    uint64_t start = timer_now();
    deadline_set(WATCH_US);
    while (!deadline_passed()) {
        cpu_wait_for_event();
    }
    deadline_clear();
    int64_t bytes = hypercall(JOSTLE_FOREIGN_TRAFFIC, 0, 0, 0);
    if (bytes > 0) {
        record("foreign %u %" PRIu64 " %" PRIu64, point->number, (uint64_t)bytes,
               timer_now() - start);
    }
}

static void configure(const struct plan_point *point) {
    hypercall(JOSTLE_WATCHDOG, TIMEOUTS_IN_A_POINT * point->timeout_us + CONFIGURING_US, 0, 0);
    record("begin %u %" PRIx64 " %" PRIu64 " %" PRIx64, point->number, point->seed, timer_hertz(),
           point->tag);
    int64_t result = hypercall(JOSTLE_CONFIGURE, point->settings, point->broker, point->number);
    if (result >= 0) {
        result = rights_announce(point);
    }
    if (result >= 0) {
        result = make_calls(point, PLAN_BEFORE_SET_UP);
    }
    if (result < 0) {
        record("void %u board cannot be configured: %s", point->number, host_error(result));
    }
    watch_idle_dram(point);
    hypercall(JOSTLE_SEAL, point->timeout_us, 0, 0);
    TEAM->sealed_at = timer_now();
    const char *r5_problem = r5_proxy_problem();
    if (r5_problem != NULL) {
        record("void %u %s %s", point->number, plan_job_on(point, BOARD_CORES)->label, r5_problem);
    }
    TEAM->failed = result < 0 || r5_problem != NULL;
    TEAM->warm_stressors = 0;
    TEAM->victims_left = TEAM->victims_running = plan_count(point, PLAN_VICTIM, 0);
    TEAM->milestones = 0;
    TEAM->window_opened_at = 0;
    TEAM->phase = PHASE_WARMING;
}

static void apply_colours(const struct plan_point *point, unsigned partition) {
    int64_t result = heap_colour(point->cores[partition].colours);
    if (result < 0) {
        record("void %u core %u cannot be coloured: %s", point->number, partition,
               host_error(result));
        sync_fail();
    }
}

static void regulate(const struct plan_point *point, enum plan_stage stage) {
    int64_t error = make_calls(point, stage);
    if (error < 0) {
        record("void %u board cannot be regulated: %s", point->number, host_error(error));
        sync_fail();
    }
}

void run_point(const struct plan_point *point, unsigned partition, uint64_t plan_flags) {
    jobs_begin_point();
    dma_forget_buffers();
    hangs_set_timeout(point->timeout_us);
    sync_barrier();
    if (partition == JOSTLE_CONTROL_PARTITION) {
        configure(point);
    }
    sync_barrier();

    if (partition < BOARD_CORES) {
        apply_colours(point, partition);
    }
    deadline_set(point->timeout_us);
    core_jobs_set_up(point, partition, plan_flags & PLAN_UNTIMED);
    deadline_clear();
    output_send_so_far();
    sync_barrier();

    if (partition == JOSTLE_CONTROL_PARTITION) {
        if (hypercall(JOSTLE_CHECK_COLOURS, 0, 0, 0) < 0) {
            sync_fail(); /* the host has said why */
        }
        regulate(point, PLAN_BEFORE_RUN);
    }
    sync_barrier();
    core_jobs_run();
    if (partition == JOSTLE_CONTROL_PARTITION) {
        /* Lift the budgets before the barrier, or a stalled core would wait out its period. A
         * victim's last job still needs them. */
        while (TEAM->victims_running != 0 && !TEAM->failed) {
            cpu_wait_for_event();
        }
        regulate(point, PLAN_AFTER_RUN);
    }
    sync_barrier();

    if (partition == JOSTLE_CONTROL_PARTITION) {
        regulate(point, PLAN_BEFORE_REPORT);
    }
    /* The cores report in turn, so that the log's order does not depend on their timing. */
    for (unsigned turn = 0; turn < SYNC_CORES; turn++) {
        if (turn == partition) {
            core_jobs_report();
        }
        sync_barrier();
    }
    hangs_set_timeout(0);
    deadline_clear();
    if (partition == JOSTLE_CONTROL_PARTITION) {
        if (TEAM->failed) { /* in case the guest that said so gave no reason */
            record("void %u board ended the point early, as a guest marked it as failed",
                   point->number);
        }
        TEAM->sealed_at = 0;
        record("end %u", point->number);
        hypercall(JOSTLE_WATCHDOG, 0, 0, 0);
    }
}
