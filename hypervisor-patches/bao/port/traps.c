/* Handles a guest's traps under Bao, which keeps only those of the distributor. A guest cannot
 * reach Bao's PSCI, since a core that Bao has restarted has its PMU off, and so no budget. */
#include <cpu.h>
#include <vm.h>

#include "arch/exception.h"
#include "board.h"
#include "common/abi.h"
#include "common/counters.h"
#include "common/port.h"
#include "common/vsock/vsock.h"
#include "hooks.h"
#include "native/console.h"
#include "parts.h"

#define FROM_GUEST_VECTOR 8

static bool emulate_pmu(struct vcpu *vcpu, uint64_t syndrome) {
    unsigned long number = syndrome >> 5 & 0x1F;
    uint64_t value = vcpu_readreg(vcpu, number);
    if (!counters_emulate((unsigned)cpu()->id, syndrome, &value)) {
        return false;
    }
    vcpu_writereg(vcpu, number, value);
    vcpu_writepc(vcpu, vcpu_readpc(vcpu) + 4);
    return true;
}

static bool emulate_vsock(struct vcpu *vcpu, uint64_t syndrome) {
    uint64_t address = sysreg_hpfar_el2_read() << 8 | (sysreg_far_el2_read() & (PAGE_SIZE - 1));
    if (!vsock_emulate((unsigned)cpu()->id, syndrome, address, vcpu->regs.x)) {
        return false;
    }
    vcpu_writepc(vcpu, vcpu_readpc(vcpu) + 4);
    return true;
}

static void serve_hypercall(struct vcpu *vcpu) {
    uint64_t *x = vcpu->regs.x;
    bool revokes = x[0] == JOSTLE_FIRST_CALL + JOSTLE_CONFIGURE;
    x[0] = (uint64_t)jostle_hypercall((unsigned)cpu()->id, x[0], &x[1]);
    /* Wait only after the call, since another core may have been waiting for the hypercall lock. */
    if (revokes && cpu()->id == JOSTLE_CONTROL_PARTITION) {
        jostle_await_revocations();
    }
}

static _Noreturn void report_fault(struct vcpu *vcpu, uint64_t syndrome) {
    struct frame frame = {.syndrome = syndrome, .fault_address = sysreg_far_el2_read()};
    frame.x[30] = vcpu_readreg(vcpu, 30);
    char cause[JOSTLE_MAX_RECORD];
    exception_describe(cause, sizeof cause, &frame, FROM_GUEST_VECTOR);
    panic(1, vcpu_readpc(vcpu), cause);
}

bool jostle_serve_guest(void) {
    struct vcpu *vcpu = cpu()->vcpu;
    uint64_t syndrome = sysreg_esr_el2_read();
    uint64_t kind = syndrome >> 26 & 0x3F;
    if (kind == ESR_EC_DALEL && sysreg_hpfar_el2_read() << 8 == BOARD_GIC_DISTRIBUTOR) {
        return false;
    }
    if (kind == ESR_EC_HVC64) {
        serve_hypercall(vcpu);
    } else if (!(kind == ESR_EC_SYSRG && emulate_pmu(vcpu, syndrome)) &&
               !(kind == ESR_EC_DALEL && emulate_vsock(vcpu, syndrome))) {
        report_fault(vcpu, syndrome);
    }
    return true;
}
