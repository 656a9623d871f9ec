/* What to supervise. runner/jostle/gang/supervise.py writes it, as words that end in NUL, in the order
 * of these fields. A list starts with its length, and an empty path means none. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* An event of perf_event_open. */
struct event {
    bool exists;
    uint32_t type;
    uint64_t config;
};

/* What freezes as one: a gang, or the best-effort programs of one core. */
struct group {
    bool is_gang;
    int priority; /* under SCHED_FIFO, with the next lower one kept free; 0 for none */
    int partition;
    cpu_set_t cores;
    const char *freezer;
};

struct program {
    int group;
    cpu_set_t cores;
    int64_t delay;
    bool awaited; /* the run ends when all such programs have */
    bool may_fail;
    const char *folder;
    const char *log;
    char **joins; /* files of cgroups, to write its process ID to */
    char **command;
};

struct plan {
    bool enforced;
    int priority; /* the supervisor's own; 0 if nothing may use SCHED_FIFO */
    cpu_set_t cores;
    int64_t duration;
    const char *frozen;
    const char *thawed;
    const char *trace;
    struct event metered; /* only reported */
    struct event budgeted;
    int64_t allowance;
    int64_t period;
    int group_count;
    struct group *groups;
    int program_count;
    struct program *programs;
};

extern struct plan plan;

void plan_read(const char *path);

static inline bool is_gang(int group) {
    return plan.groups[group].is_gang;
}

static inline bool is_real_time(int group) {
    return plan.groups[group].priority > 0;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its first argument */
#define FOR_EACH_CORE(core, set)                                                                   \
    for (int core = 0; (core) < CPU_SETSIZE; (core)++)                                             \
        if (CPU_ISSET(core, set))
/* NOLINTEND(bugprone-macro-parentheses) */
