/* Each group's cgroup freezer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void freezers_open(void);
void set_frozen(int group, bool frozen);
uint64_t times_frozen(int group);
