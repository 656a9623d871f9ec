/* The control partition's side of the serial protocol: see docs/internals/architecture.md. */
#pragma once

#include "runtime/plan.h"

/* Writes the boot record, and answers pings until `plan` holds a valid plan. */
void commands_start(struct plan *plan);

/* Writes a record that identifies the firmware, for a log that began after the boot record. */
void commands_identify(void);

/* Receives the next valid plan from the serial line. */
void commands_await_plan(struct plan *plan);
