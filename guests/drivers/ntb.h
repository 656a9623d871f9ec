/* The control port of Jostle's non-transparent bridge. docs/papers/iompu.md describes the block. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define NTB_RULES 16

/* A rule of the bridge. One that allows neither reads nor writes is unused. */
struct ntb_rule {
    uint64_t window;
    uint64_t target;
    uint16_t requester;
    uint16_t translated;
    uint8_t size_log2;
    bool read;
    bool write;
    bool from_host;
};

enum ntb_verdict { NTB_ACCEPTED, NTB_LOCKED, NTB_MISALIGNED, NTB_COVERS_CONTROL, NTB_OVERLAPS };

enum ntb_cause {
    NTB_NO_ERROR,
    NTB_BLOCKED,
    NTB_MALFORMED,
    NTB_UNSUPPORTED,
    NTB_UNEXPECTED,
    NTB_WRONG_LENGTH,
};

struct ntb_log {
    enum ntb_cause cause;
    bool from_host;
    uint32_t header[4];
};

bool ntb_probe(uintptr_t bridge);

/* Replaces the rule of that index in one step, or changes nothing and says why. */
enum ntb_verdict ntb_set_rule(uintptr_t bridge, unsigned index, const struct ntb_rule *rule);
/* Returns the reason why a rule was refused. */
const char *ntb_objection(enum ntb_verdict verdict);

/* Removes every rule, and empties the log and the counts. */
enum ntb_verdict ntb_clear(uintptr_t bridge);

/* Locks the rules until the fabric is reset. */
void ntb_lock(uintptr_t bridge);

void ntb_interrupt_on_error(uintptr_t bridge, bool enabled);
struct ntb_log ntb_read_log(uintptr_t bridge);
void ntb_clear_log(uintptr_t bridge);
uint32_t ntb_count(uintptr_t bridge, enum ntb_cause cause);
