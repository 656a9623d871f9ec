#include "runtime/team.h"

#include "runtime/relay.h"

static void spread_news(void) {
    cpu_send_event();
    relay_state();
}

void team_meet(void) {
    relay_await_arrival();
    unsigned meeting = TEAM->meetings;
    if (++TEAM->arrived == BOARD_CORES) {
        TEAM->arrived = 0;
        TEAM->meetings = meeting + 1;
        cpu_send_event();
    }
    while (TEAM->meetings == meeting) {
        cpu_wait_for_event();
    }
    relay_release();
}

void team_announce(enum phase phase) {
    unsigned current = TEAM->phase;
    if (current < phase && phase != PHASE_OVER) {
        TEAM->window_opened_at = timer_now();
    }
    while (current < phase && !atomic_compare_exchange_weak(&TEAM->phase, &current, phase)) {
    }
    spread_news();
}

void team_count_warm(void) {
    TEAM->warm_stressors++;
    spread_news();
}

void team_fail(void) {
    TEAM->failed = true;
    spread_news();
}
