/* A partition's RAM under Bao, which maps it in the colours of each point. */
#include <cache.h>
#include <cpu.h>
#include <string.h>
#include <tlb.h>
#include <vm.h>

#include "board.h"
#include "common/abi.h"
#include "common/features/colours.h"
#include "common/features/host_colours.h"
#include "common/port.h"
#include "common/r5.h"
#include "native/console.h"
#include "parts.h"

#define BLOCKS      (BOARD_PARTITION_SIZE / STAGE2_BLOCK)
#define BLOCK_LEVEL 1 /* the level of blocks, as Bao counts from the root */

static struct partition {
    struct coloured_region region;
    struct stage2 tables; /* Bao's stage-2 tables, which are only read through this */
    pte_t spare[BLOCKS];  /* the page tables that Bao made for earlier colours */
} partitions[BOARD_CORES];

static pte_t *block_entry(vaddr_t address) {
    return pt_get_pte(&cpu()->vcpu->vm->as.pt, BLOCK_LEVEL, address);
}

/* Invalidates the TLBs. That includes EL2's, since Bao reaches a VM's tables through a recursive
 * entry. */
static void invalidate_tlbs(void) {
    tlb_hyp_inv_all();
    tlb_vm_inv_all(cpu()->vcpu->vm->id);
    __asm__ volatile("dsb sy; ic iallu; dsb sy; isb" : : : "memory");
}

void jostle_start_memory(void) {
    /* Bao's colours are whole ways of the L1. The board file's are pages. */
    COLOR_SIZE = 1;
    COLOR_NUM = BOARD_COLOURS;

    struct partition *own = &partitions[cpu()->id];
    own->region = (struct coloured_region){BOARD_PARTITIONS + cpu()->id * BOARD_PARTITION_SIZE,
                                           BOARD_PARTITION_SIZE, ALL_COLOURS};
    own->tables.tables = (struct stage2_table *)(sysreg_vttbr_el2_read() & PTE_ADDR_MSK);

    /* Only the control partition may write the plan, which holds the budgets. */
    if (cpu()->id != JOSTLE_CONTROL_PARTITION) {
        *block_entry(GUEST_PLAN) &= ~(pte_t)PTE_S2AP_WO;
    }
    invalidate_tlbs();
}

bool port_guest_to_physical(unsigned partition, uint64_t address, uint64_t size,
                            uint64_t *physical) {
    if (partition == R5_PARTITION) {
        *physical = address;
        return r5_owns(address, size);
    }
    const struct partition *own = &partitions[partition];
    uint64_t capacity = colours_capacity(&own->region);
    uint64_t offset = address - GUEST_RAM;
    return offset < capacity && size <= capacity - offset &&
           host_colours_look_up(partition, &own->tables, address, size, physical);
}

bool port_is_host_memory(uint64_t address, uint64_t size) {
    return address < BAO_VAS_TOP && BAO_VAS_BASE < address + size;
}

unsigned port_host_cores(void) {
    return BOARD_CORES;
}

/* Unmaps a partition's RAM. Bao never frees a table, nor puts a block where one was. So the tables
 * are set aside, and put back for as many blocks as are to be mapped in pages. */
static void unmap_ram(struct partition *own, size_t blocks_in_pages) {
    for (size_t block = 0; block < BLOCKS; block++) {
        pte_t *entry = block_entry(GUEST_RAM + block * STAGE2_BLOCK);
        if ((*entry & PTE_TYPE_MSK) == PTE_TABLE) {
            own->spare[block] = *entry;
            memset((void *)pte_addr(entry), 0, PAGE_SIZE);
        }
        *entry = block < blocks_in_pages ? own->spare[block] : 0;
    }
    invalidate_tlbs();
}

/* Flushes the page tables, which would otherwise fill the L2 with unused lines of every colour. */
static void flush_tables(void) {
    for (size_t block = 0; block < BLOCKS; block++) {
        pte_t *entry = block_entry(GUEST_RAM + block * STAGE2_BLOCK);
        if ((*entry & PTE_TYPE_MSK) == PTE_TABLE) {
            cache_flush_range(pte_addr(entry), PAGE_SIZE);
        }
    }
}

int64_t port_colour(unsigned partition, uint64_t colours, uint64_t used) {
    struct partition *own = &partitions[partition];
    const struct coloured_region wanted = {own->region.base, own->region.size, colours};
    uint64_t capacity = colours_capacity(&wanted);
    if (used > colours_capacity(&own->region) || used > capacity) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    if (colours != own->region.colours) {
        colours_move(&own->region, colours, used);
        own->region = wanted;
        unmap_ram(own, colours == ALL_COLOURS ? 0 : ALIGN(capacity, STAGE2_BLOCK) / STAGE2_BLOCK);
        struct ppages pages = {wanted.base, NUM_PAGES(capacity), colours};
        if (mem_alloc_map(&cpu()->vcpu->vm->as, SEC_VM_ANY, &pages, GUEST_RAM, pages.num_pages,
                          PTE_VM_FLAGS) != GUEST_RAM) {
            panic(2, (uintptr_t)port_colour, "Bao cannot map a partition in its colours");
        }
        flush_tables();
        invalidate_tlbs();
    }
    return (int64_t)capacity;
}
