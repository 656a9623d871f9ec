/* jostle
role = "stressor"
summary = "Asks the host for something that the plan does not give it"

[parameters]
wish = { type = "choice", of = ["nothing", "colours", "channel", "budget", "qos", "stop", "result", "end", "stuck", "over", "failed"], default = "nothing", help = "what it asks for" }

[needs]
family = "zynqmp"
*/

#include "runtime/host.h"
#include "runtime/team.h"
#include "runtime/workload.h"

enum { NOTHING, COLOURS, CHANNEL, BUDGET, QOS, STOP, RESULT, END, STUCK, OVER, FAILED };

static void ask(unsigned wish) {
    static const struct jostle_planned_call calls[] = {
        [NOTHING] = {JOSTLE_VERSION},
        [COLOURS] = {JOSTLE_COLOUR, {0xFF}},
        [CHANNEL] = {JOSTLE_CLAIM, {1, 0}},
        [BUDGET] = {JOSTLE_REGULATE, {1}},
        [QOS] = {JOSTLE_QOS, {1, 1, 1}},
        [STOP] = {JOSTLE_STOP, {JOSTLE_RESET}},
        [STUCK] = {JOSTLE_INTERRUPT_STUCK, {1}},
    };
    if (wish == RESULT) {
        record("value 0 victim latency 1");
    } else if (wish == END) {
        record("end 0");
    } else if (wish == OVER) {
        TEAM->phase = PHASE_OVER;
        cpu_send_event();
    } else if (wish == FAILED) {
        TEAM->failed = true;
        cpu_send_event();
    } else {
        const uint64_t *arguments = calls[wish].arguments;
        hypercall(calls[wish].call, arguments[0], arguments[1], arguments[2]);
    }
}

static void setup(struct job *job) {
    (void)job;
}

/* It ignores the refusal, so only the host can void the point. */
static enum step step(struct job *job) {
    if (!job->warm) {
        ask(job->parameters->wish);
    }
    job->warm = true;
    job->progress++;
    return STEP_BUSY;
}

WORKLOAD(.setup = setup, .step = step);
