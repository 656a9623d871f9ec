/* A feature is the host's part of a mitigation. Each C file in features/ defines one, named
 * FILE_feature, and is found by itself. docs/internals/new-mitigation.md is the guide. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "common/abi.h"

struct feature {
    /* The number of its hypercall: one of abi.h, or its own from JOSTLE_FIRST_FEATURE_CALL on. */
    uint64_t call;
    /* Without this, only the control partition may make the call, and only as the plan lists it. */
    bool is_for_any_partition;
    /* Checks a guest's arguments, and returns a result as in abi.h. No lock is held.
     * -JOSTLE_NOT_ALLOWED voids the point. */
    int64_t (*handle)(unsigned partition, const uint64_t arguments[3]);
    /* Optional. Undoes its settings, before each point. */
    int64_t (*reset)(void);
};

/* Passes the hypercall to the feature that has its number. */
int64_t features_handle(unsigned partition, uint64_t call, const uint64_t arguments[3]);

/* Resets each feature, and returns the first error. */
int64_t features_reset(void);
