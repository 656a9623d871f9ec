/* Checks that this core's stressor works for as long as the victim measures.
 *
 * A stressor pauses from a step that waits or makes no progress, until the next that makes some.
 * The timer is read only at those two, so one that never pauses is not slowed by the check. */
#pragma once

#include "runtime/job.h"

/* Its rate between these two shows what it can do. */
void progress_note_start(void);
void progress_note_warm(const struct job *job);

/* The window is the time in which the victim measures. Opening it again starts it afresh. */
void progress_open_window(const struct job *job, uint64_t ticks);
void progress_note_step(const struct job *job, enum step step);
void progress_close_window(const struct job *job);

/* For a core that the stressor shares: the victim's time on it is no pause of the stressor's. */
void progress_note_victim_step(void);

/* Voids the job if it has stopped or all but stopped, or if it made a long pause that is not part
 * of a cycle. To tell, it runs the stressor on after the window. Pauses up to `excused_ticks` are not examined. */
void progress_check(struct running_job *running, uint64_t timeout_us, uint64_t excused_ticks);

void progress_report(struct job *job);
