/* The hypercalls and the SMMU driver below them, against the ID registers of a real ZynqMP. */
#include "board.h"
#include "common/abi.h"
#include "common/inspect.h"
#include "common/mailbox.h"
#include "common/masters.h"
#include "common/port.h"
#include "common/rights.h"
#include "drivers/apm.h"
#include "drivers/mmu500.h"
#include "unit.h"

#define SMMU    0xFD800000
#define FPD_DMA 0
#define HP3     2

static int64_t call(unsigned partition, enum jostle_call function, uint64_t a, uint64_t b) {
    return jostle_hypercall(partition, JOSTLE_FIRST_CALL + function, (uint64_t[]){a, b, 0});
}

/* rights_test.c has the tests of what is not granted. */
static void grant_all_channels(void) {
    for (uint64_t master = 0; master < BOARD_MASTER_COUNT; master++) {
        for (unsigned partition = 0; partition < BOARD_CORES; partition++) {
            rights_grant(partition, JOSTLE_RIGHT_CHANNELS,
                         master << 32 | ((1U << board_masters[master].channels) - 1));
        }
    }
}

static void configure(uint64_t settings) {
    mmio_write(SMMU + 0x20, 0xFC013E30);
    mmio_write(SMMU + 0x24, 0x30000F10);
    mmio_write(SMMU + 0x28, 0x5555);
    assert_int_equal(call(0, JOSTLE_CONFIGURE, settings, 0), 0);
    grant_all_channels();
}

TEST(the_chip_is_named_only_if_the_secure_firmware_answers) {
    fakes.chip_answer[0] = 0x9473009300000000;
    fakes.chip_answer[1] = 0xFFFFFFFF20000513;
    assert_int_equal(call(0, JOSTLE_CHIP, 0, 0), 0x0473009320000513);
    fakes.chip_answer[0] |= 2002; /* no access */
    assert_int_equal(call(0, JOSTLE_CHIP, 0, 0), 0);
    fakes.chip_answer[0] = UINT64_MAX; /* no such call */
    assert_int_equal(call(0, JOSTLE_CHIP, 0, 0), 0);
}

TEST(a_claim_routes_the_stream_to_the_partitions_bank) {
    configure(JOSTLE_TRANSLATE);
    assert_int_equal(call(2, JOSTLE_CLAIM, FPD_DMA, 5), 0);
    assert_int_equal(call(1, JOSTLE_CLAIM, HP3, 0), 0);
    assert_int_equal(mmio_read(SMMU + 0x800), 0x800014ED);
    assert_int_equal(mmio_read(SMMU + 0xC00), 2);
    assert_int_equal(mmio_read(SMMU + 0x804), 0x803F1740);
    assert_int_equal(mmio_read(SMMU + 0x12030), 0x80023558);
    assert_true(when_written(SMMU + 0x12020) < when_written(SMMU + 0x12000));
    assert_true(when_written(SMMU + 0x12000) < when_written(SMMU + 0x800));
    assert_int_equal(mmio_read(SMMU) & 0x401, 0x400); /* on, and unmatched streams fault */
}

TEST(a_partition_may_have_a_bank_for_each_channel_while_banks_last) {
    configure(JOSTLE_TRANSLATE | JOSTLE_BANK_PER_CHANNEL);
    for (unsigned channel = 0; channel < 12; channel++) {
        assert_int_equal(call(2, JOSTLE_CLAIM, channel / 8, channel % 8), 0);
        unsigned bank = mmio_read(SMMU + 0xC00 + 4UL * channel);
        assert_int_equal(bank, channel == 0 ? 2 : 4 + channel);
        assert_int_equal(mmio_read(SMMU + 0x1000 + 4UL * bank), 3); /* the partition's VMID */
        assert_int_equal(mmio_read(SMMU + 0x10020 + 0x1000UL * bank), mmio_read(SMMU + 0x12020));
    }
    assert_int_equal(call(2, JOSTLE_CLAIM, 1, 7), -JOSTLE_EXHAUSTED);
    assert_int_equal(call(1, JOSTLE_CLAIM, HP3, 0), 0);
}

TEST(a_channel_has_one_holder_until_the_next_point) {
    configure(0);
    fakes.devices_granted = 0;
    assert_int_equal(call(1, JOSTLE_CLAIM, FPD_DMA, 0), 0);
    assert_int_equal(call(2, JOSTLE_CLAIM, FPD_DMA, 0), -JOSTLE_TAKEN);
    assert_int_equal(call(2, JOSTLE_COUNT, FPD_DMA, 0), -JOSTLE_NOT_CLAIMED);
    configure(0);
    assert_int_equal(fakes.devices_granted, 0);
    assert_int_equal(call(2, JOSTLE_CLAIM, FPD_DMA, 0), 0);
}

