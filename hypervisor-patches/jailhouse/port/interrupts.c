/* Assigns interrupts to cells. MemGuard's belong to no cell, and stay at EL2. */
#include "port/host.h"

#include "common/counters.h"
#include "common/features/host_colours.h"
#include "common/features/memguard.h"
#include "common/stuck.h"
#include "common/vsock/vsock.h"
#include "cpu.h"
#include "drivers/gic.h"

#define KICK 2 /* a software interrupt; Jailhouse has 0 and 1, and secure firmware those from 8 */

/* This is Jailhouse's lock. Its header is not included, as that would clash with drivers/gic.h. */
extern spinlock_t dist_lock;

static struct {
    bool running;
    uint64_t earlier_traps; /* MDCR_EL2 */
} cores[BOARD_CORES];

static void set_owner(struct cell *cell, unsigned id, bool owns) {
    uint32_t *word = &cell->arch.irq_bitmap[id / 32];
    *word = (*word & ~(1U << id % 32)) | (uint32_t)owns << id % 32;
}

static void route(unsigned id, unsigned core) {
    spin_lock(&dist_lock);
    gic_route(id, irqchip_get_cpu_target(core));
    spin_unlock(&dist_lock);
}

void interrupts_withhold(struct cell *cell) {
    set_owner(cell, KICK, false);
    set_owner(cell, GIC_HYPERVISOR_TIMER, false);
    set_owner(cell, BOARD_PMU_INTERRUPT(first_cpu(cell->cpu_set)), false);
}

void interrupts_grant(unsigned partition, unsigned id) {
    route(id, partition);
    set_owner(partition_cells[partition], id, true);
}

void interrupts_revoke(unsigned partition, unsigned id) {
    set_owner(partition_cells[partition], id, false);
    gic_disable(id);
}

void interrupts_borrow(unsigned id, bool borrowed) {
    set_owner(&root_cell, id, !borrowed);
    (borrowed ? gic_disable : gic_enable)(id);
}

void port_kick(unsigned core) {
    cpu_complete_accesses();
    irqchip_send_sgi(core, KICK);
}

void regulation_start(unsigned core) {
    cores[core].earlier_traps = read_sysreg(mdcr_el2);
    counters_init(core);
    memguard_init(core);
    const unsigned own[] = {KICK, GIC_HYPERVISOR_TIMER, BOARD_PMU_INTERRUPT(core)};
    for (size_t index = 0; index < sizeof own / sizeof *own; index++) {
        route(own[index], core);
        gic_enable(own[index]);
    }
    cores[core].running = true;
}

void regulation_stop(unsigned core) {
    if (cores[core].running) {
        cores[core].running = false;
        memguard_set(core, 0, 0, 0, JOSTLE_FIXED_BUDGET);
        memguard_interrupt(core);
        gic_disable(BOARD_PMU_INTERRUPT(core));
        write_sysreg(mdcr_el2, cores[core].earlier_traps);
    }
}

int jostle_serve_interrupt(unsigned id) {
    unsigned core = this_cpu_id();
    if (id == KICK) {
        host_colours_serve(core); /* the root cell's core moves too, as it shares the host's data */
    }
    bool regulates = core < BOARD_CORES && cores[core].running;
    if (regulates &&
        (id == KICK || id == GIC_HYPERVISOR_TIMER || id == BOARD_PMU_INTERRUPT(core))) {
        memguard_interrupt(core);
        if (id == KICK) {
            vsock_serve(core);
            uint64_t pc = read_sysreg(elr_el2), status = read_sysreg(spsr_el2);
            stuck_serve(core, &pc, &status);
            write_sysreg(elr_el2, pc);
            write_sysreg(spsr_el2, status);
        }
        return true;
    }
    return id == KICK; /* a kick may come after the cell has gone */
}

int jostle_stall(void) {
    unsigned core = this_cpu_id();
    if (core >= BOARD_CORES || !memguard_is_stalled(core)) {
        return false;
    }
    cpu_wait_for_interrupt(); /* a masked interrupt ends it too */
    return true;
}
