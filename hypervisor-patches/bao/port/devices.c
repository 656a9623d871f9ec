/* Grants and revokes devices. Bao assigns them once, at boot, but Jostle reassigns them for each
 * point. */
#include <arch/vgic.h>
#include <cpu.h>
#include <fences.h>
#include <interrupts.h>
#include <tlb.h>
#include <vm.h>

#include "board.h"
#include "common/port.h"
#include "hooks.h"
#include "layout.h"
#include "native/console.h"
#include "parts.h"

extern bitmap_t global_interrupt_bitmap[];
extern spinlock_t irq_reserve_lock;

/* The revocations requested of each core, and those done. Each count has one writer: the control
 * partition's core for the first, and the core itself for the second. */
static volatile size_t requested[BOARD_CORES], revoked[BOARD_CORES];

bool port_grant_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    struct vm *vm = cpu()->vcpu->vm;
    return partition == vm->id && interrupts_vm_assign(vm, interrupt) &&
           mem_alloc_map_dev(&vm->as, SEC_VM_ANY, registers, registers, 1) == registers;
}

/* A board that gives the line to a DMA master has no vsock device, and the runner refuses its flows.
 * That master's claim then needs the line. */
void jostle_start_vsock(void) {
    irqid_t own = BOARD_VSOCK_INTERRUPT((irqid_t)cpu()->id);
    if (JOSTLE_HAS_VSOCK && !interrupts_vm_assign(cpu()->vcpu->vm, own)) {
        panic(2, (uintptr_t)jostle_start_vsock, "Bao uses gic.vsock_interrupt itself; change it");
    }
}

/* Bao has its own GIC driver, so the vsock device gets this one function of Jostle's from here. */
void gic_raise(unsigned id) {
    gic_set_pend(id, true);
}

/* Resets a VM's interrupt to its state at boot, since Bao passes only changes on to the real
 * GIC. */
static void reset_interrupt(struct vcpu *vcpu, irqid_t id) {
    struct vgic_int *interrupt = &vcpu->vm->arch.vgicd.interrupts[id - GIC_CPU_PRIV];
    gic_set_enable(id, false);
    vgic_remove_lr(vcpu, interrupt);
    gic_set_act(id, false);
    *interrupt = (struct vgic_int){.id = id, .prio = GIC_LOWEST_PRIO, .lock = SPINLOCK_INITVAL};

    spin_lock(&irq_reserve_lock);
    bitmap_clear(vcpu->vm->interrupt_bitmap, id);
    bitmap_clear(global_interrupt_bitmap, id);
    spin_unlock(&irq_reserve_lock);
}

static void revoke(uint32_t interrupt, uint64_t registers) {
    struct vm *vm = cpu()->vcpu->vm;
    reset_interrupt(cpu()->vcpu, interrupt);
    mem_unmap(&vm->as, registers, 1, MEM_DONT_FREE_PAGES);
    tlb_vm_inv_all(vm->id);
    fence_sync();
    revoked[cpu()->id]++;
}
CPU_MSG_HANDLER(revoke, jostle_revoke_message)

/* Another core gets a message, since only a VM's own core has its structures mapped. */
void port_revoke_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    requested[partition]++;
    if (partition == cpu()->id) {
        revoke(interrupt, registers);
    } else {
        cpu_send_msg(partition,
                     &(struct cpu_msg){(uint32_t)jostle_revoke_message, interrupt, registers});
    }
}

void jostle_await_revocations(void) {
    for (size_t core = 0; core < BOARD_CORES; core++) {
        jostle_await_count(&revoked[core], requested[core]);
    }
}

/* A guest disables a device's interrupt in its handler. Bao then drops it from the list registers,
 * so the guest's end of it would never reach the real GIC. */
void jostle_keep_active(struct vcpu *vcpu, struct vgic_int *interrupt) {
    if (!interrupt->enabled && interrupt->state == ACT) {
        interrupt->enabled = true;
        vgic_add_lr(vcpu, interrupt);
        interrupt->enabled = false;
    }
}
