/* MemGuard's interrupts and stalls under Bao. */
#include <arch/gic.h>
#include <cpu.h>
#include <interrupts.h>
#include <vm.h>

#include "board.h"
#include "common/counters.h"
#include "common/features/memguard.h"
#include "hooks.h"
#include "parts.h"

#define HYPERVISOR_TIMER 26

static void serve_interrupt(irqid_t id) {
    (void)id;
    memguard_interrupt((unsigned)cpu()->id);
}

void jostle_start_memguard(void) {
    unsigned core = (unsigned)cpu()->id;
    counters_init(core);
    memguard_init(core);
    const irqid_t own[] = {HYPERVISOR_TIMER, BOARD_PMU_INTERRUPT(core)};
    for (size_t index = 0; index < sizeof own / sizeof *own; index++) {
        /* The first core reserves a private interrupt for all. */
        interrupts_reserve(own[index], serve_interrupt);
        interrupts_cpu_enable(own[index], true);
    }
}

void jostle_hold_core(void) {
    while (memguard_is_stalled((unsigned)cpu()->id)) {
        __asm__ volatile("wfi" : : : "memory"); /* a masked interrupt ends it too */
        gic_handle();
    }
}
