/* Cheshire's host, which answers the hypercalls. It has one partition, in machine mode. */
#include "runtime/host.h"

#include "cheshire/drivers/delayer.h"
#include "cheshire/drivers/llc.h"
#include "cheshire/drivers/uart16550.h"
#include "cheshire/translation.h"
#include "common/console.h"
#include "exception.h"
#include "mmio.h"
#include "runtime/team.h"

/* Cheshire's test bench and debugger take this scratch register for the exit status. */
#define EXIT_STATUS (BOARD_SOC + 8)

struct team the_team;

void host_start(void) {
    uart16550_init(BOARD_UART, BOARD_CPU_CLOCK, BOARD_UART_BAUD);
    llc_enable(BOARD_LLC, true);
}

void port_write_console(const char *text, size_t length) {
    uart16550_write(BOARD_UART, text, length);
}

/* The platform has no watchdog. */
void hang_watchdog_kick(void) {}

_Noreturn void host_stop(bool reset) {
    uart16550_drain(BOARD_UART);
    mmio_write(EXIT_STATUS, reset << 1 | 1);
    for (;;) {
        cpu_wait_for_interrupt();
    }
}

static int64_t configure(uint64_t settings) {
    llc_enable(BOARD_LLC, !(settings & JOSTLE_NO_LLC));
    return translation_configure(settings);
}

static int64_t delay(uint64_t clocks) {
    if (!delayer_is_present(BOARD_DELAYER)) {
        return -JOSTLE_ABSENT;
    }
    return delayer_exchange(BOARD_DELAYER, clocks);
}

static int64_t receive(void) {
    int byte = uart16550_read(BOARD_UART);
    return byte < 0 ? -JOSTLE_NO_INPUT : byte;
}

int64_t call_hypervisor(uint32_t function, uint64_t a, uint64_t b, uint64_t c) {
    switch (function - JOSTLE_FIRST_CALL) {
    case JOSTLE_VERSION:
        return JOSTLE_ABI_VERSION;
    case JOSTLE_PARTITION:
    case JOSTLE_HOST:
    case JOSTLE_GRANT: /* there is no other partition to confine */
    case JOSTLE_SEAL:
    case JOSTLE_CHECK_COLOURS:
        return 0;
    case JOSTLE_RECORD:
        console_record((const char *)a, b);
        return 0;
    case JOSTLE_RECEIVE:
        return receive();
    case JOSTLE_STOP:
        host_stop(a == JOSTLE_RESET);
    case JOSTLE_CONFIGURE:
        return configure(a);
    case JOSTLE_DELAY:
        return delay(a);
    case JOSTLE_COLOUR:
        return a == 0 ? (int64_t)BOARD_PARTITION_SIZE : -JOSTLE_ABSENT;
    case JOSTLE_PHYSICAL:
        return (int64_t)a;
    case JOSTLE_DMA_MAP:
        return c ? -JOSTLE_ABSENT : translation_map(a, b);
    case JOSTLE_DMA_UNMAP:
        return translation_unmap(a, b);
    case JOSTLE_DMA_INVALIDATE:
        return translation_invalidate();
    default:
        return -JOSTLE_ABSENT;
    }
}
