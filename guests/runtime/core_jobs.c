/* Steps a core's jobs: warms the stressors, starts the victims, and watches their progress. */
#include "runtime/core_jobs.h"

#include "runtime/guards.h"
#include "runtime/guest.h"
#include "runtime/interrupts.h"
#include "runtime/job.h"
#include "runtime/observer.h"
#include "runtime/progress.h"
#include "runtime/sync.h"
#include "runtime/warm_up.h"

static struct slot {
    struct running_job running;
    struct progress progress; /* a victim has none */
    /* The phase in which a stressor's window opened, which is the time in which the victims
     * measure. It is PHASE_WARMING until then. */
    enum phase opened_in;
    bool is_counted;     /* among the warm stressors, or the victims that start first */
    bool is_done;        /* a victim has returned STEP_DONE */
    bool is_waiting;     /* a hosted job's last step was STEP_WAITING */
    unsigned waits_from; /* interrupts_served() before that step */
    uint64_t started_at; /* when a victim took its first step */
    uint64_t ended_at;   /* when a victim or a partner returned STEP_DONE */
    struct slot *next;   /* among those that are being stepped */
} slots[PLAN_CORE_JOBS];

#define for_each_slot(name)                                                                        \
    for (struct slot * (name) = slots; (name) < slots + slot_count; (name)++)

static unsigned slot_count;
static const struct plan_point *point;
static bool is_untimed;
static uint64_t budget_period; /* this core's MemGuard period in ticks; zero for none */
static unsigned stressor_count, early_victim_count;
static uint64_t victims_start_at; /* zero until the stressors are warm */
static uint64_t over_at;

static uint64_t period_ticks(const struct plan_core *core) {
    return core->budget != 0 ? ticks_in(core->period_ns * 1000ULL) : 0;
}

static enum plan_role role_of(const struct slot *slot) {
    return slot->running.plan->role;
}

static void count_as_ready(struct slot *slot) {
    slot->is_counted = true;
    sync_count_warm();
}

/* A hosted job that waits is left alone, so that it takes nothing from the core's own job. */
static enum step take_step(struct slot *slot) {
    if (!slot->running.job.is_hosted) {
        return job_step(&slot->running);
    }
    unsigned served = interrupts_served();
    if (slot->is_waiting && slot->waits_from == served) {
        return STEP_WAITING;
    }
    enum step step = job_step(&slot->running);
    slot->is_waiting = step == STEP_WAITING;
    slot->waits_from = served;
    return step;
}

/* Has a hosted stressor bring its progress up to date. Its hardware never waited for a budget. */
static void open_window(struct slot *slot) {
    bool is_hosted = slot->running.job.is_hosted;
    if (is_hosted && slot->is_counted && !TEAM->failed) {
        job_step(&slot->running);
    }
    uint64_t counted_at = slot->running.job.progress_at;
    progress_open_window(&slot->progress,
                         counted_at != 0 ? counted_at
                                         : sync_window_start(budget_period != 0 && !is_hosted));
}

/* A hosted stressor's window opens when it is warm, since its core may not see the victims start
 * until they are almost done. Returns whether now is nearer to their start than that was. */
static bool is_nearer_than_its_window(const struct slot *slot) {
    uint64_t start = TEAM->window_opened_at;
    return timer_now() + slot->progress.window.opened_at < 2 * start;
}

static void close_window(struct slot *slot) {
    if (slot->opened_in == PHASE_WARMING && slot->running.has_long_steps) {
        progress_open_window_at_warm(&slot->progress);
    } else if (slot->opened_in == PHASE_WARMING && !slot->running.job.is_hosted) {
        open_window(slot); /* one step outlasted the whole measurement */
    }
    if (slot->running.job.is_hosted && !TEAM->failed) {
        job_step(&slot->running);
    }
    progress_close_window(&slot->progress);
}

void core_jobs_set_up(const struct plan_point *planned, unsigned core, bool untimed) {
    point = planned;
    is_untimed = untimed;
    jobs_set_untimed(untimed);
    budget_period = core < BOARD_CORES ? period_ticks(&point->cores[core]) : 0;
    stressor_count = point->job_count - plan_count(point, PLAN_VICTIM, 0);
    early_victim_count = plan_count(point, PLAN_VICTIM, PLAN_STARTS_FIRST);
    victims_start_at = slot_count = 0;
    observer_prepare(&point->cores[core]);
    for (uint32_t index = 0; index < point->job_count && !TEAM->failed; index++) {
        if (point->jobs[index].core == core) {
            struct slot *slot = &slots[slot_count++];
            *slot = (struct slot){.progress.job = &slot->running.job,
                                  .opened_in = untimed ? PHASE_OVER : PHASE_WARMING};
            open_window(slot);
            job_setup(&slot->running, point, &point->jobs[index]);
        }
    }
}

