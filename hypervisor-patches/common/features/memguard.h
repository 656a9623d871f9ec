/* MemGuard: a core may cause `budget` events of its PMU in each period, and then stalls at EL2
 * until the next. Any overrun, before the overflow interrupt stops the core, is taken from the
 * following periods. Unused budget is not saved, but cores may share it within a period. Events at
 * EL2 count too, so a guest pays for its traps and hypercalls, and for MemGuard's own interrupts.
 *
 * A host calls memguard_interrupt() for the interrupts of the PMU, the EL2 timer and port_kick().
 * It does not return to the guest while memguard_is_stalled(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/abi.h"

/* Sets a core's budget; zero lifts it. Any core may call this. Results are as in abi.h. */
int64_t memguard_set(uint64_t core, uint64_t event, uint64_t budget, uint64_t period_ns,
                     uint64_t sharing);

/* These run on `core`, with its interrupts masked. Call counters_init() first. */
void memguard_init(unsigned core);
void memguard_interrupt(unsigned core);
bool memguard_is_stalled(unsigned core);
struct jostle_regulation memguard_take_statistics(unsigned core);
