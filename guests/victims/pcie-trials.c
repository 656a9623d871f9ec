/* jostle
role = "victim"
summary = "Tries the bridge's rules with random requests of both functions, and checks memory and the log"
repeats = 1

[parameters]
master = { type = "master", of = "pcie", default = "pcie", help = "the PCIe system" }
trials = { type = "count", default = 10_000, min = 1, max = 10_000_000, help = "random ones, after the two cases of Münch et al." }

[needs]
master = { name = "master" }
partners = 2
a53 = "partners"
memory = "2 * 4096"
*/

#include "cache.h"
#include "common/masters.h"
#include "iompu/roles.h"
#include "iompu/trials.h"
#include "lib/memory.h"
#include "runtime/partners.h"

#define ARENA_LOG2  12
#define ARENA_WORDS (1U << ARENA_LOG2 >> 2)
#define MOST_WORDS  64
#define CASES       2

static const struct request published = {0xE0408000, 0xAFFEBEE0, 1, 0, .write = true};

static struct desk {
    uint64_t arenas[PCIE_FUNCTIONS];
    struct request request;
    bool should_pass;
    struct request translated;
    bool read_failed; /* from here on, the applications write */
    uint32_t sum;
    struct {
        bool agrees;
        uint32_t sum; /* of the words that the request is for, if they are here */
        uint32_t first_word;
    } memory[PCIE_FUNCTIONS];
} *const desk = PARTNERS_DESK;

static struct control control;
static struct reference reference;
static struct dice dice;
static uint64_t tallies[TALLIES];
static uint32_t logged[CASES][4], landed[CASES];

static struct dma_channel function;
static struct dma_buffer arena;
static uint32_t *expected;

static void reset_arena(void) {
    memcpy(arena.cpu, expected, ARENA_WORDS * sizeof *expected);
    cache_flush(arena.cpu, ARENA_WORDS * sizeof *expected);
}

static void setup(struct job *job) {
    unsigned master = job->parameters->master;
    if (is_control(job)) {
        control = control_claim(job, master);
        pcie_card_configure(control.card, 50, 50, false);
        reference = (struct reference){.control_base = board_masters[master].registers,
                                       PCIE_PAGES * board_masters[master].channel_spacing};
        dice = (struct dice){job->seed};
        memset(tallies, 0, sizeof tallies);
    } else {
        function = application_claim(job, master);
        arena = dma_allocate(job, ARENA_WORDS * sizeof *expected);
        expected = memset(job_memory(job, 1U << ARENA_LOG2), 0, 1U << ARENA_LOG2);
        reset_arena();
        desk->arenas[function_of(job)] = arena.bus;
    }
}

static void send(struct job *job) {
    const struct request *request = &desk->request;
    pcie_function_start(function.registers,
                        &(struct pcie_transfer){request->address, request->pattern, 1,
                                                request->words, request->write});
    enum pcie_outcome outcome;
    while ((outcome = pcie_function_poll(function.registers)) == PCIE_BUSY) {
        job_check_deadline(job);
    }
    desk->read_failed = outcome == PCIE_FAILED;
    desk->sum = pcie_function_sum(function.registers);
}

/* All of the arena, so that a write to the wrong place in either one shows. */
static void check_memory(unsigned own) {
    const struct request *request = &desk->translated;
    uint32_t sum = 0;
    if (desk->should_pass && request->requester == PCIE_HOST_ID(own)) {
        uint32_t *words = expected + (request->address - arena.bus) / sizeof *words;
        for (unsigned index = 0; index < request->words; index++) {
            words[index] = request->write ? request->pattern + index : words[index];
            sum += words[index];
        }
    }
    typedef uint64_t __attribute__((may_alias)) pair;
    uint64_t differences = 0;
    cache_flush(arena.cpu, ARENA_WORDS * sizeof *expected);
    for (unsigned index = 0; index < ARENA_WORDS / 2; index++) {
        differences |= ((pair *)arena.cpu)[index] ^ ((pair *)expected)[index];
    }
    desk->memory[own] = (typeof(*desk->memory)){differences == 0, sum, *(uint32_t *)arena.cpu};
    if (differences != 0) {
        reset_arena();
    }
}

static void apply(struct job *job, uint64_t trial) {
    if (trial == 1) { /* the paper's second case starts with an empty buffer too */
        expected[0] = 0;
        reset_arena();
    }
    partners_meet(job);
    if (desk->request.requester == function_of(job)) {
        send(job);
    }
    partners_meet(job);
    partners_meet(job); /* the writes have landed */
    check_memory(function_of(job));
    partners_meet(job);
}

