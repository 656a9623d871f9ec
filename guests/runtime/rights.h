/* The control partition tells the host who runs a point, and what it will ask for itself. */
#pragma once

#include "runtime/plan.h"

/* Grants each partition its jobs, and announces the plan's calls that come after the seal. The
 * plan's own calls grant colours and channels. Returns zero, or the first error. */
int64_t rights_announce(const struct plan_point *point);
