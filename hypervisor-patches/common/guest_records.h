/* The records that guests write. A guest may report only for itself, so that it can neither forge
 * another job's results nor end the point. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes the record, if the partition may. `length` is at most JOSTLE_MAX_RECORD. The result is as
 * in abi.h. */
int64_t guest_record(unsigned partition, const char *text, size_t length);

/* Returns whether the partition has written a panic record, which names it as the cause. */
bool guest_has_panicked(unsigned partition);
