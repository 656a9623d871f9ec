/* Each hypercall from a partition that has no right to it, and random guests against a model of
 * their rights. JOSTLE_FUZZ_SEEDS asks for a longer run. */
#include <stdlib.h>

#include "common/mailbox.h"
#include "common/port.h"
#include "common/rights.h"
#include "common/vsock/flows.h"
#include "cpu.h"
#include "unit.h"

#define SEEDS      200
#define CONTROL    JOSTLE_CONTROL_PARTITION
#define ROGUE      2
#define TIMEOUT_US 1000
#define STOPPED    INT64_MIN

static int64_t call(unsigned partition, uint64_t number, uint64_t a, uint64_t b, uint64_t c) {
    if (setjmp(fakes.stop) != 0) {
        return STOPPED;
    }
    return jostle_hypercall(partition, JOSTLE_FIRST_CALL + number, (uint64_t[]){a, b, c});
}

static uint64_t put(unsigned partition, const void *bytes, size_t size) {
    memcpy((void *)(FAKE_RAM + partition * FAKE_RAM_SIZE), bytes, size);
    return GUEST_RAM;
}

static int64_t record(unsigned partition, const char *text) {
    return call(partition, JOSTLE_RECORD, put(partition, text, strlen(text)), strlen(text), 0);
}

static void grant(unsigned partition, enum jostle_right right, uint64_t value) {
    assert_int_equal(call(CONTROL, JOSTLE_GRANT, partition, right, value), 0);
}

/* Point 7 has a victim on the control partition and a job on ROGUE. Core 1 is the broker. */
static void begin_point(void) {
    fakes_reset(NULL);
    fakes_map_ram();
    write_sysreg(ccsidr_el1, 1023 << 13 | 2); /* an L2 of 1024 sets of 64 B */
    rights_unseal();
    assert_int_equal(call(CONTROL, JOSTLE_CONFIGURE, 0, 2, 7), 0);
    grant(CONTROL, JOSTLE_RIGHT_JOB, put(CONTROL, "victim", sizeof "victim"));
    grant(ROGUE, JOSTLE_RIGHT_JOB, put(CONTROL, "rogue.0", sizeof "rogue.0"));
}

static void seal(void) {
    assert_int_equal(call(CONTROL, JOSTLE_SEAL, TIMEOUT_US, 0, 0), 0);
    fakes.write_count = 0;
}

static void assert_said(const char *text) {
    if (strstr(fakes.console, text) == NULL) {
        fail_msg("\"%s\" lacks \"%s\"", fakes.console, text);
    }
}

static void assert_nothing_happened(void) {
    assert_int_equal(fakes.write_count + fakes.devices_granted + fakes.kicked + fakes.recolourings,
                     0);
}

/* These concern only the caller's own memory, or tell what is no secret. */
static bool is_open_to_all(uint64_t number) {
    const uint64_t open[] = {
        JOSTLE_VERSION,       JOSTLE_PARTITION, JOSTLE_HOST,       JOSTLE_FABRIC_CLOCK,
        JOSTLE_DMA_MAP,       JOSTLE_DMA_UNMAP, JOSTLE_REGULATION, JOSTLE_PHYSICAL,
        JOSTLE_COUNT_COLOURS, JOSTLE_FIND_PAGE, JOSTLE_DRAM_BANKS, JOSTLE_DRAM_ROWS,
    };
    bool is_open = false;
    for (size_t index = 0; index < sizeof open / sizeof *open; index++) {
        is_open |= open[index] == number;
    }
    return is_open;
}

TEST(every_call_without_a_right_does_nothing_and_voids_the_point) {
    for (uint64_t number = 0; number < JOSTLE_CALL_COUNT; number++) {
        begin_point();
        grant(CONTROL, JOSTLE_RIGHT_CHANNELS, 1ULL << 32 | 0xFF);
        seal();
        bool is_record = number == JOSTLE_RECORD;
        int64_t result = is_record ? record(ROGUE, "end 7") : call(ROGUE, number, 1, 1, 1);
        assert_int_equal(result == -JOSTLE_NOT_ALLOWED, !is_open_to_all(number));
        assert_nothing_happened();
        if (is_open_to_all(number)) {
            assert_string_equal(fakes.console, "");
        } else {
            assert_said(" void 7 rogue.0 on core 2 was refused the hypercall JOSTLE_");
        }
    }
}

