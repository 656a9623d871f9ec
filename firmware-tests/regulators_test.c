/* Tests MemGuard's budgets and the colouring of pages, with registers that only hold values. */
#include "common/counters.h"
#include "common/features/colours.h"
#include "common/features/memguard.h"
#include "cpu.h"
#include "drivers/ddr.h"
#include "lib/chain.h"
#include "unit.h"

#define CORE   1
#define PERIOD 3000 /* ticks of 10 ns */

/* Returns the events that the next period allows before the counter overflows. */
static uint32_t spend_a_period(uint32_t events) {
    write_sysreg(pmxevcntr_el0, (uint32_t)(read_sysreg(pmxevcntr_el0) + events));
    write_sysreg(cntpct_el0, read_sysreg(cnthp_cval_el2) + 7);
    memguard_interrupt(CORE);
    return -(uint32_t)read_sysreg(pmxevcntr_el0);
}

TEST(overshoot_is_carried_forward_and_savings_are_not) {
    write_sysreg(pmcr_el0, 6 << 11);
    counters_init(CORE);
    memguard_init(CORE);
    assert_int_equal(memguard_set(CORE, 0x17, 100, 30000, JOSTLE_FIXED_BUDGET), 0);
    assert_int_equal(fakes.kicked, 1 << CORE);
    memguard_interrupt(CORE);

    assert_int_equal(spend_a_period(130), 70);
    assert_int_equal(spend_a_period(10), 100);
    assert_int_equal(spend_a_period(250), 0);
    assert_true(memguard_is_stalled(CORE));
    assert_int_equal(spend_a_period(0), 50);
    assert_false(memguard_is_stalled(CORE));
    assert_int_equal(read_sysreg(cnthp_cval_el2), 5 * PERIOD);

    struct jostle_regulation seen = memguard_take_statistics(CORE);
    assert_memory_equal(&seen, (&(struct jostle_regulation){4, 390, 250, 1, PERIOD}), sizeof seen);
}

TEST(only_a_spent_budget_stalls_and_el2_is_counted) {
    write_sysreg(pmcr_el0, 6 << 11);
    counters_init(CORE);
    memguard_init(CORE);
    assert_int_equal(memguard_set(CORE, 0x19, 100, 30000, JOSTLE_FIXED_BUDGET), 0);
    memguard_interrupt(CORE);
    assert_int_equal(read_sysreg(pmxevtyper_el0), 0x19 | 1U << 27);

    write_sysreg(pmovsclr_el0, 1U << 5); /* left from the period before */
    write_sysreg(cntpct_el0, read_sysreg(cntpct_el0) + 1);
    memguard_interrupt(CORE);
    assert_false(memguard_is_stalled(CORE));
    write_sysreg(pmxevcntr_el0, 0);
    memguard_interrupt(CORE);
    assert_true(memguard_is_stalled(CORE));
}

TEST(a_part_of_a_period_gets_a_part_of_the_budget) {
    write_sysreg(pmcr_el0, 6 << 11);
    counters_init(CORE);
    memguard_init(CORE);
    memguard_take_statistics(CORE);
    write_sysreg(cntpct_el0, 10 * PERIOD - PERIOD / 4);
    assert_int_equal(memguard_set(CORE, 0x19, 100, 30000, JOSTLE_FIXED_BUDGET), 0);
    memguard_interrupt(CORE);
    assert_int_equal(-(uint32_t)read_sysreg(pmxevcntr_el0), 25);
    assert_int_equal(spend_a_period(30), 95);
    assert_int_equal(memguard_take_statistics(CORE).periods, 0);
}

TEST(the_host_too_refuses_what_it_cannot_enforce) {
    assert_int_equal(memguard_set(CORE, 0x17, 49, 30000, JOSTLE_FIXED_BUDGET),
                     -JOSTLE_BAD_ARGUMENT);
    assert_int_equal(memguard_set(CORE, 0x17, 50, 29999, JOSTLE_FIXED_BUDGET),
                     -JOSTLE_BAD_ARGUMENT);
    assert_int_equal(memguard_set(BOARD_CORES, 0x17, 50, 30000, JOSTLE_FIXED_BUDGET),
                     -JOSTLE_BAD_ARGUMENT);
    assert_int_equal(fakes.kicked, 0);
}

TEST(a_guest_keeps_its_bytes_through_any_change_of_colours) {
    static _Alignas(16 * 4096) uint8_t memory[1024 * 4096];
    static _Alignas(8192) struct stage2_table tables[8];
    const uint64_t sets[] = {0x8000, 0x0007, 0xFF00, 0x5555, 0xFFFE};
    struct coloured_region region = {(uintptr_t)memory, sizeof memory, ALL_COLOURS};
    for (uint64_t page = 0; page < 40; page++) {
        memory[page * 4096 + 5] = page + 1;
    }
    for (size_t index = 0; index < sizeof sets / sizeof *sets; index++) {
        struct stage2 stage2;
        uint64_t found;
        colours_move(&region, sets[index], 40UL * 4096);
        region.colours = sets[index];
        stage2_init(&stage2, tables, 8);
        assert_true(colours_map(&stage2, 0, &region));
        for (uint64_t page = 0; page < 40; page++) {
            assert_true(stage2_look_up(&stage2, page * 4096 + 5, &found));
            assert_int_equal(*(uint8_t *)found, page + 1);
            assert_true(sets[index] >> colour_of(found) & 1);
        }
        assert_false(stage2_look_up(&stage2, colours_capacity(&region), &found));
    }
}

/* The values that U-Boot writes for the ZCU102 rev1.1 and the ZCU104. */
TEST(the_dram_map_is_read_from_the_controller) {
    const uint32_t boards[][5] = {{0x1F0A0A, 0x0801, 0x08080808, 0x1C040, 17},
                                  {0x1F0909, 0x1F08, 0x07070707, 0xE000, 16}};
    for (size_t index = 0; index < 2; index++) {
        mmio_write(0xFD070000, 1U << 4); /* MSTR: DDR4 */
        mmio_write(0xFD070204, boards[index][0]);
        mmio_write(0xFD070220, boards[index][1]);
        mmio_write(0xFD070214, boards[index][2]);
        assert_int_equal(ddr_bank_mask(0xFD070000), boards[index][3]);
        assert_int_equal(ddr_row_shift(0xFD070000), boards[index][4]);
    }
}

TEST(a_chain_of_any_length_is_one_cycle) {
    static struct node nodes[300];
    for (size_t count = 1; count <= 300; count++) {
        struct node *first = chain_nodes((uint8_t *)nodes, count, sizeof *nodes, count * 7);
        size_t hops = 1;
        for (struct node *node = first->next; node != first && hops <= count; node = node->next) {
            hops++;
        }
        assert_int_equal(hops, count);
    }
}

RUN_TESTS(CASE(overshoot_is_carried_forward_and_savings_are_not),
          CASE(only_a_spent_budget_stalls_and_el2_is_counted),
          CASE(a_part_of_a_period_gets_a_part_of_the_budget),
          CASE(the_host_too_refuses_what_it_cannot_enforce),
          CASE(a_guest_keeps_its_bytes_through_any_change_of_colours),
          CASE(the_dram_map_is_read_from_the_controller), CASE(a_chain_of_any_length_is_one_cycle))
