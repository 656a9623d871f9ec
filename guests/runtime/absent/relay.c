/* For a board without an R5. */
#include "runtime/relay.h"

#include "runtime/team.h"

void relay_begin_point(const struct plan_point *point, uint64_t plan_flags) {
    (void)point;
    (void)plan_flags;
}

const char *relay_problem(void) {
    return NULL;
}

void relay_end_point(void) {}
void relay_await_arrival(void) {}
void relay_release(void) {}
void relay_state(void) {}
void team_answer_doorbell(void) {}
