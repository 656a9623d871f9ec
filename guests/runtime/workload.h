/* The interface for a stressor or a victim. docs/reference/workloads.md is the guide.
 *
 * A workload is one C file. Its opening comment declares its parameters, from which the build makes
 * `struct parameters`. A core runs at most one instance, so its state can be static. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct job {
    const struct parameters *parameters;
    unsigned rank;  /* this core's index among the cores that share the workload */
    unsigned ranks; /* the number of those cores */
    uint64_t seed;

    /* A stressor keeps these up to date. The victim starts once every stressor is warm. */
    uint64_t progress;
    bool warm;

    bool is_victim; /* for a workload that can have either role */
    bool is_hosted; /* it is offloaded and the core is another job's, so steps may be far apart */
    /* Optional, for a hosted stressor: the time at which its hardware had made `progress`. A budget
     * may stall the core in the middle of a step, while the hardware goes on. */
    uint64_t progress_at;

    /* A stressor that reads and writes at once may say which part of its progress was writes. */
    bool counts_writes;
    uint64_t write_progress;
};

enum step {
    STEP_BUSY,
    STEP_WAITING, /* nothing to do until an interrupt */
    STEP_DONE,    /* the victim has measured all that it needs, and takes no further step */
};

struct workload {
    uint32_t signature;
    void (*setup)(struct job *job);
    /* Does a short piece of work. A stressor may share its core with an offloaded victim. */
    enum step (*step)(struct job *job);
    /* Optional. Runs once all stressors have stopped, to stop devices and report results. */
    void (*finish)(struct job *job);
    /* Optional. Runs as soon as the point is over, before the mitigations are lifted. A victim
     * whose hardware would go on measuring stops it here, and so does a stressor whose hardware runs
     * by itself. */
    void (*stop)(struct job *job);
};

/* They form an array, so the compiler may not align one further. */
#define WORKLOAD(...)                                                                              \
    static const struct workload workload                                                          \
        __attribute__((used, section(".workloads"), aligned(_Alignof(struct workload)))) = {       \
            .signature = WORKLOAD_SIGNATURE, __VA_ARGS__}

/* One part of `total` items that are divided as evenly as possible. */
struct share {
    uint64_t first;
    uint64_t count;
};

static inline struct share share_of(uint64_t total, uint64_t index, uint64_t parts) {
    uint64_t first = total * index / parts;
    return (struct share){first, total * (index + 1) / parts - first};
}

/* Voids the point with this reason, and leaves the workload's function. */
__attribute__((format(printf, 2, 3))) _Noreturn void job_fail(struct job *job, const char *pattern,
                                                              ...);

/* Says that a victim has all its samples, and returns what its step should. That is STEP_BUSY if
 * it is one of several, as it must go on disturbing the others. It may be called again. */
enum step job_measured(struct job *job);

/* Returns the offset of a victim's first release, in the unit of `period`. It is zero in the first
 * repeat, so that all victims are released together, and depends on the seed in the others. */
uint64_t job_phase(const struct job *job, uint64_t period);

/* Returns whether some job has failed, in which case finish() has nothing worth reporting. */
bool job_point_is_void(void);

/* Call this in any loop that waits for hardware. It fails the job once the point is out of time. */
void job_check_deadline(struct job *job);

/* Allocates memory that is page-aligned, not cleared, and valid until the point ends. An overrun
 * ends the run, and is reported with its line. */
void *job_memory(struct job *job, size_t size);

/* Returns the ticks since `start`, a value of timer_now(), less the cost of reading the timer. */
uint64_t ticks_since(uint64_t start);

/* Converts a parameter of type "time" to timer ticks. */
uint64_t ticks_in(uint64_t picoseconds);

/* Adds a line to the job's output, which is kept in the point's .out file. It formats as printf
 * does, and ends the line if the pattern does not. Nothing is sent while a victim measures.
 * Of more than 64 KiB after the set-up, the first and the last 32 KiB are kept. */
__attribute__((format(printf, 2, 3))) void job_log(struct job *job, const char *pattern, ...);

/* Adds any bytes to the same output. It costs only a copy. */
void job_write(struct job *job, const void *bytes, size_t size);

/* These report results. A name is made of lower-case letters, digits and underscores. */
void job_report(struct job *job, const char *name, uint64_t value);
void job_report_series(struct job *job, const char *name, const uint32_t *samples, size_t count);
