/* The layout of the plan, in which the runner tells the firmware what to run. It is little-endian.
 * A header is followed by its points, and each point by its jobs, its calls and its attachment.
 * This is the layout's only description: the runner reads the structures from this file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PLAN_MAGIC      0x4E4C504A /* "JPLN" */
#define PLAN_VERSION    5
#define PLAN_PARAMETERS 16
#define PLAN_CORES      4
#define PLAN_CORE_JOBS  6 /* the most jobs on one core */

struct plan {
    uint32_t magic;
    uint32_t version;
    uint32_t size;     /* the size of the whole plan, in bytes */
    uint32_t crc;      /* the CRC-32 of everything after this field */
    uint32_t firmware; /* the FIRMWARE_SIGNATURE that it was made for */
    uint32_t points;
    uint64_t flags;
};

enum plan_flag {
    PLAN_THEN_POWER_OFF = 1 << 0,
    PLAN_UNTIMED = 1 << 1, /* cores may not run in parallel: count progress from the start */
};

enum plan_role { PLAN_VICTIM, PLAN_STRESSOR, PLAN_PARTNER, PLAN_VM };
enum plan_guest { PLAN_BARE_METAL, PLAN_FREERTOS, PLAN_FREERTOS_R5, PLAN_GUESTS };

enum plan_job_flag {
    PLAN_HOSTED = 1 << 0,       /* it is offloaded, and the core is another job's */
    PLAN_STARTS_FIRST = 1 << 1, /* the other victims wait until this one has taken a step */
};

struct plan_job {
    char label[32];    /* the job's name in the records */
    uint32_t workload; /* the signature of a workload's name and source */
    uint8_t role;
    uint8_t core; /* the core's number; the R5 comes after the A53s */
    uint8_t rank; /* the job's index among the `ranks` jobs of a stressor on several cores */
    uint8_t ranks;
    uint32_t guest; /* a plan_guest; all jobs of one core have the same */
    uint32_t tick_hertz;
    uint32_t flags;
    uint32_t phase; /* the offset of a victim's first release, in 65536ths of its period */
    /* These two are zero unless the victim has them, and its workload has no such parameters. */
    uint64_t period_ps;
    uint64_t deadline_ps;
    uint64_t parameters[PLAN_PARAMETERS];
};

struct plan_core {
    uint64_t colours; /* a mask of cache colours; zero means all */
    uint32_t budget;  /* the MemGuard budget, in events; zero for none */
    uint32_t period_ns;
    uint16_t event;
    uint16_t unit;     /* how many events are reported as one */
    uint32_t observed; /* whether to report the core's cache traffic and pages */
};

enum plan_stage {
    PLAN_BEFORE_SET_UP,
    PLAN_BEFORE_RUN, /* the jobs are set up, and none has taken a step */
    PLAN_AFTER_RUN,
    PLAN_BEFORE_REPORT, /* every job has stopped */
};

/* A hypercall that the control partition makes for a feature, such as a mitigation. */
struct plan_call {
    uint32_t stage;
    uint32_t call;
    uint64_t arguments[3];
};

struct plan_point {
    uint32_t number;
    uint32_t job_count;
    uint32_t call_count;
    uint32_t settings; /* jostle_setting flags */
    uint64_t timeout_us;
    uint64_t seed;
    uint64_t tag;      /* a hash of the set-up, which the begin record repeats */
    uint32_t attached; /* the size of the attachment, a multiple of 8 bytes */
    uint32_t broker;   /* the broker's core plus one; zero for none */
    struct plan_core cores[PLAN_CORES];
    struct plan_job jobs[];
};

/* Returns what is wrong with the plan in these `capacity` bytes, or null. */
const char *plan_problem(const struct plan *plan, size_t capacity, uint32_t firmware,
                         unsigned cores);

/* Returns the core's first job, or null. */
const struct plan_job *plan_job_on(const struct plan_point *point, unsigned core);

/* Counts the point's jobs that have this role and all of these flags. */
static inline unsigned plan_count(const struct plan_point *point, enum plan_role role,
                                  uint32_t flags) {
    unsigned count = 0;
    for (uint32_t index = 0; index < point->job_count; index++) {
        count += point->jobs[index].role == role && (point->jobs[index].flags & flags) == flags;
    }
    return count;
}

static inline const struct plan_point *plan_first(const struct plan *plan) {
    return (const struct plan_point *)(plan + 1);
}

static inline const struct plan_call *plan_calls(const struct plan_point *point) {
    return (const struct plan_call *)&point->jobs[point->job_count];
}

/* Returns the attachment: data for workloads that need more than parameters. */
static inline const void *plan_attachment(const struct plan_point *point) {
    return &plan_calls(point)[point->call_count];
}

static inline const struct plan_point *plan_next(const struct plan_point *point) {
    return (const struct plan_point *)((const char *)plan_attachment(point) + point->attached);
}
