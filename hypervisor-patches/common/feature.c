/* Finds the feature that a hypercall is for. board.h lists the files of features/. */
#include "common/feature.h"

#include <stddef.h>

#include "board.h"
#include "common/rights.h"

#define DECLARE(name) extern const struct feature name##_feature;
#define ADDRESS(name) &name##_feature,

FOR_EACH_FEATURE(DECLARE)
static const struct feature *const features[] = {FOR_EACH_FEATURE(ADDRESS) NULL};

int64_t features_handle(unsigned partition, uint64_t call, const uint64_t arguments[3]) {
    for (const struct feature *const *each = features; *each != NULL; each++) {
        if ((*each)->call == call) {
            bool may = (*each)->is_for_any_partition ||
                       rights_take_privileged_call(partition, call, arguments);
            return may ? (*each)->handle(partition, arguments) : -JOSTLE_NOT_ALLOWED;
        }
    }
    return -JOSTLE_UNKNOWN_CALL;
}

int64_t features_reset(void) {
    int64_t error = 0;
    for (const struct feature *const *each = features; *each != NULL && error == 0; each++) {
        error = (*each)->reset != NULL ? (*each)->reset() : 0;
    }
    return error;
}
