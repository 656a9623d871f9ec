/* What this machine's perf events can do, asked before a run. Each exits with 1 if it cannot. */
#pragma once

#include <stddef.h>

#include "plan.h"

void probe_exists(struct event event);
/* Reads so many bytes on that core, and then overwrites them. Prints the two counts. */
void probe_counts(struct event event, int core, size_t size);
