/* The coloured copy of a host's tables, checked by walking it. */
#include "common/host_copy.h"

#include "cpu.h"
#include "unit.h"

#define COLOURS 0x0204
#define HOST    0x8000000UL /* its first five pages are the host's own */
#define DEVICE  0x80000000UL
#define NORMAL  0x741
#define IO      0x445
#define PAGE    STAGE2_PAGE

static _Alignas(16 * PAGE) uint8_t pool[512 * PAGE];
static _Alignas(PAGE) uint64_t roots[2][512];
static struct host_copy copy;

static bool is_coloured(uint64_t physical) {
    return physical - (uintptr_t)pool < sizeof pool && COLOURS >> colour_of(physical) & 1;
}

static uint64_t translate(uint64_t root, uint64_t address) {
    uint64_t physical;
    assert_true(stage2_look_up(&(struct stage2){(void *)root}, address, &physical));
    return physical;
}

/* Both cores map a GiB of RAM and one of devices by blocks, and have an entry for their own root. */
static void begin(size_t pool_size) {
    write_sysreg(mair_el2, 0x04FF);
    fakes.host_memory[0] = HOST;
    fakes.host_memory[1] = HOST + 5 * PAGE;
    for (unsigned core = 0; core < 2; core++) {
        roots[core][0] = NORMAL;
        roots[core][2] = DEVICE | IO;
        roots[core][511] = (uintptr_t)roots[core] | 3;
    }
    host_copy_begin(&copy, (struct coloured_region){(uintptr_t)pool, pool_size, COLOURS});
}

static uint64_t copy_core(unsigned core) {
    return host_copy_own_tables(&copy, (struct table_tree){(uintptr_t)roots[core], 1, 512}, 0);
}

TEST(only_the_hosts_pages_move_and_all_cores_get_the_same_copy) {
    begin(sizeof pool);
    uint64_t first = copy_core(0), second = copy_core(1);
    assert_true(is_coloured(first) && is_coloured(second) && !copy.has_overflowed);
    assert_int_equal(copy.page_count, 5);
    for (uint64_t page = 0; page < 5; page++) {
        assert_true(is_coloured(copy.pages[page].copy));
        assert_int_equal(copy.pages[page].original, HOST + page * PAGE);
        assert_int_equal(translate(first, HOST + page * PAGE + 8), copy.pages[page].copy + 8);
        assert_int_equal(translate(second, HOST + page * PAGE), copy.pages[page].copy);
    }
    const uint64_t unmoved[] = {0, HOST - 1, HOST + 5 * PAGE, HOST + STAGE2_BLOCK, DEVICE + 4};
    for (size_t index = 0; index < sizeof unmoved / sizeof *unmoved; index++) {
        assert_int_equal(translate(first, unmoved[index]), unmoved[index]);
    }
    assert_int_equal(((uint64_t *)first)[511], roots[0][511]);
    assert_int_equal(roots[0][0], NORMAL);
}

TEST(a_device_or_a_guests_ram_among_the_hosts_addresses_stays) {
    begin(sizeof pool);
    fakes.host_memory[0] = DEVICE;
    fakes.host_memory[1] = DEVICE + PAGE;
    copy_core(0);
    fakes.host_memory[0] = BOARD_PARTITIONS;
    fakes.host_memory[1] = BOARD_PARTITIONS + PAGE;
    copy_core(1);
    assert_int_equal(copy.page_count, 0);
}

TEST(a_guests_tables_move_and_its_pages_do_not) {
    static _Alignas(2 * PAGE) struct stage2_table tables[8];
    struct stage2 guest;
    stage2_init(&guest, tables, 8);
    assert_true(
        stage2_map(&guest, (struct stage2_range){HOST, HOST, 600 * PAGE, PAGE, STAGE2_RAM}));
    begin(sizeof pool);
    uint64_t root = host_copy_guest_tables(&copy, (struct table_tree){(uintptr_t)tables, 1, 512});
    memset(tables, 0, sizeof tables);
    assert_int_equal(copy.used, 4 * PAGE);
    assert_int_equal(translate(root, HOST), HOST);
    assert_int_equal(translate(root, HOST + 599 * PAGE), HOST + 599 * PAGE);
}

TEST(too_few_colours_are_reported_and_nothing_beyond_the_pool_is_written) {
    memset(pool, 0, sizeof pool);
    begin(48 * PAGE); /* six pages of these colours, where eight are needed */
    copy_core(0);
    assert_true(copy.has_overflowed);
    for (size_t offset = 48 * PAGE; offset < sizeof pool; offset++) {
        assert_int_equal(pool[offset], 0);
    }
}

RUN_TESTS(CASE(only_the_hosts_pages_move_and_all_cores_get_the_same_copy),
          CASE(a_device_or_a_guests_ram_among_the_hosts_addresses_stays),
          CASE(a_guests_tables_move_and_its_pages_do_not),
          CASE(too_few_colours_are_reported_and_nothing_beyond_the_pool_is_written))
