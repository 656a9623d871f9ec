/* How the partitions keep in step, through one page that they share. The R5 cannot share it, so
 * it has a copy, and relay.h has the control partition act for it. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "board.h"
#include "cpu.h"

/* The partitions, and then the R5. */
#define TEAM_MEMBERS (BOARD_CORES + 1)

/* The victim starts with MEASURING. One that has a warm-up of its own may say when that is over. */
enum phase { PHASE_WARMING, PHASE_MEASURING, PHASE_TIMING, PHASE_OVER };

struct team {
    atomic_uint arrived;
    atomic_uint meetings;
    atomic_uint phase;
    atomic_uint warm_stressors;
    atomic_uint milestones; /* see partners.h and broker/flows.h */
    atomic_bool failed;
    atomic_bool has_r5;
    volatile uint64_t window_opened_at; /* when MEASURING or TIMING was last announced, or zero */
};

#define TEAM ((struct team *)GUEST_SHARED)

/* Differs whenever a job that waits for the others may have to act. */
static inline uint32_t team_state(void) {
    return TEAM->milestones << 8 | TEAM->warm_stressors << 3 | TEAM->failed << 2 | TEAM->phase;
}

/* A core that a budget stalls sees the window open only once it runs again. Counting its time from
 * then would leave out a stall, and overstate its rates. */
static inline uint64_t team_window_start(bool has_budget) {
    return has_budget && TEAM->window_opened_at != 0 ? TEAM->window_opened_at : timer_now();
}

/* Returns when every member has called it. A waiting core sleeps, so it disturbs nobody. */
void team_meet(void);

/* A phase never goes back, whichever core announces one last. */
void team_announce(enum phase phase);
void team_count_warm(void);
void team_fail(void);

/* For the interrupt by which the R5 and the A53s ring each other. */
void team_answer_doorbell(void);
