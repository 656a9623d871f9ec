/* port_kick() under Bao, as a message between cores. */
#include <cpu.h>
#include <fences.h>
#include <vm.h>

#include "board.h"
#include "common/features/host_colours.h"
#include "common/features/memguard.h"
#include "common/port.h"
#include "common/stuck.h"
#include "common/vsock/vsock.h"

/* One message serves any number of kicks. Bao has room for only so many, and the broker kicks a VM
 * for each chunk. */
static volatile bool is_on_its_way[BOARD_CORES];

static void serve_kick(uint32_t event, uint64_t data) {
    (void)event;
    (void)data;
    unsigned core = (unsigned)cpu()->id;
    is_on_its_way[core] = false;
    fence_ord();
    memguard_interrupt(core);
    vsock_serve(core);
    host_colours_serve(core);
    stuck_serve(core, &cpu()->vcpu->regs.elr_el2, &cpu()->vcpu->regs.spsr_el2);
}
CPU_MSG_HANDLER(serve_kick, jostle_kick_message)

void port_kick(unsigned core) {
    fence_ord();
    if (!is_on_its_way[core]) {
        is_on_its_way[core] = true;
        cpu_send_msg(core, &(struct cpu_msg){.handler = (uint32_t)jostle_kick_message});
    }
}
