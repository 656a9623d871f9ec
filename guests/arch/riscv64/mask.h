/* Short stretches without interrupts. */
#pragma once

#include "cpu.h"

/* Returns what interrupts_restore() needs. */
static inline uintptr_t interrupts_mask(void) {
    uintptr_t state = read_csr(mstatus) & MSTATUS_MIE;
    clear_csr(mstatus, MSTATUS_MIE);
    return state;
}

static inline void interrupts_restore(uintptr_t state) {
    set_csr(mstatus, state);
}