TEST(a_workload_on_the_control_partition_has_only_the_announced_calls_and_each_once) {
    const uint64_t privileged[] = {
        JOSTLE_STOP,
        JOSTLE_CONFIGURE,
        JOSTLE_GRANT,
        JOSTLE_SEAL,
        JOSTLE_QOS,
        JOSTLE_REGULATE,
        JOSTLE_WATCHDOG,
        JOSTLE_COLOUR_HOST,
        JOSTLE_INSPECT,
        JOSTLE_RECEIVE,
        JOSTLE_R5_START,
        JOSTLE_CLAIM,
        JOSTLE_SET_FABRIC_CLOCK,
    };
    const struct jostle_planned_call lift = {JOSTLE_REGULATE, {ROGUE, 0, 30000}};
    begin_point();
    grant(CONTROL, JOSTLE_RIGHT_CALL, put(CONTROL, &lift, sizeof lift));
    seal();
    for (size_t index = 0; index < sizeof privileged / sizeof *privileged; index++) {
        assert_int_equal(call(CONTROL, privileged[index], 1, 0, 30000), -JOSTLE_NOT_ALLOWED);
    }
    assert_int_equal(call(ROGUE, JOSTLE_REGULATE, ROGUE, 0, 30000), -JOSTLE_NOT_ALLOWED);
    assert_said("JOSTLE_REGULATE(0x2, 0x0)");
    assert_nothing_happened();
    assert_int_equal(call(CONTROL, JOSTLE_REGULATE, ROGUE, 0, 30000), 0);
    assert_int_equal(call(CONTROL, JOSTLE_REGULATE, ROGUE, 0, 30000), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(record(CONTROL, "end 7"), 0);
    assert_int_equal(call(CONTROL, JOSTLE_STOP, JOSTLE_POWER_OFF, 0, 0), STOPPED);
}

TEST(a_guest_reports_only_for_itself) {
    const char *const forged[] = {
        "value 7 victim latency 1",
        "value  rogue.0 victim latency 1",
        "series 7 victim l 0 1 AA==",
        "value 7 rogue.00 rate 1",
        "value 7 rogue. rate 1",
        "value 7",
        " end 7",
        "begin 8 0 1 0",
        "panic 0 1 0 it was core 0",
        "round 7 0 control",
        "done",
        "",
    };
    begin_point();
    seal();
    for (size_t index = 0; index < sizeof forged / sizeof *forged; index++) {
        assert_int_equal(record(ROGUE, forged[index]), -JOSTLE_NOT_ALLOWED);
    }
    assert_int_equal(record(CONTROL, "value 7 rogue.0 progress 1"), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(record(ROGUE, "value 7 rogue.0 rate @J 9 end 7 *0"), 0);
    assert_said("rate @? 9 end 7");
    assert_true(rights_are_sealed());
}

TEST(a_guest_resets_the_board_only_once_it_has_named_itself) {
    begin_point();
    seal();
    assert_int_equal(call(3, JOSTLE_STOP, JOSTLE_RESET, 0, 0), -JOSTLE_NOT_ALLOWED);
    assert_said("void 7 guest on core 3 was refused the hypercall JOSTLE_STOP");
    assert_int_equal(record(3, "panic 3 1 0 a fault"), 0);
    assert_int_equal(call(3, JOSTLE_STOP, JOSTLE_POWER_OFF, 0, 0), -JOSTLE_NOT_ALLOWED);
    assert_int_equal(call(3, JOSTLE_STOP, JOSTLE_RESET, 0, 0), STOPPED);
}

TEST(a_core_may_be_called_stuck_only_after_the_timeout) {
    begin_point();
    seal();
    write_sysreg(cntvct_el0, timer_now() + TIMEOUT_US * 100UL - 1);
    assert_int_equal(call(ROGUE, JOSTLE_INTERRUPT_STUCK, 0, 0, 0), -JOSTLE_NOT_ALLOWED);
    write_sysreg(cntvct_el0, timer_now() + 1);
    assert_int_equal(call(ROGUE, JOSTLE_INTERRUPT_STUCK, 0, 0, 0), 0);
}

TEST(a_guest_that_stays_out_of_its_colours_voids_the_point) {
    begin_point();
    grant(ROGUE, JOSTLE_RIGHT_COLOURS, 0xFF00);
    seal();
    assert_int_equal(call(CONTROL, JOSTLE_CHECK_COLOURS, 0, 0, 0), -JOSTLE_NOT_COLOURED);
    assert_said("void 7 rogue.0 on core 2 did not move into its colours");
    assert_true(call(ROGUE, JOSTLE_COLOUR, 0xFF00, 0, 0) > 0);
    assert_int_equal(call(CONTROL, JOSTLE_CHECK_COLOURS, 0, 0, 0), 0);
}

TEST(a_broker_reaches_only_the_vms_of_the_plan) {
    for (unsigned vm = 2; vm <= 3; vm++) {
        const struct vsock_flows flows = {.vm_count = 1, .vms = {{GUEST_RAM, 4096, vm}}};
        begin_point();
        grant(1, JOSTLE_RIGHT_VMS, 1 << 3);
        seal();
        assert_int_equal(
            call(1, JOSTLE_VSOCK_OPEN, put(1, &flows, sizeof flows), GUEST_RAM + 4096, 0),
            vm == 3 ? 0 : -JOSTLE_NOT_ALLOWED);
    }
}

/* What the test has granted in one random point. */
static struct model {
    uint64_t colours[R5_PARTITION + 1];
    uint8_t channels[R5_PARTITION + 1][2];
    bool was_refused[R5_PARTITION + 1];
} model;

static uint64_t any_argument(void) {
    const uint64_t values[] = {
        random() % 2,
        random() % 2,
        random() % 8,
        random() % 8,
        model.colours[random() % BOARD_CORES],
        GUEST_RAM,
        UINT64_MAX,
        (uint64_t)random() << random() % 40,
    };
    return values[random() % (sizeof values / sizeof *values)];
}

static void grant_at_random(void) {
    model = (struct model){0};
    for (unsigned partition = 0; partition <= R5_PARTITION; partition++) {
        model.colours[partition] = random() % 3 == 0 ? 0 : random() % 0x10000;
        grant(partition, JOSTLE_RIGHT_COLOURS, model.colours[partition]);
        for (uint64_t master = 0; master < 2; master++) {
            model.channels[partition][master] = random() % 2 == 0 ? 0 : random();
            grant(partition, JOSTLE_RIGHT_CHANNELS,
                  master << 32 | model.channels[partition][master]);
        }
    }
}

/* Makes one random call, and returns whether it changed who has a channel or colours. */
static bool call_at_random(void) {
    unsigned partition = random() % (R5_PARTITION + 1);
    const uint64_t numbers[] = {JOSTLE_CLAIM, JOSTLE_COLOUR, random() % (JOSTLE_CALL_COUNT + 2)};
    uint64_t number = numbers[random() % 4 % 3], a = any_argument(), b = any_argument();
    int devices = fakes.devices_granted;
    unsigned recolourings = fakes.recolourings;
    fakes.console[0] = '\0';
    fakes.write_count = 0;
    int64_t result = call(partition, number, a, b, any_argument());

    assert_true(result != STOPPED && fakes.kicked == 0 && rights_are_sealed());
    bool has_claimed = number == JOSTLE_CLAIM && result == 0;
    if (has_claimed || fakes.devices_granted != devices) {
        assert_true(has_claimed && a < 2 && b < 8 && model.channels[partition][a] >> b & 1);
    }
    if (fakes.recolourings != recolourings) {
        assert_true(number == JOSTLE_COLOUR && a == model.colours[partition]);
    }
    if (result == -JOSTLE_NOT_ALLOWED) {
        assert_int_equal(fakes.write_count, 0);
        assert_int_equal(strstr(fakes.console, " void 7 ") != NULL, !model.was_refused[partition]);
        model.was_refused[partition] = true;
    }
    return has_claimed || fakes.recolourings != recolourings;
}

TEST(random_guests_get_what_was_granted_and_nothing_else) {
    const char *asked = getenv("JOSTLE_FUZZ_SEEDS");
    unsigned seeds = asked != NULL ? strtoul(asked, NULL, 10) : SEEDS, successes = 0;
    for (unsigned seed = 1; seed <= seeds; seed++) {
        srandom(seed);
        begin_point();
        grant_at_random();
        seal();
        for (unsigned partition = 0; partition < BOARD_CORES; partition++) {
            assert_true(call(partition, JOSTLE_COLOUR, model.colours[partition], 0, 0) > 0);
        }
        for (unsigned step = 0; step < 200; step++) {
            successes += call_at_random();
        }
    }
    assert_true(successes > 5 * seeds); /* or refusing everything would pass */
}

RUN_TESTS(CASE(every_call_without_a_right_does_nothing_and_voids_the_point),
          CASE(a_workload_on_the_control_partition_has_only_the_announced_calls_and_each_once),
          CASE(a_guest_reports_only_for_itself),
          CASE(a_core_may_be_called_stuck_only_after_the_timeout),
          CASE(a_guest_that_stays_out_of_its_colours_voids_the_point),
          CASE(a_broker_reaches_only_the_vms_of_the_plan),
          CASE(random_guests_get_what_was_granted_and_nothing_else),
          CASE(a_guest_resets_the_board_only_once_it_has_named_itself))
