/* For a victim that declares partners: further cores that run the same workload, with the ranks from
 * 1. Their steps begin with the victim's, and one that returns STEP_DONE merely rests. */
#pragma once

#include "board.h"
#include "runtime/workload.h"

/* Memory that all ranks see. What one writes in setup(), the others can read in step(). */
#define PARTNERS_DESK ((void *)(GUEST_SHARED + GUEST_SHARED_SIZE / 2))

/* In step(): returns when every rank has called it as often. It leaves the step if the point fails. */
void partners_meet(struct job *job);