TEST(a_buffers_bus_address_is_physical_only_without_the_smmu) {
    configure(0);
    assert_int_equal(call(1, JOSTLE_DMA_MAP, GUEST_RAM, 0x1000), FAKE_RAM + FAKE_RAM_SIZE);
    configure(JOSTLE_TRANSLATE);
    assert_int_equal(call(1, JOSTLE_DMA_MAP, GUEST_RAM, 0x1000), GUEST_RAM);
    assert_true(fakes.bytes_cleaned >= 4 * 0x1000UL); /* the walks do not snoop */
}

TEST(a_guests_arguments_are_checked) {
    configure(JOSTLE_TRANSLATE);
    assert_int_equal(call(1, JOSTLE_CLAIM, FPD_DMA, 8), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(call(1, JOSTLE_CLAIM, 1UL << 32, 0), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(call(1, JOSTLE_DMA_MAP, GUEST_RAM - 0x1000, 0x2000), -JOSTLE_BAD_ARGUMENT);
    assert_int_equal(call(1, JOSTLE_DMA_MAP, GUEST_RAM + 8, 0x1000), -JOSTLE_BAD_ARGUMENT);
    assert_int_equal(call(1, JOSTLE_RECORD, GUEST_RAM, 1000), -JOSTLE_BAD_ARGUMENT);
    assert_int_equal(call(1, JOSTLE_CONFIGURE, 0, 0), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(call(0, JOSTLE_SET_FABRIC_CLOCK, 301000000, 0), -JOSTLE_BAD_ARGUMENT);
    assert_int_equal(call(0, (enum jostle_call)200, 0, 0), -JOSTLE_UNKNOWN_CALL);
}

TEST(a_fabric_clock_that_the_pll_cannot_make_is_refused) {
    mmio_write(0xFF5E0020, 30 << 8); /* IOPLL at 1000 MHz */
    assert_int_equal(call(0, JOSTLE_SET_FABRIC_CLOCK, 300000000, 0), -JOSTLE_OTHER_PLL);
    assert_int_equal(call(0, JOSTLE_SET_FABRIC_CLOCK, 150000000, 0), -JOSTLE_OTHER_PLL);
    assert_in_range(call(0, JOSTLE_SET_FABRIC_CLOCK, 250000000, 0), 249999000, 250000000);
}

TEST(a_stream_that_matches_nothing_is_named) {
    configure(JOSTLE_TRANSLATE);
    assert_int_equal(call(1, JOSTLE_STREAM_FAULT, 0, 0), -JOSTLE_NO_FAULT);
    mmio_write(SMMU + 0x48, 1 << 1);
    mmio_write(SMMU + 0x54, 0x14C0);
    assert_int_equal(call(1, JOSTLE_STREAM_FAULT, 0, 0), 0x14C0);
}

TEST(an_smmu_that_reads_zero_is_never_written) {
    assert_int_equal(call(0, JOSTLE_CONFIGURE, JOSTLE_TRANSLATE, 0), 0);
    grant_all_channels();
    assert_int_equal(call(1, JOSTLE_CLAIM, FPD_DMA, 0), -JOSTLE_NO_SMMU);
    assert_int_equal(call(0, JOSTLE_CONFIGURE, 0, 0), 0);
    assert_int_equal(when_written(SMMU), 0);
}

TEST(only_the_control_partition_inspects_and_only_what_is_listed) {
    configure(0);
    mmio_write(SMMU + 0x3E00, 0x05011F17);
    assert_int_equal(call(0, JOSTLE_INSPECT, INSPECT_SMMU_REGISTER, MMU500_IDR0), 0xFC013E30);
    assert_int_equal(call(1, JOSTLE_INSPECT, INSPECT_SMMU_REGISTER, 0), -JOSTLE_NOT_ALLOWED);
    const uint64_t refused[][2] = {
        {INSPECT_SMMU_REGISTER, MMU500_REGISTERS},
        {INSPECT_BANK_CACHES, 4},
        {INSPECT_START_TBU_CYCLES, 6},
        {INSPECT_APM_READ_BYTES, APM_SLOTS},
        {INSPECT_SECURE_BLOCK, 2},
        {INSPECT_STOP_FABRIC_CLOCK + 1, 0},
    };
    for (size_t index = 0; index < sizeof refused / sizeof *refused; index++) {
        assert_int_equal(call(0, JOSTLE_INSPECT, refused[index][0], refused[index][1]),
                         -JOSTLE_BAD_ARGUMENT);
    }
}

TEST(a_secure_block_gives_its_id_or_an_abort) {
    mmio_write(0xFE101FF0, 0x0D);
    assert_int_equal(call(0, JOSTLE_INSPECT, INSPECT_SECURE_BLOCK, 0), -JOSTLE_ABORTED);
    assert_int_equal(call(0, JOSTLE_INSPECT, INSPECT_SECURE_BLOCK, 1), 0x0D);
}

TEST(an_r5_that_was_not_started_is_never_touched) {
    fakes.bl31_is_stock = true; /* and so, here, knows no EEMI call */
    assert_int_equal(call(1, JOSTLE_R5_START, 0, 0), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(call(1, JOSTLE_R5_SERVE, 0, 0), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(call(0, JOSTLE_R5_START, 0, 0), -JOSTLE_NO_R5);
    assert_int_equal(call(0, JOSTLE_R5_SERVE, 0, 0), -JOSTLE_NO_R5);
    assert_int_equal(call(1, JOSTLE_R5_POST, R5_SHARED_POST, 0), -JOSTLE_NO_R5);
    assert_int_equal(fakes.write_count, 0);
}

TEST(a_fabric_master_is_refused_only_if_the_chip_says_that_it_has_no_bitstream) {
    const int64_t answers[][2] = {
        {0x00000A07LL << 32, -JOSTLE_NO_BITSTREAM},
        {0x00000008LL << 32, 0}, /* pl_done */
        {2002, 0},               /* no access */
    };
    for (size_t index = 0; index < 3; index++) {
        configure(0);
        fakes.fpga_answer = answers[index][0];
        assert_int_equal(call(0, JOSTLE_CLAIM, HP3, 0), answers[index][1]);
        assert_int_equal(call(0, JOSTLE_CLAIM, FPD_DMA, 0), 0);
    }
}

#define APM 0xFD0B0000

/* Gives the counter that was set to this port and metric (2 writes, 3 reads) its count. */
static void count(unsigned port, unsigned metric, uint32_t bytes) {
    for (unsigned counter = 0; counter < 10; counter++) {
        if ((mmio_read(APM + 0x44 + counter / 4 * 4) >> counter % 4 * 8 & 0xFF) ==
            (port << 5 | metric)) {
            mmio_write(APM + 0x100 + 0x10 * counter, bytes);
        }
    }
}

TEST(foreign_traffic_is_seen_both_ways_on_every_port_but_the_r5s) {
    assert_int_equal(call(1, JOSTLE_WATCH_DRAM, 0, 0), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(call(0, JOSTLE_WATCH_DRAM, 0, 0), 0);
    for (unsigned port = 1; port < 6; port++) {
        for (unsigned metric = 2; metric <= 3; metric++) {
            count(port, metric, 100000);
            assert_int_equal(call(0, JOSTLE_FOREIGN_TRAFFIC, 0, 0), 100000);
            count(port, metric, 640); /* on the cores' ports, that may be their own */
            assert_int_equal(call(0, JOSTLE_FOREIGN_TRAFFIC, 0, 0), port < 3 ? 0 : 640);
            count(port, metric, 0);
        }
    }
}

RUN_TESTS(CASE(the_chip_is_named_only_if_the_secure_firmware_answers),
          CASE(a_fabric_master_is_refused_only_if_the_chip_says_that_it_has_no_bitstream),
          CASE(foreign_traffic_is_seen_both_ways_on_every_port_but_the_r5s),
          CASE(an_r5_that_was_not_started_is_never_touched),
          CASE(only_the_control_partition_inspects_and_only_what_is_listed),
          CASE(a_secure_block_gives_its_id_or_an_abort),
          CASE(a_claim_routes_the_stream_to_the_partitions_bank),
          CASE(a_partition_may_have_a_bank_for_each_channel_while_banks_last),
          CASE(a_channel_has_one_holder_until_the_next_point),
          CASE(a_buffers_bus_address_is_physical_only_without_the_smmu),
          CASE(a_guests_arguments_are_checked),
          CASE(a_fabric_clock_that_the_pll_cannot_make_is_refused),
          CASE(a_stream_that_matches_nothing_is_named),
          CASE(an_smmu_that_reads_zero_is_never_written))
