/* Implements rights.h. */
#include "runtime/rights.h"

#include "lib/memory.h"
#include "runtime/host.h"

/* The host reads only a partition's own RAM, and not the plan. This is aligned to lie in one
 * page. */
static _Alignas(64) union {
    char label[JOSTLE_LABEL_SIZE];
    struct jostle_planned_call call;
} argument;

_Static_assert(sizeof argument.label == sizeof((struct plan_job *)0)->label, "one size of label");

int64_t rights_announce(const struct plan_point *point) {
    int64_t result = 0;
    for (uint32_t index = 0; index < point->job_count && result >= 0; index++) {
        const struct plan_job *job = &point->jobs[index];
        memcpy(argument.label, job->label, sizeof argument.label);
        result = hypercall(JOSTLE_GRANT, job->core, JOSTLE_RIGHT_JOB, guest_address(&argument));
    }
    for (uint32_t index = 0; index < point->call_count && result >= 0; index++) {
        const struct plan_call *each = &plan_calls(point)[index];
        if (each->stage != PLAN_BEFORE_SET_UP) {
            argument.call.call = each->call;
            memcpy(argument.call.arguments, each->arguments, sizeof each->arguments);
            result = hypercall(JOSTLE_GRANT, JOSTLE_CONTROL_PARTITION, JOSTLE_RIGHT_CALL,
                               guest_address(&argument));
        }
    }
    return result;
}
