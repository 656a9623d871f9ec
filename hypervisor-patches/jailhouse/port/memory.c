/* A partition's memory: its colours and its devices, in the cell's own stage-2 tables. */
#include "port/host.h"

#include "common/features/colours.h"
#include "lib/lock.h"

#define EXECUTE_NEVER (1UL << 54)
#define CELL_ACCESS   (PTE_FLAG_VALID | PTE_ACCESS_FLAG | S2_PTE_ACCESS_RW)
#define CELL_RAM      (CELL_ACCESS | S2_PTE_FLAG_NORMAL)
#define CELL_DEVICE   (CELL_ACCESS | S2_PTE_FLAG_DEVICE | EXECUTE_NEVER)

static struct coloured_region regions[BOARD_CORES];

/* Guards Jailhouse's page pool, which has no lock as only the root cell's commands normally use
 * it. */
static atomic_flag tables_lock = ATOMIC_FLAG_INIT;

/* Maps memory one to one for the common code. Every core already shares these tables. */
int memory_map_for_host(void) {
    const struct {
        uint64_t start, size, kind;
    } ranges[] = {
        /* Jailhouse runs from a page of this range when it shuts down. */
        {paging_hvirt2phys(&hypervisor_header), LAYOUT_TABLES_OFFSET + LAYOUT_TABLES_SIZE, 0},
        {BOARD_HOST_POOL, BOARD_HOST_POOL_SIZE, EXECUTE_NEVER},
        {BOARD_PLAN, GUEST_PLAN_SIZE, EXECUTE_NEVER},
        {BOARD_SHARED, GUEST_SHARED_SIZE, EXECUTE_NEVER},
        {BOARD_PARTITIONS, BOARD_CORES * BOARD_PARTITION_SIZE, EXECUTE_NEVER},
        {LAYOUT_DEVICES, LAYOUT_DEVICES_SIZE, EXECUTE_NEVER | PAGE_FLAG_DEVICE},
    };
    int error = 0;
    for (size_t index = 0; index < sizeof ranges / sizeof *ranges && error == 0; index++) {
        error = paging_create(&hv_paging_structs, ranges[index].start, ranges[index].size,
                              ranges[index].start, PAGE_DEFAULT_FLAGS | ranges[index].kind,
                              PAGING_NON_COHERENT | PAGING_HUGE);
    }
    return error;
}

void *port_physical_address(void *own) {
    return (void *)paging_hvirt2phys(own);
}

/* Of Jailhouse's page pool, only the pages in use count. */
bool port_is_host_memory(uint64_t address, uint64_t size) {
    uint64_t pool = (uintptr_t)mem_pool.base_address;
    uint64_t page = (address - pool) / PAGE_SIZE;
    if (size == PAGE_SIZE && page < mem_pool.pages) {
        return mem_pool.used_bitmap[page / BITS_PER_LONG] >> page % BITS_PER_LONG & 1;
    }
    return (address < pool + mem_pool.pages * PAGE_SIZE && JAILHOUSE_BASE < address + size) ||
           (address < LOCAL_CPU_BASE + sizeof(struct per_cpu) && LOCAL_CPU_BASE < address + size);
}

unsigned port_host_cores(void) {
    return BOARD_CORES + 1;
}

static struct paging_structures *tables_of(unsigned partition) {
    return &partition_cells[partition]->arch.mm;
}

static uint64_t look_up(unsigned partition, uint64_t address) {
    return paging_virt2phys(tables_of(partition), address, PAGE_PRESENT_FLAGS);
}

bool port_guest_to_physical(unsigned partition, uint64_t address, uint64_t size,
                            uint64_t *physical) {
    if (size > BOARD_PARTITION_SIZE || address - GUEST_RAM > BOARD_PARTITION_SIZE - size) {
        return false;
    }
    *physical = look_up(partition, address);
    for (uint64_t page = (address | (PAGE_SIZE - 1)) + 1; page < address + size;
         page += PAGE_SIZE) {
        if (look_up(partition, page) - *physical != page - address) {
            return false;
        }
    }
    return *physical != INVALID_PHYS_ADDR;
}

static void invalidate_tlbs(void) {
    __asm__ volatile("dsb sy; tlbi alle1is; ic iallu; dsb sy; isb" : : : "memory");
}

/* Maps a partition's RAM in its colours. Returns false if the pool has run out of tables. */
static bool map_colours(unsigned partition) {
    const struct coloured_region *region = &regions[partition];
    uint64_t run = region->colours == ALL_COLOURS ? region->size : PAGE_SIZE;
    lock(&tables_lock);
    int error = paging_destroy(tables_of(partition), GUEST_RAM, region->size, PAGING_COHERENT);
    for (uint64_t offset = 0; offset < colours_capacity(region) && error == 0; offset += run) {
        error = paging_create(tables_of(partition), colours_locate(region, offset), run,
                              GUEST_RAM + offset, CELL_RAM, PAGING_COHERENT | PAGING_HUGE);
    }
    unlock(&tables_lock);
    invalidate_tlbs();
    return error == 0;
}

void memory_reset(unsigned partition) {
    uint64_t base = BOARD_PARTITIONS + partition * BOARD_PARTITION_SIZE;
    regions[partition] = (struct coloured_region){base, BOARD_PARTITION_SIZE, ALL_COLOURS};
    if (!map_colours(partition)) {
        panic(2, (uintptr_t)memory_reset, "a partition's memory cannot be mapped");
    }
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
        if (!map_colours(partition)) {
            panic(2, (uintptr_t)port_colour, "Jailhouse has too few pages for coloured tables");
        }
    }
    return (int64_t)colours_capacity(region);
}

bool port_grant_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    interrupts_grant(partition, interrupt);
    lock(&tables_lock);
    int error = paging_create(tables_of(partition), registers, PAGE_SIZE, registers, CELL_DEVICE,
                              PAGING_COHERENT | PAGING_NO_HUGE);
    unlock(&tables_lock);
    invalidate_tlbs();
    return error == 0;
}

void port_revoke_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    interrupts_revoke(partition, interrupt);
    lock(&tables_lock);
    paging_destroy(tables_of(partition), registers, PAGE_SIZE, PAGING_COHERENT);
    unlock(&tables_lock);
    invalidate_tlbs();
}
