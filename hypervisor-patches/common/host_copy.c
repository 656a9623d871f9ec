/* Copies translation tables into coloured pages (Arm DDI 0487, D8.3). */
#include "common/host_copy.h"

#include "cache.h"
#include "common/port.h"
#include "cpu.h"

#define ENTRIES       512
#define LAST_LEVEL    3
#define VALID         0x1U
#define NOT_A_BLOCK   0x2U
#define ADDRESS_FIELD 0xFFFFFFFFF000ULL

struct walk {
    struct host_copy *copy;
    bool is_own;       /* EL2's own tables, and not a guest's */
    uint64_t roots[2]; /* the core's */
};

static uint64_t span_of(unsigned level) {
    return STAGE2_PAGE << 9 * (LAST_LEVEL - level);
}

void host_copy_begin(struct host_copy *copy, struct coloured_region pool) {
    copy->pool = pool;
    copy->used = copy->page_count = copy->table_count = 0;
    copy->has_overflowed = false;
}

/* When the pool is used up, this gives its first page again, so that no caller has to check. */
static uint64_t take_page(struct host_copy *copy) {
    copy->has_overflowed |= copy->used == colours_capacity(&copy->pool);
    uint64_t page = colours_locate(&copy->pool, copy->has_overflowed ? 0 : copy->used);
    copy->used += copy->has_overflowed ? 0 : STAGE2_PAGE;
    return page;
}

/* Returns whether `original` is new to the list. In either case `found` is then its copy. */
static bool enter(struct host_copy *copy, struct page_pair *list, uint64_t *count, uint64_t room,
                  uint64_t original, uint64_t *found) {
    for (uint64_t index = 0; index < *count; index++) {
        if (list[index].original == original) {
            *found = list[index].copy;
            return false;
        }
    }
    copy->has_overflowed |= *count == room;
    *found = take_page(copy);
    if (!copy->has_overflowed) {
        list[(*count)++] = (struct page_pair){original, *found};
    }
    return true;
}

static bool is_a_device(uint64_t entry) {
    return (read_sysreg(mair_el2) >> (entry >> 2 & 7) * 8 & 0xF0) == 0;
}

/* A host may have a guest's RAM mapped among its own. A copy of that would soon be stale. */
static bool is_a_guests(uint64_t physical) {
    return physical - BOARD_PARTITIONS < BOARD_CORES * BOARD_PARTITION_SIZE;
}

static uint64_t copy_table(const struct walk *walk, struct table_tree table, uint64_t address);

/* NOLINTBEGIN(misc-no-recursion): the depth is that of the tables, four at most */

/* Returns the entry of the copy that stands for `entry`, which translates `address`. */
static uint64_t copy_entry(const struct walk *walk, uint64_t entry, unsigned level,
                           uint64_t address) {
    struct host_copy *copy = walk->copy;
    uint64_t target = entry & ADDRESS_FIELD;
    uint64_t flags = entry & ~ADDRESS_FIELD;
    if (!(entry & VALID)) {
        return entry;
    }
    if (level < LAST_LEVEL && entry & NOT_A_BLOCK) {
        /* An entry that leads back to a root is how a host reaches its tables. It goes on doing so. */
        bool is_recursive = target == walk->roots[0] || target == walk->roots[1];
        struct table_tree below = {target, level + 1, ENTRIES};
        return is_recursive ? entry : flags | copy_table(walk, below, address);
    }
    if (!walk->is_own || is_a_device(entry) || is_a_guests(target) ||
        !port_is_host_memory(address, span_of(level))) {
        return entry;
    }
    if (level == LAST_LEVEL) {
        enter(copy, copy->pages, &copy->page_count, HOST_COPY_PAGES, target, &target);
        return flags | target;
    }
    /* A block holds every colour, so it is split. */
    uint64_t *parts = (uint64_t *)take_page(copy);
    flags |= level + 1 == LAST_LEVEL ? NOT_A_BLOCK : 0;
    for (uint64_t index = 0; index < ENTRIES; index++) {
        uint64_t offset = index * span_of(level + 1);
        parts[index] = copy_entry(walk, flags | (target + offset), level + 1, address + offset);
    }
    cache_flush(parts, STAGE2_PAGE);
    return (uintptr_t)parts | NOT_A_BLOCK | VALID;
}

static uint64_t copy_table(const struct walk *walk, struct table_tree table, uint64_t address) {
    struct host_copy *copy = walk->copy;
    uint64_t page;
    if (!walk->is_own) {
        page = take_page(copy);
    } else if (!enter(copy, copy->tables, &copy->table_count, HOST_COPY_TABLES, table.root,
                      &page)) {
        return page;
    }
    const uint64_t *from = (const uint64_t *)table.root;
    uint64_t *to = (uint64_t *)page;
    unsigned level = table.first_level;
    bool is_unchanged = !walk->is_own && level == LAST_LEVEL; /* most of a guest's tables */
    for (unsigned index = 0; index < table.root_entries; index++) {
        to[index] = is_unchanged
                        ? from[index]
                        : copy_entry(walk, from[index], level, address + index * span_of(level));
    }
    /* Neither table is to keep lines that the host will not use. */
    cache_flush(from, table.root_entries * sizeof *from);
    cache_flush(to, table.root_entries * sizeof *to);
    return page;
}

/* NOLINTEND(misc-no-recursion) */

uint64_t host_copy_guest_tables(struct host_copy *copy, struct table_tree guest) {
    return copy_table(&(struct walk){copy, false, {guest.root, guest.root}}, guest, 0);
}

uint64_t host_copy_own_tables(struct host_copy *copy, struct table_tree own, uint64_t guest_root) {
    return copy_table(&(struct walk){copy, true, {own.root, guest_root}}, own, 0);
}
