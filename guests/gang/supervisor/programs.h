/* The supervised processes. Each leads a process group, and dies if the supervisor does. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define STILL_RUNNING 256

/* They wait, pinned and in their cgroups, for programs_release. Call this before any thread. */
void programs_fork(int tether);
void programs_release(void);
pid_t program_process(int program);
/* Its exit status, minus the signal that ended it, or STILL_RUNNING. */
int program_status(int program);
/* SIGTERM, a little time to save results, then SIGKILL. */
void programs_stop(void);
