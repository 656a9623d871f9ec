/* MemGuard: a core may cause `budget` events of its PMU in each period, and then stalls at EL2
 * until the next. What it spends beyond that, before the overflow interrupt stops it, is taken
 * from the following periods. What it leaves is not saved. Events at EL2 count too, so a guest
 * pays for its traps and hypercalls, and for MemGuard's own interrupts.
 *
 * A host gives it the PMU's interrupt, EL2's timer and port_kick()'s interrupt. It calls
 * memguard_interrupt() for each, and does not return to the guest while memguard_stalls(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/abi.h"

/* From any core. A budget of zero lifts the regulation. Results are as in abi.h. */
int64_t memguard_set(uint64_t core, uint64_t event, uint64_t budget, uint64_t period_ns);

/* These run on `core`, with its interrupts masked. The first comes after counters_init(). */
void memguard_init(unsigned core);
void memguard_interrupt(unsigned core);
bool memguard_stalls(unsigned core);
struct jostle_regulation memguard_take_statistics(unsigned core);
