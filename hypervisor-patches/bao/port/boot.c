/* Start-up under Bao: the physical mapping, the console and each partition's first state. */
#include <arch/smc.h>
#include <cpu.h>
#include <fences.h>
#include <platform.h>
#include <string.h>

#include "board.h"
#include "common/port.h"
#include "hooks.h"
#include "layout.h"
#include "native/console.h"
#include "parts.h"

#define GIB                (1UL << 30)
#define SMMU_IDR0          0x20
#define CNTHCTL_EL1_ACCESS 0x3UL

static pte_t low_addresses[PAGE_SIZE / sizeof(pte_t)] __attribute__((aligned(PAGE_SIZE)));

uint32_t port_signature(void) {
    return JOSTLE_SIGNATURE;
}

int64_t port_call_firmware(uint32_t function, uint64_t first, uint64_t second) {
    return (int64_t)smc_call(function, first, second, 0, NULL);
}

size_t port_r5_image(const void **image) {
    const uint64_t *size = (const uint64_t *)JOSTLE_R5_IMAGE;
    *image = size + 1;
    return *size;
}

/* Maps the first 4 GiB one to one. The common code works with physical addresses, and Bao's own
 * addresses lie far above them. */
static void map_physical_addresses(void) {
    for (paddr_t base = 0; base < 4 * GIB; base += GIB) {
        bool is_ram = base < 2 * GIB && (BOARD_IS_ZYNQMP || base != 0);
        low_addresses[base / GIB] =
            base | PTE_SUPERPAGE | PTE_XN | (is_ram ? PTE_HYP_FLAGS : PTE_HYP_DEV_FLAGS);
    }
    paddr_t table;
    mem_translate(&cpu()->as, (vaddr_t)low_addresses, &table);
    fence_sync();
    cpu()->as.pt.root[0] = table | PTE_TABLE;
    fence_sync();
    ISB();
}

void jostle_prepare(void) {
    map_physical_addresses();
    if (cpu_is_master()) {
        /* Bao's platform may be that of a board whose console is the other UART. */
        platform.console.base = BOARD_UART;
        console_open();
        port_write_console(JOSTLE_BANNER "\r\n", sizeof JOSTLE_BANNER + 1);
        memset((void *)BOARD_SHARED, 0, GUEST_SHARED_SIZE);
        /* QEMU's ZynqMP has no SMMU, and Bao would stop at that. */
        if (BOARD_IS_ZYNQMP && *(volatile uint32_t *)(BOARD_SMMU + SMMU_IDR0) == 0) {
            platform.arch.smmu.base = 0;
        }
    }
}

void jostle_start_partition(void) {
    /* Bao has set the UART up again, for a clock and a baud rate of its own. */
    cpu_sync_barrier(&cpu_glb_sync);
    if (cpu_is_master()) {
        console_open();
    }
    cpu_sync_barrier(&cpu_glb_sync);

    __asm__ volatile("msr cnthctl_el2, %0" : : "r"(CNTHCTL_EL1_ACCESS));
    jostle_start_memory();
    jostle_start_memguard();
    jostle_start_vsock();
}