static enum step step_partner(struct slot *slot) {
    if (!slot->is_counted) {
        count_as_ready(slot);
    }
    if (TEAM->phase == PHASE_WARMING || slot->ended_at != 0) {
        return STEP_WAITING;
    }
    enum step step = job_step(&slot->running);
    if (step == STEP_DONE) {
        slot->ended_at = timer_now();
        return STEP_WAITING;
    }
    return step;
}

static bool may_rest(struct slot *slot) {
    return slot->is_counted && TEAM->warm_stressors < stressor_count &&
           role_of(slot) == PLAN_STRESSOR && !slot->running.job.is_hosted &&
           warm_up_may_rest(&slot->progress, point->timeout_us);
}

static enum step step_stressor(struct slot *slot) {
    enum phase phase = TEAM->phase;
    if (phase == PHASE_WARMING && may_rest(slot)) {
        return STEP_WAITING;
    }
    if (phase > slot->opened_in && phase != PHASE_OVER) {
        slot->opened_in = phase;
        if (!slot->running.job.is_hosted) {
            observer_begin();
        }
        if (!slot->running.job.is_hosted || is_nearer_than_its_window(slot)) {
            open_window(slot);
        }
    }
    enum step step = take_step(slot);
    progress_note_step(&slot->progress, step);
    if (step == STEP_DONE) {
        job_void(&slot->running, "stopped before the victim was done");
    } else if (slot->running.job.warm && !slot->is_counted) {
        progress_note_warm(&slot->progress);
        if (slot->running.job.is_hosted) {
            open_window(slot);
        }
        count_as_ready(slot);
    } else if (!slot->is_counted && step == STEP_BUSY && role_of(slot) == PLAN_STRESSOR) {
        warm_up_check(&slot->progress, point->timeout_us);
    }
    return step;
}

/* Returns the ticks by which the victims' start is delayed. They depend on the seed, so that
 * repeats start at different phases of MemGuard's period. */
static uint64_t start_delay(void) {
    uint64_t longest = 0;
    for (unsigned core = 0; core < BOARD_CORES; core++) {
        uint64_t period = period_ticks(&point->cores[core]);
        longest = period > longest ? period : longest;
    }
    return longest * (point->seed & 0xFFFF) >> 16;
}

/* Returns STEP_DONE once the victim has started, and until then what its core should do. */
static enum step start_victim(struct slot *slot) {
    bool is_early = slot->running.plan->flags & PLAN_STARTS_FIRST;
    if (TEAM->warm_stressors < stressor_count + (is_early ? 0 : early_victim_count)) {
        return STEP_WAITING;
    }
    if (victims_start_at == 0) {
        victims_start_at = timer_now() + start_delay();
        if (TEAM->phase == PHASE_WARMING) {
            victims_start_at += warm_up_delay(&slot->progress, point->timeout_us);
        }
    }
    if (timer_now() < victims_start_at) {
        return STEP_BUSY;
    }
    team_announce(PHASE_MEASURING);
    if (!slot->running.job.is_hosted) {
        observer_begin();
    }
    slot->started_at = timer_now();
    return STEP_DONE;
}

static enum step step_victim(struct slot *slot) {
    if (slot->started_at == 0) {
        enum step meanwhile = start_victim(slot);
        if (meanwhile != STEP_DONE) {
            return meanwhile;
        }
    }
    if (slot->ended_at != 0) {
        return STEP_WAITING;
    }
    enum step step = take_step(slot);
    if (slot->running.plan->flags & PLAN_STARTS_FIRST && !slot->is_counted) {
        count_as_ready(slot);
        return step == STEP_DONE ? step : STEP_BUSY; /* another victim on this core may now start */
    }
    return step;
}

static enum step step_job(struct slot *slot) {
    if (role_of(slot) != PLAN_VICTIM) {
        return role_of(slot) == PLAN_PARTNER ? step_partner(slot) : step_stressor(slot);
    }
    enum step step = step_victim(slot);
    if (step == STEP_BUSY) {
        for_each_slot(other) {
            progress_note_victim_step(&other->progress);
        }
    } else if (step == STEP_DONE && !slot->running.failed &&
               job_measured(&slot->running.job) != STEP_DONE) {
        slot->ended_at = timer_now();
        return STEP_BUSY;
    }
    return step;
}

