/* Finds overruns of a job's buffers and of its stack. docs/guides/debugging.md says what is found.
 *
 * A guard page stops an access at once. A buffer that does not fill its last page has the rest
 * filled with a canary, which is checked after the point. */
#pragma once

#include "runtime/job.h"

/* Allocates a guarded buffer, or returns null. `caller` is the return address of job_memory(). */
void *guards_allocate(struct job *job, size_t size, uintptr_t caller);

/* Forgets all buffers. Call it before heap_clear(), and guards_begin() after that. */
void guards_clear(void);
void guards_begin(void);

/* Returns whether these bytes may be read. */
bool guards_allow(const void *start, size_t size);

struct fault {
    uintptr_t address;
    uintptr_t stack_pointer;
    bool is_write;
};

/* If the fault is an overrun, describes it and returns true. */
bool guards_describe(char *text, size_t size, struct fault fault);

/* Panics if the job has overwritten a canary. It first runs the job again, alone, with that buffer
 * moved up against its guard page, which then stops the write at its line. */
void guards_check(struct running_job *running, const struct plan_point *point);
