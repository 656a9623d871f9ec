/* Gathers all cores at EL2, and moves the host into its coloured copy or back. */
#include "common/features/host_colours.h"

#include <stdatomic.h>

#include "common/feature.h"
#include "common/host_copy.h"
#include "common/port.h"
#include "cpu.h"
#include "host_switch.h"

#define MOST_CORES (BOARD_CORES + 1)
#define ROOT_FIELD 0xFFFFFFFFFFFEULL
#define T0SZ       0x3FULL
#define ONE_TABLE  25 /* T0SZ for 39 bits, which one table of level 1 covers */

/* The start of the pool has what the cores use while the host's own memory moves. */
#define HEADER_SIZE ((sizeof(struct header) / COLOURS_SPAN + 1) * COLOURS_SPAN)
#define HEADER      ((struct header *)BOARD_HOST_POOL)

struct header {
    struct host_switch shared;
    struct host_copy copy;
};

struct registers {
    uint64_t ttbr, vttbr, vtcr;
};

static struct core {
    atomic_bool is_called;
    struct registers original, next;
} cores[MOST_CORES];

static uint64_t colours_now, colours_next; /* zero for the host's original pages */
static atomic_uint gathered, settled;
static atomic_bool is_ready, is_astray;

bool host_has_moved(void) {
    return colours_now != 0;
}

bool host_colours_look_up(unsigned partition, const struct stage2 *tables, uint64_t address,
                          uint64_t size, uint64_t *physical) {
    struct stage2 used = *tables;
    if (host_has_moved()) {
        used.tables = (struct stage2_table *)(cores[partition].next.vttbr & ROOT_FIELD);
    }
    return stage2_look_up_range(&used, address, size, physical);
}

static struct table_tree tree_of(uint64_t base, uint64_t control, unsigned first_level) {
    unsigned index_bits = 64 - (control & T0SZ) - (12 + 9 * (3 - first_level));
    return (struct table_tree){base & ROOT_FIELD, first_level, 1U << index_bits};
}

static void copy_tables(struct core *core) {
    const struct registers *original = &core->original;
    unsigned guest_level = 2 - (original->vtcr >> 6 & 3);
    uint64_t vtcr = original->vtcr;
    /* A root of two joined pages would need two colours, and no guest uses the second. */
    if (guest_level == 1 && (vtcr & T0SZ) < ONE_TABLE) {
        vtcr = (vtcr & ~T0SZ) | ONE_TABLE;
    }
    struct table_tree guest = tree_of(original->vttbr, vtcr, guest_level);
    uint64_t tcr = read_sysreg(tcr_el2);
    struct table_tree own = tree_of(original->ttbr, tcr, 4 - (64 - (tcr & T0SZ) - 12 + 8) / 9);
    core->next.ttbr = host_copy_own_tables(&HEADER->copy, own, guest.root);
    core->next.vttbr =
        (original->vttbr & ~ROOT_FIELD) | host_copy_guest_tables(&HEADER->copy, guest);
    core->next.vtcr = vtcr;
}

/* Asks the MMU, and not the copy's own lists, where this core's host now lies. */
static bool runs_in(uint64_t colours) {
    const uint64_t pages[] = {
        host_translate((const void *)runs_in),
        host_translate(&colours),
        host_translate(cores),
        read_sysreg(ttbr0_el2) & ROOT_FIELD,
        read_sysreg(vttbr_el2) & ROOT_FIELD,
    };
    bool is_inside = true;
    for (size_t index = 0; index < sizeof pages / sizeof *pages; index++) {
        is_inside &= pages[index] - BOARD_HOST_POOL < BOARD_HOST_POOL_SIZE &&
                     colours >> colour_of(pages[index]) & 1;
    }
    return is_inside;
}

static void count_in(atomic_uint *count) {
    ++*count;
    cpu_send_event();
}

static void await_all(const atomic_uint *count) {
    while (*count != port_host_cores()) {
        cpu_wait_for_event();
    }
}

static void gather(struct core *core) {
    if (!host_has_moved()) {
        core->original = (struct registers){read_sysreg(ttbr0_el2), read_sysreg(vttbr_el2),
                                            read_sysreg(vtcr_el2)};
    }
    count_in(&gathered);
}

static void move(struct core *core, bool leads) {
    const struct registers *next = colours_next != 0 ? &core->next : &core->original;
    write_sysreg(vtcr_el2, next->vtcr);
    write_sysreg(vttbr_el2, next->vttbr);
    host_switch(&HEADER->shared, core->original.ttbr, next->ttbr, leads);
    if (colours_next != 0 && !runs_in(colours_next)) {
        is_astray = true;
    }
    count_in(&settled);
}

void host_colours_serve(unsigned core) {
    if (core >= MOST_CORES || !cores[core].is_called) {
        return;
    }
    cores[core].is_called = false;
    gather(&cores[core]);
    while (!is_ready) {
        cpu_wait_for_event();
    }
    move(&cores[core], false);
}

/* Makes the copy. If it does not fit, the cores switch to the pages that they have. */
static void prepare(uint64_t colours) {
    struct host_copy *copy = &HEADER->copy;
    if (colours != 0) {
        host_copy_begin(copy,
                        (struct coloured_region){BOARD_HOST_POOL + HEADER_SIZE,
                                                 BOARD_HOST_POOL_SIZE - HEADER_SIZE, colours});
        for (unsigned core = 0; core < port_host_cores(); core++) {
            copy_tables(&cores[core]);
        }
    }
    const uint64_t *originals = &copy->pages->original, *copies = &copy->pages->copy;
    HEADER->shared = (struct host_switch){
        .followers = port_host_cores() - 1,
        .sources = colours != 0 ? originals : copies,
        .destinations = colours != 0 ? copies : originals,
        .page_count = copy->has_overflowed ? 0 : copy->page_count,
    };
    colours_next = copy->has_overflowed ? 0 : colours;
}

/* Takes a mask of colours, or zero to move back. */
static int64_t colour_host(unsigned partition, const uint64_t arguments[3]) {
    uint64_t colours = arguments[0];
    if (colours == 0 && !host_has_moved()) {
        return 0;
    }
    if (colours & ~ALL_COLOURS || BOARD_HOST_POOL_SIZE == 0) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    if (colours != 0 && host_has_moved()) {
        return -JOSTLE_HOST_HAS_MOVED;
    }
    gathered = settled = 0;
    is_ready = is_astray = false;
    for (unsigned core = 0; core < port_host_cores(); core++) {
        if (core != partition) {
            cores[core].is_called = true;
            port_kick(core);
        }
    }
    gather(&cores[partition]);
    await_all(&gathered);
    prepare(colours);
    colours_now = colours_next;
    is_ready = true;
    cpu_send_event();
    move(&cores[partition], true);
    await_all(&settled);
    return colours_now != colours ? -JOSTLE_HOST_TOO_LARGE : is_astray ? -JOSTLE_NOT_COLOURED : 0;
}

const struct feature host_colours_feature = {.call = JOSTLE_COLOUR_HOST, .handle = colour_host};
