/* Takes interrupts at EL2, and forwards a partition's through the GIC's list registers. MemGuard's
 * are handled at EL2. */
#include "board.h"
#include "common/counters.h"
#include "common/features/host_colours.h"
#include "common/features/memguard.h"
#include "common/port.h"
#include "common/stuck.h"
#include "common/vsock/vsock.h"
#include "drivers/gic.h"
#include "lib/lock.h"
#include "mmio.h"
#include "native/native.h"

#define GICH_HCR       0x000
#define GICH_VTR       0x004
#define GICH_ELRSR0    0x030
#define GICH_APR       0x0F0
#define GICH_LR(index) (0x100 + 4UL * (index))

#define HCR_ENABLE  (1U << 0)
#define LR_PENDING  (1U << 28)
#define LR_HARDWARE (1U << 31) /* the guest's end of the interrupt deactivates the real one */

#define KICK 1 /* a software interrupt; secure firmware keeps those from 8 up */

#define WORDS (GIC_INTERRUPTS / 32)

static uint32_t owned[BOARD_CORES][WORDS];
static uint8_t targets[BOARD_CORES];

static void route(unsigned id, unsigned core) {
    static atomic_flag routing = ATOMIC_FLAG_INIT;
    lock(&routing);
    gic_route(id, targets[core]);
    unlock(&routing);
}

static void start_memguard(unsigned core) {
    counters_init(core);
    memguard_init(core);
    const unsigned own[] = {KICK, GIC_HYPERVISOR_TIMER, BOARD_PMU_INTERRUPT(core)};
    for (size_t index = 0; index < sizeof own / sizeof *own; index++) {
        route(own[index], core);
        gic_enable(own[index]);
    }
}

void port_kick(unsigned core) {
    cpu_complete_accesses();
    gic_send(KICK, targets[core]);
}

void interrupts_init_core(void) {
    unsigned list_registers = (mmio_read(BOARD_GIC_HYPERVISOR_INTERFACE + GICH_VTR) & 0x3F) + 1;
    for (unsigned index = 0; index < list_registers; index++) {
        mmio_write(BOARD_GIC_HYPERVISOR_INTERFACE + GICH_LR(index), 0);
    }
    mmio_write(BOARD_GIC_HYPERVISOR_INTERFACE + GICH_APR, 0);
    mmio_write(BOARD_GIC_HYPERVISOR_INTERFACE + GICH_HCR, HCR_ENABLE);
    gic_init_cpu(true);
    targets[this_partition()] = gic_own_target();
    interrupts_grant(this_partition(), GIC_VIRTUAL_TIMER);
    interrupts_grant(this_partition(), GIC_PHYSICAL_TIMER);
    interrupts_grant(this_partition(), BOARD_VSOCK_INTERRUPT(this_partition()));
    start_memguard(this_partition());
}

void interrupts_grant(unsigned partition, unsigned id) {
    route(id, partition);
    owned[partition][id / 32] |= 1U << id % 32;
}

void interrupts_revoke(unsigned id) {
    gic_disable(id);
    for (unsigned partition = 0; partition < BOARD_CORES; partition++) {
        owned[partition][id / 32] &= ~(1U << id % 32);
    }
}

static void forward(const struct frame *frame, unsigned id) {
    uint32_t vacant = mmio_read(BOARD_GIC_HYPERVISOR_INTERFACE + GICH_ELRSR0);
    if (vacant == 0) {
        panic(1, frame->pc, "more interrupts are pending than the GIC has list registers");
    }
    mmio_write(BOARD_GIC_HYPERVISOR_INTERFACE + GICH_LR(__builtin_ctz(vacant)),
               LR_HARDWARE | LR_PENDING | (GIC_PRIORITY >> 3) << 23 | id << 10 | id);
}

static void take_one(struct frame *frame, unsigned core) {
    unsigned taken = gic_acknowledge();
    unsigned id = gic_id_of(taken);
    if (id == GIC_SPURIOUS) {
        return;
    }
    gic_end(taken);
    if (id == KICK || id == GIC_HYPERVISOR_TIMER || id == BOARD_PMU_INTERRUPT(core)) {
        memguard_interrupt(core);
        if (id == KICK) {
            vsock_serve(core);
            host_colours_serve(core);
            uint64_t status = read_sysreg(spsr_el2);
            stuck_serve(core, &frame->pc, &status);
            write_sysreg(spsr_el2, status);
        }
        gic_deactivate(taken);
    } else {
        forward(frame, id);
    }
}

void interrupts_serve(struct frame *frame) {
    unsigned core = this_partition();
    take_one(frame, core);
    while (memguard_is_stalled(core)) {
        cpu_wait_for_interrupt(); /* a masked interrupt ends it too */
        take_one(frame, core);
    }
}

uint32_t interrupts_read_distributor(uintptr_t offset) {
    return mmio_read(BOARD_GIC_DISTRIBUTOR + offset);
}

/* A guest may enable and disable its own interrupts. The host has set all the rest. */
void interrupts_write_distributor(uintptr_t offset, uint32_t value) {
    uintptr_t array = offset & ~0x7FUL;
    uintptr_t word = (offset - array) / sizeof(uint32_t);
    if ((array == GICD_ISENABLER || array == GICD_ICENABLER) && word < WORDS) {
        mmio_write(BOARD_GIC_DISTRIBUTOR + offset, value & owned[this_partition()][word]);
    }
}
