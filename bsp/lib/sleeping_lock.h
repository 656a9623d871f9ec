/* A lock that may be held for long. A core that waits for it sleeps until an event, and so makes no
 * memory traffic. It needs cached memory, so the MMU must be on.
 *
 * Cores get it in the order in which they asked. Otherwise one that takes it again and again would
 * have it back before a sleeping core has woken, and starve that one. */
#pragma once

#include <stdatomic.h>

#include "cpu.h"

/* The state has the next ticket in its upper half, and the one that is served in its lower half. */
#define LOCK_TICKET  0x10000U
#define LOCK_SERVING (LOCK_TICKET - 1)

static inline void sleeping_lock(atomic_uint *state) {
    unsigned seen = atomic_fetch_add(state, LOCK_TICKET);
    for (unsigned ticket = seen / LOCK_TICKET; (seen & LOCK_SERVING) != ticket; seen = *state) {
        cpu_wait_for_event();
    }
}

/* Sends an event only if a core is waiting, since an event wakes every sleeping core. */
static inline void sleeping_unlock(atomic_uint *state) {
    unsigned next = (*state + 1) & LOCK_SERVING;
    unsigned seen = atomic_fetch_add(state, next != 0 ? 1 : -LOCK_SERVING);
    if (seen / LOCK_TICKET != next) {
        cpu_send_event();
    }
}
