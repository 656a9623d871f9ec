/* The records of docs/internals/architecture.md, on standard output.
 * runtime/host.h declares record(). */
#pragma once

#include "runtime/host.h"

/* Takes standard output for the records. What a workload prints goes to standard error instead. */
void records_init(void);

/* Records are buffered until a flush, so that no reader or SSH server wakes during a round. No
 * other process may write one meanwhile. */
void records_flush(void);

/* Reports something that this machine lacks. `what` is one word; `why` gives the cause and cure. */
void record_missing(const char *what, const char *why);
