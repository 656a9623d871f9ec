/* Loads and starts the R5, and serves its mailbox. */
#include "common/r5.h"

#include <stddef.h>

#include "cache.h"
#include "common/guest_records.h"
#include "common/policy.h"
#include "common/port.h"
#include "drivers/ipi.h"
#include "drivers/reset.h"
#include "lib/memory.h"

/* EEMI (AMD UG1200), which TF-A passes to the PMU firmware. */
#define PM_REQUEST_WAKEUP 0xC200000AU
#define PM_REQUEST_NODE   0xC200000DU
#define PM_IOCTL          0xC2000022U

#define NODE_RPU_0         7
#define NODE_TCM_0_A       15
#define CAPABILITY_ACCESS  1
#define ACK_BLOCKING       2
#define IOCTL_RPU_MODE     1
#define IOCTL_TCM_COMBINED 3
#define MODE_SPLIT         1
#define FROM_LOW_VECTORS   1 /* address zero, with the flag that says an address is given */
#define ALREADY_REQUESTED  2004

#define MAILBOX(field) (BOARD_R5_TCM + R5_MAILBOX + offsetof(struct mailbox, field))

static bool is_running;

static uint32_t eemi(uint32_t function, uint32_t node, uint64_t a, uint32_t b, uint64_t c) {
    return port_call_firmware(function, a << 32 | node, c << 32 | b);
}

/* Powers the TCM and sets the RPU's mode, which can be set only once the TCM has power. */
static bool power_up(void) {
    uint32_t status = eemi(PM_REQUEST_NODE, NODE_TCM_0_A, CAPABILITY_ACCESS, 0, ACK_BLOCKING);
    return (status == 0 || status == ALREADY_REQUESTED) &&
           eemi(PM_IOCTL, NODE_RPU_0, IOCTL_RPU_MODE, MODE_SPLIT, 0) == 0 &&
           eemi(PM_IOCTL, NODE_RPU_0, IOCTL_TCM_COMBINED, false, 0) == 0;
}

static void load(const uint32_t *image, size_t size) {
    cache_flush(memcpy((void *)BOARD_R5_MEMORY, image, size), size);

    /* Clear the TCM by 64-bit words. Its ECC covers 64 bits, so a narrower first write would
     * fail. */
    for (uintptr_t offset = 0; offset < R5_MAILBOX + R5_MAILBOX_SIZE; offset += sizeof(uint64_t)) {
        *(volatile uint64_t *)(BOARD_R5_TCM + offset) = 0;
    }
    for (unsigned word = 0; word < R5_VECTORS_SIZE / sizeof *image; word++) {
        mmio_write(BOARD_R5_TCM + word * sizeof *image, image[word]);
    }
    cpu_complete_accesses();
}

int64_t r5_start(void) {
    const void *image;
    size_t size = port_r5_image(&image);
    if (is_running) {
        return -JOSTLE_TAKEN;
    }
    if (size == 0 || !power_up()) {
        return -JOSTLE_NO_R5;
    }
    if (!port_grant_device(JOSTLE_CONTROL_PARTITION, BOARD_A53_IPI, BOARD_A53_IPI_INTERRUPT)) {
        return -JOSTLE_EXHAUSTED;
    }
    load(image, size);
    reset_release((struct reset_line)BOARD_R5_TTC_RESET);
    ipi_enable(BOARD_A53_IPI, BOARD_R5_IPI_BIT);
    is_running = eemi(PM_REQUEST_WAKEUP, NODE_RPU_0, FROM_LOW_VECTORS, 0, ACK_BLOCKING) == 0;
    return is_running ? 0 : -JOSTLE_NO_R5;
}

int64_t r5_post(uint64_t slot, uint64_t value) {
    if (!is_running) {
        return -JOSTLE_NO_R5;
    }
    if (slot >= R5_POSTS) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    mmio_write(MAILBOX(posts) + slot * sizeof(uint32_t), value);
    ipi_send(BOARD_A53_IPI, BOARD_R5_IPI_BIT);
    return 0;
}

static uint64_t read_argument(unsigned index) {
    uintptr_t address = MAILBOX(arguments) + index * sizeof(uint64_t);
    return mmio_read(address) | (uint64_t)mmio_read(address + sizeof(uint32_t)) << 32;
}

static int64_t record(const uint64_t arguments[3]) {
    uint64_t length = arguments[1];
    uint32_t words[JOSTLE_MAX_RECORD / sizeof(uint32_t)];
    if (length > sizeof words) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    for (size_t index = 0; index * sizeof *words < length; index++) {
        words[index] = mmio_read(MAILBOX(text) + index * sizeof *words);
    }
    return guest_record(R5_PARTITION, (const char *)words, length) == 0
               ? 0
               : policy_refuse(R5_PARTITION, JOSTLE_RECORD, arguments);
}

int64_t r5_serve(void) {
    if (!is_running) {
        return -JOSTLE_NO_R5;
    }
    ipi_acknowledge(BOARD_A53_IPI, BOARD_R5_IPI_BIT);
    uint32_t function = mmio_read(MAILBOX(function));
    if (function == 0) {
        return 0;
    }
    const uint64_t arguments[] = {read_argument(0), read_argument(1), read_argument(2)};
    bool is_note = function == JOSTLE_FIRST_CALL + JOSTLE_R5_NOTE;
    int64_t result = 0;
    if (function == JOSTLE_FIRST_CALL + JOSTLE_RECORD) {
        result = record(arguments);
    } else if (!is_note) {
        result = jostle_hypercall(R5_PARTITION, function, arguments);
    }
    mmio_write(MAILBOX(result), result);
    mmio_write(MAILBOX(result) + sizeof(uint32_t), (uint64_t)result >> 32);
    cpu_complete_accesses();
    mmio_write(MAILBOX(function), 0);
    return is_note ? (uint32_t)arguments[0] : 0;
}
