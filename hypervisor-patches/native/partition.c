/* A partition's memory. Every guest is linked at one address; stage 2 puts each in its own RAM. */
#include "board.h"
#include "cache.h"
#include "common/abi.h"
#include "common/features/colours.h"
#include "common/features/host_colours.h"
#include "common/port.h"
#include "common/r5.h"
#include "lib/memory.h"
#include "native/native.h"

/* A partition needs the root, three tables below it, and one for each 2 MiB that holds devices or
 * coloured RAM. The count is even, for the root's alignment. */
#define TABLES ((9 + 2 * BOARD_MASTER_COUNT + BOARD_PARTITION_SIZE / STAGE2_BLOCK) & ~1UL)

/* Stage 2 on, interrupts and SMCs to EL2, EL1 in AArch64. */
#define HCR                (1U << 0 | 1U << 3 | 1U << 4 | 1U << 5 | 1U << 19 | 1U << 31)
#define CPTR_NO_TRAPS      0x33FF
#define CNTHCTL_EL1_ACCESS 0x3
#define SCTLR_EL1_AT_RESET 0x30D00800
#define SPSR_EL1_MASKED    0x3C5

extern const char guest_image[], guest_image_end[], r5_image[], r5_image_end[];

static struct stage2_table table_pool[BOARD_CORES][TABLES]
    __attribute__((aligned(2 * STAGE2_PAGE), section(".noinit")));
static struct stage2 spaces[BOARD_CORES];
static struct coloured_region regions[BOARD_CORES];

bool port_guest_to_physical(unsigned partition, uint64_t address, uint64_t size,
                            uint64_t *physical) {
    if (partition == R5_PARTITION) {
        *physical = address;
        return r5_owns(address, size);
    }
    return size <= BOARD_PARTITION_SIZE && address - GUEST_RAM <= BOARD_PARTITION_SIZE - size &&
           host_colours_look_up(partition, &spaces[partition], address, size, physical);
}

size_t port_r5_image(const void **image) {
    *image = r5_image;
    return r5_image_end - r5_image;
}

static void build_tables(unsigned partition) {
    struct stage2 *space = &spaces[partition];
    const struct stage2_range ranges[] = {
        {GUEST_PLAN, BOARD_PLAN, GUEST_PLAN_SIZE, STAGE2_BLOCK,
         partition == JOSTLE_CONTROL_PARTITION ? STAGE2_RAM : STAGE2_READ_ONLY},
        {GUEST_SHARED, BOARD_SHARED, GUEST_SHARED_SIZE, STAGE2_PAGE, STAGE2_RAM},
        {BOARD_GIC_CPU_INTERFACE, BOARD_GIC_VIRTUAL_INTERFACE, STAGE2_PAGE, STAGE2_PAGE,
         STAGE2_DEVICE},
    };
    stage2_init(space, table_pool[partition], TABLES);
    bool mapped = colours_map(space, GUEST_RAM, &regions[partition]);
    for (size_t index = 0; index < sizeof ranges / sizeof *ranges; index++) {
        mapped = mapped && stage2_map(space, ranges[index]);
    }
    if (!mapped) {
        panic(2, (uintptr_t)build_tables, "a partition's memory cannot be mapped");
    }
    /* Flush the tables, which would otherwise fill the L2 with unused lines of every colour. */
    cache_flush(table_pool[partition], space->used * sizeof(struct stage2_table));
}

void partition_load(unsigned partition) {
    uint64_t base = BOARD_PARTITIONS + partition * BOARD_PARTITION_SIZE;
    regions[partition] = (struct coloured_region){base, BOARD_PARTITION_SIZE, ALL_COLOURS};
    /* The guest starts with its MMU off, so it fetches from memory and not from the caches. */
    size_t size = guest_image_end - guest_image;
    cache_clean(memcpy((void *)base, guest_image, size), size);
    cache_flush(guest_image, size); /* see start.S */
    build_tables(partition);
}

int64_t port_colour(unsigned partition, uint64_t colours, uint64_t used) {
    struct coloured_region *region = &regions[partition];
    const struct coloured_region wanted = {region->base, region->size, colours};
    if (used > colours_capacity(region) || used > colours_capacity(&wanted)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    if (colours != region->colours) {
        colours_move(region, colours, used);
        *region = wanted;
        build_tables(partition);
        __asm__ volatile("dsb sy; tlbi alle1; ic iallu; dsb sy; isb" : : : "memory");
    }
    return (int64_t)colours_capacity(region);
}

static bool set_device_page(unsigned partition, uintptr_t registers, uint64_t attributes) {
    bool done =
        stage2_map(&spaces[partition], (struct stage2_range){registers, registers, STAGE2_PAGE,
                                                             STAGE2_PAGE, attributes});
    cpu_complete_accesses();
    return done;
}

bool port_grant_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    interrupts_grant(partition, interrupt);
    return set_device_page(partition, registers, STAGE2_DEVICE);
}

void port_revoke_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    interrupts_revoke(interrupt);
    set_device_page(partition, registers, STAGE2_UNMAPPED);
    __asm__ volatile("tlbi alle1is; dsb ish" : : : "memory");
}

void partition_enter(void) {
    uint64_t vmid = this_partition() + 1;
    write_sysreg(vtcr_el2, STAGE2_TCR);
    write_sysreg(vttbr_el2, vmid << 48 | (uintptr_t)spaces[this_partition()].tables);
    write_sysreg(hcr_el2, HCR);
    write_sysreg(cptr_el2, CPTR_NO_TRAPS);
    write_sysreg(cnthctl_el2, CNTHCTL_EL1_ACCESS);
    write_sysreg(cntvoff_el2, 0);
    write_sysreg(vpidr_el2, read_sysreg(midr_el1));
    write_sysreg(vmpidr_el2, 1U << 31); /* each guest is the first core of its own machine */
    write_sysreg(sctlr_el1, SCTLR_EL1_AT_RESET);
    write_sysreg(spsr_el2, SPSR_EL1_MASKED);
    write_sysreg(elr_el2, GUEST_RAM);
    __asm__ volatile("dsb sy; tlbi alle1; ic iallu; dsb sy; isb; eret" : : : "memory");
    __builtin_unreachable();
}
