/* Keeps the host's code, data, stacks and translation tables in cache colours of its own while a
 * point runs. No table may change in that time, so the host moves after the jobs' set-up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/stage2.h"

/* A host calls this for port_kick()'s interrupt, on each of its port_host_cores(). */
void host_colours_serve(unsigned core);

bool host_has_moved(void);

/* Looks a range up in a partition's `tables`, or in their copy if the host has moved. */
bool host_colours_look_up(unsigned partition, const struct stage2 *tables, uint64_t address,
                          uint64_t size, uint64_t *physical);
