/* Follows each partition's cell as the root cell creates, starts, resets and destroys it. */
#include "port/host.h"

#include <stdatomic.h>

#include "call.h"
#include "common/rights.h"
#include "lib/format.h"

struct cell *partition_cells[BOARD_CORES];

static atomic_bool partitions_started;

uint32_t port_signature(void) {
    return LAYOUT_SIGNATURE;
}

int64_t port_call_firmware(uint32_t function, uint64_t first, uint64_t second) {
    return call_firmware(function, first, second, 0);
}

size_t port_r5_image(const void **image) {
    *image = NULL;
    return 0;
}

bool partitions_have_started(void) {
    return partitions_started;
}

/* Lets the partitions run. Jailhouse drops a cell's cache lines as it starts the cell, so none may
 * write to the shared page before the last has started. That is the control partition. */
static void start_partitions(void) {
    memset((void *)BOARD_SHARED, 0, GUEST_SHARED_SIZE);
    memset((void *)BOARD_PLAN, 0, BOARD_CACHE_LINE); /* drops a plan left by an earlier boot */
    rights_unseal();
    console_take();
    partitions_started = true;
    for (unsigned partition = 0; partition < BOARD_CORES; partition++) {
        port_kick(partition); /* wakes it in its first hypercall */
    }
}

static void stop_partitions(void) {
    static const uint64_t off[3];
    rights_unseal();
    jostle_hypercall(JOSTLE_CONTROL_PARTITION, JOSTLE_FIRST_CALL + JOSTLE_WATCHDOG, off);
    jostle_hypercall(JOSTLE_CONTROL_PARTITION, JOSTLE_FIRST_CALL + JOSTLE_CONFIGURE, off);
    console_give_back();
    partitions_started = false;
}

void jostle_reset_core(unsigned long entry) {
    unsigned core = this_cpu_id();
    if (core < BOARD_CORES) {
        regulation_stop(core);
    }
    if (in_partition() && entry == GUEST_RAM) {
        memory_reset(core);
        regulation_start(core);
        interrupts_grant(core, BOARD_VSOCK_INTERRUPT(core));
        if (core == JOSTLE_CONTROL_PARTITION) {
            start_partitions();
        }
    }
}

static bool is_laid_out_for(struct cell *cell, unsigned partition) {
    const struct jailhouse_memory *ram = jailhouse_cell_mem_regions(cell->config);
    return cell->cpu_set->bitmap[0] == 1UL << partition && cell->config->num_memory_regions != 0 &&
           ram->phys_start == BOARD_PARTITIONS + partition * BOARD_PARTITION_SIZE &&
           ram->virt_start == GUEST_RAM && ram->size == BOARD_PARTITION_SIZE;
}

static int jostle_cell_init(struct cell *cell) {
    for (unsigned partition = 0; partition < BOARD_CORES; partition++) {
        char name[JAILHOUSE_CELL_NAME_MAXLEN + 1];
        format(name, sizeof name, "jostle-%u", partition);
        if (strcmp(cell->config->name, name) != 0) {
            continue;
        }
        if (!is_laid_out_for(cell, partition)) {
            printk("Jostle: %s is for another layout; run jostle patch, and build again\n", name);
            return -EINVAL;
        }
        interrupts_withhold(cell);
        partition_cells[partition] = cell;
    }
    return 0;
}

static void jostle_cell_exit(struct cell *cell) {
    for (unsigned partition = 0; partition < BOARD_CORES; partition++) {
        if (partition_cells[partition] == cell) {
            stop_partitions();
            partition_cells[partition] = NULL;
        }
    }
}

static int jostle_init(void) {
    /* The runner finds this text in the image, too. */
    printk("%s\n", LAYOUT_MARK);
    if (sdei_available) {
        printk("Jostle: with SDEI, no interrupt reaches MemGuard; boot a BL31 without it\n");
        return -ENODEV;
    }
    return memory_map_for_host();
}

DEFINE_UNIT_SHUTDOWN_STUB(jostle);
DEFINE_UNIT_MMIO_COUNT_REGIONS_STUB(jostle);
DEFINE_UNIT(jostle, "Jostle");