static void set_rule(struct job *job, unsigned index, const struct ntb_rule *rule) {
    enum ntb_verdict wanted = reference_set_rule(&reference, index, rule);
    enum ntb_verdict verdict = ntb_set_rule(control.bridge, index, rule);
    if (verdict == NTB_ACCEPTED && wanted != NTB_ACCEPTED) { /* it might lead anywhere in memory */
        job_fail(job, "got the bridge to accept a rule although %s", ntb_objection(wanted));
    }
    tallies[TALLY_WRONG_VERDICTS] += verdict != wanted;
    tallies[TALLY_REFUSED_RULES] += wanted != NTB_ACCEPTED;
}

static void draw_rule(struct job *job) {
    struct ntb_rule rule = trial_rule(&dice, &reference, ARENA_LOG2);
    unsigned owner = dice_below(&dice, PCIE_FUNCTIONS);
    rule.translated = PCIE_HOST_ID(owner);
    rule.target = dice_below(&dice, 32) == 0 ? reference.control_base : desk->arenas[owner];
    rule.target += dice_below(&dice, 1U << ARENA_LOG2) >> rule.size_log2 << rule.size_log2;
    set_rule(job, dice_below(&dice, NTB_RULES), &rule);
}

static void post(struct job *job, uint64_t trial) {
    if (trial < CASES) {
        set_rule(job, 0,
                 &(struct ntb_rule){published.address, desk->arenas[0], trial, PCIE_HOST_ID(0),
                                    ARENA_LOG2, true, true});
        desk->request = published;
    } else {
        if ((trial - CASES) % TRIALS_FOR_A_RULE == 0) {
            draw_rule(job);
        }
        desk->request = trial_request(&dice, &reference, MOST_WORDS);
        tally_request(tallies, &reference, &desk->request);
    }
    const struct ntb_rule *rule = reference_rule_for(&reference, &desk->request);
    desk->should_pass = rule != NULL;
    desk->translated = rule != NULL ? reference_translate(rule, desk->request) : desk->request;
}

static void supervise(struct job *job, uint64_t trial) {
    post(job, trial);
    partners_meet(job);
    partners_meet(job);
    struct ntb_log log = ntb_read_log(control.bridge);
    ntb_clear_log(control.bridge);
    while (pcie_card_is_writing(control.card)) {
        job_check_deadline(job);
    }
    partners_meet(job);
    partners_meet(job);

    bool passes = desk->should_pass;
    uint32_t sum = desk->memory[0].sum + desk->memory[1].sum;
    bool is_right = desk->memory[0].agrees && desk->memory[1].agrees &&
                    (desk->request.write || (desk->read_failed != passes && desk->sum == sum));
    if (pcie_card_had_bus_error(control.card)) { /* it left for somewhere that has no memory */
        pcie_card_configure(control.card, 50, 50, false);
        is_right = false;
    }
    tallies[passes ? TALLY_FALSE_BLOCKS : TALLY_LEAKS] += !is_right;
    tallies[TALLY_WRONG_LOGS] += !reference_log_agrees(log, passes ? NULL : &desk->request);
    if (trial < CASES) {
        memcpy(logged[trial], log.header, sizeof log.header);
        landed[trial] = desk->memory[0].first_word;
    }
}

static enum step step(struct job *job) {
    for (uint64_t trial = 0; trial < CASES + job->parameters->trials; trial++) {
        (is_control(job) ? supervise : apply)(job, trial);
    }
    partners_meet(job);
    return STEP_DONE;
}

static void finish(struct job *job) {
    if (!is_control(job) || job_point_is_void()) {
        return;
    }
    uint32_t counted = ntb_count(control.bridge, NTB_BLOCKED);
    tallies[TALLY_WRONG_LOGS] += counted != tallies[TALLY_BLOCKED] + 1; /* the paper's case 2 */
    for (unsigned tally = 0; tally < TALLIES; tally++) {
        job_report(job, tally_names[tally], tallies[tally]);
    }
    job_report(job, "counted_as_blocked", counted);
    job_report_series(job, "case_1_log", logged[0], 4);
    job_report_series(job, "case_2_log", logged[1], 4);
    job_report_series(job, "case_buffers", landed, CASES);
    ntb_clear(control.bridge);
}

WORKLOAD(.setup = setup, .step = step, .finish = finish);
