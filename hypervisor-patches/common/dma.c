/* Assigns DMA channels to partitions, and manages their SMMU banks and tables. */
#include "common/dma.h"

#include "cache.h"
#include "common/abi.h"
#include "common/chip.h"
#include "common/features/host_colours.h"
#include "common/io_colours.h"
#include "common/mailbox.h"
#include "common/masters.h"
#include "common/port.h"
#include "common/stage2.h"
#include "drivers/fabric.h"
#include "drivers/mmu500_pmu.h"

#define MAX_CHANNELS 8
#define PARTITIONS   (R5_PARTITION + 1)

#define ALL_SETTINGS                                                                               \
    (JOSTLE_TRANSLATE | JOSTLE_PREFETCH | JOSTLE_BANK_PER_CHANNEL |                                \
     JOSTLE_LARGE_PAGES * ((1ULL << PARTITIONS) - 1) | JOSTLE_IO_COLOURS(0xF, 0xF, 0xF))

/* The base of the coherent alias. A block may hold buffers of both kinds, but has one set of
 * attributes. So coherent masters see it a second time, among the addresses of high DRAM. */
#define COHERENT_BLOCKS (15ULL << 32)

/* A partition needs the root, two tables below it, and the page tables for all of its RAM. The
 * count is even, for the root's alignment. */
#define TABLES_PER_PARTITION ((4 + BOARD_PARTITION_SIZE / STAGE2_BLOCK + 1) & ~1UL)

static struct stage2_table table_pool[PARTITIONS][TABLES_PER_PARTITION]
    __attribute__((aligned(2 * STAGE2_PAGE), section(".noinit")));

static struct mmu500 smmu;
static bool has_smmu;
static bool translating;
static bool lacks_smmu;           /* an error only for a point that uses DMA */
static uint64_t current_settings; /* the point's jostle_setting flags */
static unsigned next_bank;
static uint32_t banks_in_use[PARTITIONS]; /* a mask of the banks that have a stream */
static struct stage2 spaces[PARTITIONS];  /* each has no tables until it is needed */

static struct {
    bool held;
    unsigned partition;
} claims[BOARD_MASTER_COUNT][MAX_CHANNELS];

__attribute__((weak)) void *port_physical_address(void *own) {
    return own;
}

static bool exists(uint64_t master, uint64_t channel) {
    return master < BOARD_MASTER_COUNT && channel < board_masters[master].channels;
}

static bool holds(unsigned partition, uint64_t master, uint64_t channel) {
    return exists(master, channel) && claims[master][channel].held &&
           claims[master][channel].partition == partition;
}

static void revoke_claims(void) {
    for (unsigned index = 0; index < BOARD_MASTER_COUNT; index++) {
        const struct master *master = &board_masters[index];
        for (unsigned channel = 0; channel < master->channels; channel++) {
            if (claims[index][channel].held && claims[index][channel].partition != R5_PARTITION) {
                port_revoke_device(claims[index][channel].partition,
                                   master_registers(master, channel), master->interrupt + channel);
            }
            claims[index][channel].held = false;
        }
    }
}

