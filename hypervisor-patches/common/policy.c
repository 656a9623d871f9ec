/* The rule for each hypercall of abi.h. */
#include "common/policy.h"

#include "common/guest_records.h"
#include "common/mailbox.h"
#include "common/rights.h"
#include "lib/format.h"

enum rule {
    NOBODY,     /* so that a call which the table lacks is refused */
    ANYBODY,    /* it concerns only the caller, or its handler checks */
    ANY_A53,    /* the same, but not the R5 */
    CONTROL,    /* the control partition, at any time */
    PRIVILEGED, /* the control partition, between points or as announced */
    INSPECTOR,
    OWN_CHANNEL, /* the arguments name a channel that was granted to the caller */
    ANY_CHANNEL, /* the caller was granted some channel */
    STOPPING,
    OVERDUE,
    POSTING,
};

#define RULE(call, rule) [JOSTLE_##call] = {#call, rule}

static const struct {
    const char *name;
    enum rule rule;
} calls[JOSTLE_CALL_COUNT] = {
    RULE(VERSION, ANYBODY),
    RULE(PARTITION, ANYBODY),
    RULE(RECORD, ANYBODY),
    RULE(STOP, STOPPING),
    RULE(CONFIGURE, PRIVILEGED),
    RULE(SET_FABRIC_CLOCK, PRIVILEGED),
    RULE(CLAIM, OWN_CHANNEL),
    RULE(DMA_MAP, ANYBODY),
    RULE(DMA_INVALIDATE, ANY_CHANNEL),
    RULE(DMA_FAULT, ANY_CHANNEL),
    RULE(COUNT, OWN_CHANNEL),
    RULE(READ_COUNTER, OWN_CHANNEL),
    RULE(RECEIVE, PRIVILEGED),
    RULE(WATCHDOG, PRIVILEGED),
    RULE(STREAM_FAULT, ANY_CHANNEL),
    RULE(DMA_UNMAP, ANYBODY),
    RULE(INSPECT, INSPECTOR),
    RULE(REGULATE, ANY_A53), /* feature.c checks this one, and the other features' */
    RULE(REGULATION, ANY_A53),
    RULE(COLOUR, ANY_A53),
    RULE(COUNT_COLOURS, ANY_A53),
    RULE(PHYSICAL, ANYBODY),
    RULE(FIND_PAGE, ANYBODY),
    RULE(DRAM_BANKS, ANYBODY),
    RULE(DRAM_ROWS, ANYBODY),
    RULE(QOS, ANY_A53),
    RULE(HOST, ANYBODY),
    RULE(R5_START, PRIVILEGED),
    RULE(R5_POST, POSTING),
    RULE(R5_SERVE, CONTROL),
    RULE(R5_NOTE, NOBODY), /* r5.c takes the R5's own from the mailbox */
    RULE(VSOCK_OPEN, ANY_A53),
    RULE(VSOCK_NOTIFY, ANY_A53),
    RULE(VSOCK_COPY, ANY_A53),
    RULE(DELAY, PRIVILEGED),
    RULE(CHIP, CONTROL),
    RULE(FABRIC_CLOCK, ANYBODY),
    RULE(READ_DMA_FAULT, ANY_CHANNEL),
    RULE(INTERRUPT_STUCK, OVERDUE),
    RULE(WATCH_DRAM, PRIVILEGED),
    RULE(FOREIGN_TRAFFIC, PRIVILEGED),
    RULE(GRANT, PRIVILEGED),
    RULE(SEAL, PRIVILEGED),
    RULE(CHECK_COLOURS, CONTROL),
    RULE(COLOUR_HOST, ANY_A53),
};

static __attribute__((noinline)) bool has_right(unsigned partition, uint64_t call,
                                                const uint64_t arguments[3]) {
    bool is_control = partition == JOSTLE_CONTROL_PARTITION;
    bool is_a53 = partition != R5_PARTITION;
    switch (calls[call].rule) {
    case CONTROL:
        return is_control;
    case PRIVILEGED:
        return rights_take_privileged_call(partition, call, arguments);
    case INSPECTOR:
        return is_control && (!rights_are_sealed() || rights_may_inspect(partition));
    case OWN_CHANNEL:
        return rights_has_channel(partition, arguments[0], arguments[1]);
    case ANY_CHANNEL:
        return rights_has_any_channel(partition);
    case STOPPING: /* The run cannot go on without a guest that has crashed. */
        return (is_control && !rights_are_sealed()) ||
               (arguments[0] == JOSTLE_RESET && guest_has_panicked(partition));
    case OVERDUE:
        return is_a53 && rights_point_is_overdue();
    case POSTING:
        return is_control || (is_a53 && arguments[0] == R5_SHARED_POST);
    default:
        return false;
    }
}

/* The calls that a victim or the broker makes while it is timed need no more than this. */
bool policy_allows(unsigned partition, uint64_t call, const uint64_t arguments[3]) {
    enum rule rule = call < JOSTLE_CALL_COUNT ? calls[call].rule : ANY_A53;
    if (rule == ANYBODY || rule == ANY_A53) {
        return rule == ANYBODY || partition != R5_PARTITION;
    }
    return has_right(partition, call, arguments);
}

int64_t policy_refuse(unsigned partition, uint64_t call, const uint64_t arguments[3]) {
    char name[32], did[JOSTLE_MAX_RECORD];
    if (call < JOSTLE_CALL_COUNT && calls[call].name != NULL) {
        format(name, sizeof name, "JOSTLE_%s", calls[call].name);
    } else {
        format(name, sizeof name, "0x%lx", call);
    }
    format(did, sizeof did,
           "was refused the hypercall %s(0x%lx, 0x%lx): the plan gives it no such right", name,
           arguments[0], arguments[1]);
    rights_void_point(partition, did);
    return -JOSTLE_NOT_ALLOWED;
}
