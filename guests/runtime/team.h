/* The state that all cores of a point share. The partitions keep it in one shared page. The R5
 * cannot share that page, so it has a copy, which r5_proxy.h keeps up to date. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "board.h"
#include "cpu.h"

/* The phases of a point. The victim starts in PHASE_MEASURING. A victim that has a warm-up of its
 * own may announce PHASE_TIMING when that is over. */
enum phase { PHASE_WARMING, PHASE_MEASURING, PHASE_TIMING, PHASE_OVER };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): see the last field */
struct team {
    /* When each core must next take its timer's interrupt, or zero. It fills whole cache lines,
     * since the other fields are read in each step. */
    volatile uint64_t interrupt_due_at[16];

    atomic_uint arrived;  /* the number of partitions that wait at the barrier */
    atomic_uint barriers; /* the number of barriers passed */
    atomic_uint phase;
    atomic_uint warm_stressors; /* and then the victims that start first */
    atomic_uint victims_left;   /* those that still lack samples, if there are several */
    atomic_uint victims_running;
    atomic_uint milestones; /* see partners.h and broker/flows.h */
    atomic_bool failed;
    atomic_bool has_r5;
    atomic_bool is_panicking;
    atomic_uint unsent_outputs;         /* the jobs that have output to send */
    atomic_uint sending_cores;          /* those that send theirs because another panics */
    volatile uint64_t window_opened_at; /* when MEASURING or TIMING was last announced, or zero */
    volatile uint64_t sealed_at;        /* when the point's rights were sealed, or zero */
};

#define TEAM ((struct team *)GUEST_SHARED)

/* Moves the point on to `phase` and wakes the other cores. The phase never goes back. */
void team_announce(enum phase phase);