int64_t dma_configure(uint64_t settings) {
    if (settings & ~ALL_SETTINGS || !io_colours_configure(settings)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    revoke_claims();
    for (unsigned partition = 0; partition < PARTITIONS; partition++) {
        spaces[partition] = (struct stage2){0};
        banks_in_use[partition] = 0;
    }
    has_smmu = BOARD_IS_ZYNQMP && mmu500_probe(&smmu, BOARD_SMMU) && smmu.banks >= BOARD_CORES;
    if (has_smmu) {
        mmu500_reset(&smmu);
    }
    translating = has_smmu && (settings & JOSTLE_TRANSLATE);
    lacks_smmu = !has_smmu && (settings & JOSTLE_TRANSLATE);
    current_settings = settings;
    next_bank = PARTITIONS;
    if (translating) {
        mmu500_enable(&smmu);
    }
    return 0;
}

static void publish_tables(const struct stage2 *space) {
    cache_clean(space->tables, space->used * sizeof *space->tables);
}

static struct stage2 *space_of(unsigned partition) {
    struct stage2 *space = &spaces[partition];
    if (space->tables == NULL) {
        stage2_init(space, port_physical_address(table_pool[partition]), TABLES_PER_PARTITION);
        publish_tables(space);
    }
    return space;
}

static uint8_t vmid_of(unsigned partition) {
    return partition + 1;
}

/* Attaches a channel's stream to a bank. A partition's first bank has the partition's number.
 * Further banks share its tables and VMID. */
static int64_t attach(unsigned partition, const struct master *master, unsigned channel) {
    bool is_first = banks_in_use[partition] == 0;
    bool is_new = is_first || current_settings & JOSTLE_BANK_PER_CHANNEL;
    unsigned bank = is_new && !is_first ? next_bank++ : partition;
    if (bank >= smmu.banks || bank >= 8 * sizeof *banks_in_use) {
        return -JOSTLE_EXHAUSTED;
    }
    struct mmu500_context context = {(uintptr_t)space_of(partition)->tables, STAGE2_TCR,
                                     vmid_of(partition), current_settings & JOSTLE_PREFETCH};
    if (is_new && !mmu500_open_bank(&smmu, bank, context)) {
        return -JOSTLE_PREFETCH_LOCKED;
    }
    banks_in_use[partition] |= 1U << bank;
    bool attached = mmu500_attach(&smmu, master->stream + channel, master->stream_ignored, bank);
    return attached ? 0 : -JOSTLE_EXHAUSTED;
}

int64_t dma_claim(unsigned partition, uint64_t index, uint64_t channel) {
    if (!exists(index, channel)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    if (lacks_smmu) {
        return -JOSTLE_NO_SMMU;
    }
    if (claims[index][channel].held) {
        return -JOSTLE_TAKEN;
    }
    if (host_has_moved()) {
        return -JOSTLE_HOST_HAS_MOVED;
    }
    const struct master *master = &board_masters[index];
    if (master->fabric_port != 0 && chip_lacks_bitstream()) {
        return -JOSTLE_NO_BITSTREAM; /* the first access to its registers would hang the bus */
    }
    reset_release(master->reset);
    if (master->clock_control != 0) {
        fabric_ensure_clock(master->clock_control, master->clock_hertz);
    }
    if (master->fabric_port != 0) {
        fabric_open_port(master->fabric_port);
    }
    /* The R5 is behind no stage 2, and has a GIC of its own. */
    if (partition != R5_PARTITION &&
        !port_grant_device(partition, master_registers(master, channel),
                           master->interrupt + channel)) {
        return -JOSTLE_EXHAUSTED;
    }
    claims[index][channel].held = true;
    claims[index][channel].partition = partition;
    return translating ? attach(partition, master, channel) : 0;
}

static int64_t set_pages(unsigned partition, struct dma_range range, uint64_t granule,
                         uint64_t attributes) {
    uint64_t address = range.address;
    uint64_t size = range.size;
    uint64_t physical;
    if ((address | size) % STAGE2_PAGE != 0 || size > BOARD_PARTITION_SIZE ||
        !port_guest_to_physical(range.owner, address, 1, &physical) ||
        !port_guest_to_physical(range.owner, address + size - (size != 0), 1, &physical)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    if (!translating) {
        bool is_contiguous = port_guest_to_physical(range.owner, address, size, &physical);
        return is_contiguous ? (int64_t)physical : -JOSTLE_SCATTERED;
    }
    struct stage2 *space = space_of(partition);
    size_t tables = space->used;
    int64_t result = (int64_t)(range.window + address);
    for (uint64_t page = address & -granule; result >= 0 && page < address + size;
         page += granule) {
        if (!port_guest_to_physical(range.owner, page, granule, &physical)) {
            result = -JOSTLE_SCATTERED;
        } else if (!stage2_map(space, (struct stage2_range){range.window + page, physical, granule,
                                                            granule, attributes})) {
            result = -JOSTLE_EXHAUSTED;
        } else {
            cache_clean(stage2_entry(space, range.window + page, granule), sizeof(uint64_t));
        }
    }
    if (space->used != tables) {
        publish_tables(space);
    }
    return result;
}

static uint64_t granule_of(unsigned partition) {
    return current_settings & JOSTLE_LARGE_PAGES << partition ? STAGE2_BLOCK : STAGE2_PAGE;
}

int64_t dma_map_foreign(unsigned partition, struct dma_range range) {
    return set_pages(partition, range, STAGE2_PAGE, STAGE2_RAM);
}

/* A coherent buffer is mapped as cacheable, since the page's attributes overrule a master's. */
int64_t dma_map(unsigned partition, uint64_t address, uint64_t size, bool coherent) {
    uint64_t granule = granule_of(partition);
    uint64_t window = coherent && granule == STAGE2_BLOCK ? COHERENT_BLOCKS : 0;
    if (io_colours_are_on() && granule == STAGE2_PAGE) {
        int64_t coloured = io_colours_allocate(partition, size);
        if (coloured < 0) {
            return coloured;
        }
        window = (uint64_t)coloured - address;
    }
    return set_pages(partition, (struct dma_range){partition, address, size, window}, granule,
                     coherent ? STAGE2_RAM : STAGE2_DMA);
}

int64_t dma_unmap(unsigned partition, uint64_t address, uint64_t size) {
    if (granule_of(partition) != STAGE2_PAGE) {
        return -JOSTLE_CANNOT_UNMAP; /* it would unmap other buffers in the same block */
    }
    if (io_colours_are_on()) {
        return -JOSTLE_CANNOT_UNMAP; /* nothing records where a buffer was mapped */
    }
    struct dma_range range = {partition, address, size};
    return translating ? set_pages(partition, range, STAGE2_PAGE, STAGE2_UNMAPPED)
                       : -JOSTLE_NO_SMMU;
}

int64_t dma_invalidate(unsigned partition) {
    if (translating) {
        mmu500_invalidate(&smmu, vmid_of(partition));
    }
    return 0;
}

/* Returns the first of the partition's banks that has a fault, or -1. */
static int find_fault(unsigned partition, struct mmu500_fault *fault) {
    for (uint32_t left = banks_in_use[partition]; left != 0; left &= left - 1) {
        if (mmu500_read_fault(&smmu, __builtin_ctz(left), fault)) {
            return __builtin_ctz(left);
        }
    }
    return -1;
}

int64_t dma_take_fault(unsigned partition) {
    struct mmu500_fault fault;
    int bank = find_fault(partition, &fault);
    if (bank < 0) {
        return -JOSTLE_NO_FAULT;
    }
    mmu500_clear_fault(&smmu, bank);
    return (int64_t)fault.address;
}

int64_t dma_read_fault(unsigned partition, uint64_t field) {
    struct mmu500_fault fault;
    if (find_fault(partition, &fault) < 0) {
        return -JOSTLE_NO_FAULT;
    }
    switch (field) {
    case JOSTLE_FAULT_ADDRESS:
        return (int64_t)fault.address;
    case JOSTLE_FAULT_IS_WRITE:
        return fault.is_write;
    case JOSTLE_FAULT_STREAM:
        return fault.stream;
    default:
        return -JOSTLE_BAD_ARGUMENT;
    }
}

int64_t dma_take_stream_fault(void) {
    uint16_t stream;
    return translating && mmu500_take_stream_fault(&smmu, &stream) ? stream : -JOSTLE_NO_FAULT;
}

int64_t dma_count(unsigned partition, uint64_t index, uint64_t channel) {
    if (!holds(partition, index, channel)) {
        return -JOSTLE_NOT_CLAIMED;
    }
    const struct master *master = &board_masters[index];
    bool started =
        has_smmu && mmu500_pmu_start(&smmu, master->stream + channel, master->stream_ignored);
    return started ? translating : -JOSTLE_NO_SMMU;
}

int64_t dma_read_counter(unsigned partition, uint64_t index, uint64_t channel, uint64_t counter) {
    if (!holds(partition, index, channel)) {
        return -JOSTLE_NOT_CLAIMED;
    }
    if (counter >= MMU500_COUNTERS) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    if (!has_smmu) {
        return -JOSTLE_NO_SMMU;
    }
    uint32_t count;
    bool valid = mmu500_pmu_read(&smmu, board_masters[index].stream + channel, counter, &count);
    return valid ? (int64_t)count : -JOSTLE_OVERFLOW;
}
