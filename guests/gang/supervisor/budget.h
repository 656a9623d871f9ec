/* Holds each core's best-effort programs to the budget, while a gang runs. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

struct usage {
    uint64_t metered;  /* over the whole run */
    uint64_t budgeted; /* while a gang ran */
};

/* Fills in an entry for each group: its counter's overflow. */
void budget_open(struct pollfd *polled);
/* Returns when it must be called again. */
int64_t budget_enforce(bool gang_runs, const struct pollfd *polled);
struct usage budget_usage(int group);
int64_t budget_time_in_force(void);