/* Steps the jobs until an interrupt comes or the phase changes. A hosted job that waits drops out
 * of the loop, so that it takes not even a cycle from the core's own job. */
static void take_steps_in(enum phase phase) {
    unsigned served = interrupts_served();
    /* The victims come first in the plan, and last here, to see a stressor that just warmed. */
    struct slot *first = NULL;
    for_each_slot(slot) {
        slot->next = first;
        first = slot;
    }
    while (TEAM->phase == phase && !TEAM->failed && interrupts_served() == served) {
        bool all_wait = true;
        for (struct slot **link = &first, *slot; (slot = *link) != NULL;) {
            enum step step = step_job(slot);
            all_wait &= step == STEP_WAITING;
            if (step == STEP_DONE) {
                slot->is_done = true;
                team_announce(PHASE_OVER);
            }
            if (step == STEP_WAITING && slot->is_waiting) {
                *link = slot->next;
            } else {
                link = &slot->next;
            }
        }
        if (all_wait && deadline_passed()) {
            deadline_clear(); /* this core only waits for another, which is the one to blame */
        }
        if (all_wait) {
            guest_wait();
        }
    }
}

static void take_steps(void) {
    for (enum phase phase; (phase = TEAM->phase) != PHASE_OVER && !TEAM->failed;) {
        take_steps_in(phase);
    }
}

void core_jobs_run(void) {
    if (slot_count == 0) {
        return;
    }
    deadline_set(point->timeout_us);
    guest_begin_steps();
    for_each_slot(slot) {
        progress_note_start(&slot->progress);
    }
    observer_begin(); /* restarted with the measurement, unless the point is untimed */
    take_steps();
    over_at = timer_now();
    guest_end_steps();
    for_each_slot(slot) {
        if (role_of(slot) == PLAN_VICTIM) {
            job_stop(&slot->running);
            sync_count_stopped();
        } else {
            close_window(slot);
        }
    }
    observer_end();
    for_each_slot(slot) {
        if (role_of(slot) == PLAN_STRESSOR && !TEAM->failed) {
            /* A pause of two periods is allowed: a budget stalls a core for the rest of a period,
             * and an overrun stalls it for the next one too. */
            progress_check(&slot->progress, point->timeout_us,
                           is_untimed ? UINT64_MAX : 2 * budget_period);
        }
    }
    for_each_slot(slot) {
        if (role_of(slot) != PLAN_VICTIM) {
            job_stop(&slot->running);
        }
    }
    alarm_clear();
    deadline_clear();
}

/* The core's counters go to the last job that it does not merely host: its stressor, if any. */
static void report_core(void) {
    struct running_job *owner = &slots->running;
    for_each_slot(slot) {
        owner = slot->running.job.is_hosted ? owner : &slot->running;
    }
    if (observer_overflowed()) {
        job_void(owner, "overflowed a counter of its core's PMU; take fewer samples");
    } else {
        observer_report(&owner->job);
    }
}

static void report_job(struct slot *slot) {
    if (role_of(slot) == PLAN_STRESSOR || role_of(slot) == PLAN_VM) {
        progress_report(&slot->progress);
    } else if (role_of(slot) == PLAN_VICTIM && slot->ended_at != 0) {
        /* The other victims were measured without it for this share of the time, in percent. */
        job_report(&slot->running.job, "ended_early",
                   100 * (over_at - slot->ended_at) / (over_at - slot->started_at + 1));
    }
}

void core_jobs_report(void) {
    for_each_slot(slot) {
        /* No hypercall guards the phase, and too few samples could hide the worst. */
        bool is_cut_short = !slot->is_done && !slot->running.has_measured;
        if (role_of(slot) == PLAN_VICTIM && is_cut_short && !TEAM->failed) {
            job_void(&slot->running, "was stopped early by a guest's write to the shared page");
        }
        job_finish(&slot->running, point->timeout_us);
    }
    for_each_slot(slot) {
        if (!TEAM->failed) {
            report_job(slot);
        }
        guest_report(&slot->running);
    }
    if (slot_count != 0 && !TEAM->failed) {
        report_core();
    }
    for (struct slot *slot = slots + slot_count; slot-- != slots;) {
        job_report_void(&slot->running);
    }
    for_each_slot(slot) {
        guards_check(&slot->running, point);
    }
}
