/* Dispatches the hypercalls of abi.h, for every host. */
#include "board.h"
#include "common/abi.h"
#include "common/chip.h"
#include "common/dma.h"
#include "common/feature.h"
#include "common/features/memguard.h"
#include "common/foreign_traffic.h"
#include "common/guest_records.h"
#include "common/hang_watchdog.h"
#include "common/inspect.h"
#include "common/pages.h"
#include "common/policy.h"
#include "common/port.h"
#include "common/r5.h"
#include "common/rights.h"
#include "common/stuck.h"
#include "common/vsock/vsock.h"
#include "drivers/ddr.h"
#include "drivers/fabric.h"
#include "lib/sleeping_lock.h"

static atomic_uint hardware_lock;

static int64_t record(unsigned partition, uint64_t address, uint64_t length) {
    uint64_t physical;
    if (length > JOSTLE_MAX_RECORD ||
        !port_guest_to_physical(partition, address, length, &physical)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    return guest_record(partition, (const char *)physical, length);
}

static int64_t configure(uint64_t settings, uint64_t broker, uint64_t point) {
    rights_begin_point(point);
    vsock_set_broker(broker);
    int64_t error = features_reset();
    return error != 0 ? error : dma_configure(settings);
}

static uint64_t fabric_hertz;

static int64_t set_fabric_clock(uint64_t hertz) {
    if (hertz == 0 || hertz > BOARD_FABRIC_MAX_CLOCK) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    fabric_hertz = fabric_set_clock(hertz);
    /* The boot loader may have set the PLL otherwise, and the results would name a wrong rate. */
    uint64_t error = fabric_hertz > hertz ? fabric_hertz - hertz : hertz - fabric_hertz;
    return error > hertz / 50 ? -JOSTLE_OTHER_PLL : (int64_t)fabric_hertz;
}

static int64_t take_regulation(unsigned partition, uint64_t address) {
    uint64_t physical;
    if (address % _Alignof(struct jostle_regulation) != 0 ||
        !port_guest_to_physical(partition, address, sizeof(struct jostle_regulation), &physical)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    *(struct jostle_regulation *)physical = memguard_take_statistics(partition);
    return 0;
}

static int64_t receive(void) {
    int byte = port_read_console();
    return byte < 0 ? -JOSTLE_NO_INPUT : byte;
}

/* Handles the calls that touch shared hardware. The caller holds hardware_lock. */
static int64_t locked_call(unsigned partition, uint64_t call, const uint64_t arguments[3]) {
    switch (call) {
    case JOSTLE_CONFIGURE:
        return configure(arguments[0], arguments[1] - 1, arguments[2]);
    case JOSTLE_GRANT:
        return rights_grant(arguments[0], arguments[1], arguments[2]);
    case JOSTLE_SEAL:
        return rights_seal(arguments[0]);
    case JOSTLE_CHECK_COLOURS:
        return rights_check_colours();
    case JOSTLE_SET_FABRIC_CLOCK:
        return set_fabric_clock(arguments[0]);
    case JOSTLE_FABRIC_CLOCK:
        return (int64_t)fabric_hertz;
    case JOSTLE_RECEIVE:
        return receive();
    case JOSTLE_WATCHDOG:
        hang_watchdog_set(arguments[0]);
        return 0;
    case JOSTLE_INSPECT:
        return inspect(arguments[0], arguments[1]);
    case JOSTLE_WATCH_DRAM:
        return foreign_traffic_watch();
    case JOSTLE_FOREIGN_TRAFFIC:
        return foreign_traffic_bytes();
    case JOSTLE_DRAM_BANKS:
        return BOARD_IS_ZYNQMP ? (int64_t)ddr_bank_mask(BOARD_DDR_CONTROLLER) : -JOSTLE_ABSENT;
    case JOSTLE_DRAM_ROWS:
        return BOARD_IS_ZYNQMP ? (int64_t)ddr_row_shift(BOARD_DDR_CONTROLLER) : -JOSTLE_ABSENT;
    case JOSTLE_R5_START:
        return r5_start();
    case JOSTLE_CLAIM:
        return dma_claim(partition, arguments[0], arguments[1]);
    case JOSTLE_VSOCK_OPEN:
        return vsock_call(partition, call, arguments);
    case JOSTLE_DMA_MAP:
        return dma_map(partition, arguments[0], arguments[1], arguments[2] != 0);
    case JOSTLE_DMA_UNMAP:
        return dma_unmap(partition, arguments[0], arguments[1]);
    case JOSTLE_DMA_INVALIDATE:
        return dma_invalidate(partition);
    case JOSTLE_DMA_FAULT:
        return dma_take_fault(partition);
    case JOSTLE_READ_DMA_FAULT:
        return dma_read_fault(partition, arguments[0]);
    case JOSTLE_STREAM_FAULT:
        return dma_take_stream_fault();
    case JOSTLE_COUNT:
        return dma_count(partition, arguments[0], arguments[1]);
    case JOSTLE_READ_COUNTER:
        return dma_read_counter(partition, arguments[0], arguments[1], arguments[2]);
    default:
        return -JOSTLE_UNKNOWN_CALL;
    }
}

static int64_t dispatch(unsigned partition, uint64_t call, const uint64_t arguments[3]) {
    switch (call) {
    case JOSTLE_VERSION:
        return JOSTLE_ABI_VERSION;
    case JOSTLE_HOST:
        return port_signature();
    case JOSTLE_CHIP:
        return chip_identity();
    case JOSTLE_PARTITION:
        return partition;
    case JOSTLE_RECORD:
        return record(partition, arguments[0], arguments[1]);
    case JOSTLE_REGULATION:
        return take_regulation(partition, arguments[0]);
    case JOSTLE_COUNT_COLOURS:
        return pages_count_colours(partition, arguments[0], arguments[1], arguments[2]);
    case JOSTLE_PHYSICAL:
        return pages_physical(partition, arguments[0]);
    case JOSTLE_FIND_PAGE:
        return pages_find(partition, arguments[0], arguments[1], arguments[2]);
    case JOSTLE_INTERRUPT_STUCK:
        return stuck_request(arguments[0]);
    case JOSTLE_STOP:
        port_stop(arguments[0] == JOSTLE_RESET);
    case JOSTLE_VSOCK_NOTIFY:
    case JOSTLE_VSOCK_COPY:
        return vsock_call(partition, call, arguments);
    case JOSTLE_R5_POST:
        return r5_post(arguments[0], arguments[1]);
    case JOSTLE_R5_SERVE: /* It runs unlocked, as the R5's own call may take the lock. */
        return r5_serve();
    default:
        sleeping_lock(&hardware_lock);
        int64_t result = locked_call(partition, call, arguments);
        sleeping_unlock(&hardware_lock);
        return result == -JOSTLE_UNKNOWN_CALL ? features_handle(partition, call, arguments)
                                              : result;
    }
}

int64_t jostle_hypercall(unsigned partition, uint64_t function, const uint64_t arguments[3]) {
    uint64_t call = function - JOSTLE_FIRST_CALL;
    int64_t result = policy_allows(partition, call, arguments)
                         ? dispatch(partition, call, arguments)
                         : -JOSTLE_NOT_ALLOWED;
    return result == -JOSTLE_NOT_ALLOWED ? policy_refuse(partition, call, arguments) : result;
}
