/* Records, panics and error messages, on top of the hypercalls. */
#include "runtime/host.h"

#include <inttypes.h>

#include "lib/format.h"
#include "runtime/hangs.h"
#include "runtime/output.h"
#include "runtime/sync.h"

const char *(*before_panic)(void);

const char *host_error(int64_t result) {
    switch (-result) {
    case JOSTLE_BAD_ARGUMENT:
        return "the host refused an argument";
    case JOSTLE_NOT_ALLOWED:
        return "this partition may not do that";
    case JOSTLE_TAKEN:
        return "it is claimed already";
    case JOSTLE_EXHAUSTED:
        return "the host has no tables, banks or stream matches left";
    case JOSTLE_NO_SMMU:
        return "the SMMU is off or absent";
    case JOSTLE_PREFETCH_LOCKED:
        return "BL31 has locked the SMMU's prefetch on; patch TF-A with jostle patch, or leave "
               "smmu.prefetch on";
    case JOSTLE_NO_BITSTREAM:
        return "the fabric has no bitstream; flash one, or use only the chip's own masters";
    case JOSTLE_OVERFLOW:
        return "the counter overflowed";
    case JOSTLE_OTHER_CACHE:
        return "the L2 has fewer colours than the board file says";
    case JOSTLE_OTHER_PLL:
        return "the PLL cannot make fabric.clock; check the board's fabric.pll_multiplier";
    case JOSTLE_SCATTERED:
        return "its pages are coloured, and only the SMMU's small pages can join them up";
    case JOSTLE_ABSENT:
        return "this machine has no such block";
    case JOSTLE_STOCK_BL31:
        return "QoS needs a patched TF-A, and this BL31 is stock; see jostle patch, or remove "
               "[qos]";
    case JOSTLE_NO_REGULATOR:
        return "BL31 or the chip has no QoS regulator at that address; check the board file";
    case JOSTLE_NO_R5:
        return "the PMU firmware did not start the R5; it must let the APU use the RPU and its TCM";
    case JOSTLE_TOO_LONG:
        return "it has more pages than its share of the macro-TLB's sets; change smmu.victim_sets";
    case JOSTLE_CANNOT_UNMAP:
        return "only small pages can be unmapped, and only without smmu.victim_sets";
    case JOSTLE_NOT_CLAIMED:
        return "the channel is not claimed";
    case JOSTLE_NOT_COLOURED:
        return "some memory is outside its colours";
    case JOSTLE_HOST_HAS_MOVED:
        return "the host is in its own colours by then; do this in the set-up";
    case JOSTLE_HOST_TOO_LARGE:
        return "the host and its tables do not fit its colours; give colours.host more";
    default:
        return "the host does not know the call";
    }
}

unsigned this_partition(void) {
    return hypercall(JOSTLE_PARTITION, 0, 0, 0);
}

void record(const char *pattern, ...) {
    _Alignas(256) char text[JOSTLE_MAX_RECORD + 1]; /* aligned so as to lie in one page */
    va_list arguments;
    va_start(arguments, pattern);
    size_t length = format_list(text, sizeof text, pattern, arguments);
    va_end(arguments);
    hypercall(JOSTLE_RECORD, guest_address(text), length, 0);
}

static void record_callers(const struct trace *trace) {
    char text[JOSTLE_MAX_RECORD] = "";
    size_t length = 0;
    for (const uintptr_t *each = trace->callers; each < trace->callers + TRACE_DEPTH; each++) {
        if (*each != 0) {
            length += format(text + length, sizeof text - length, " %" PRIx64, (uint64_t)*each);
        }
    }
    if (length != 0) {
        record("callers %u%s", this_partition(), text);
    }
}

void panic(uint64_t pc, const char *cause) {
    panic_at(&(struct trace){pc}, cause);
}

void panic_at(const struct trace *trace, const char *cause) {
    hangs_note_deadline(HANG_NEVER); /* the records may take long */
    const char *hint = before_panic != NULL ? before_panic() : "";
    output_send_all();
    sync_await_outputs();
    record_callers(trace);
    record("panic %u %u %" PRIx64 " %s%s", this_partition(), LEVEL, (uint64_t)trace->pc, cause,
           hint);
    for (;;) {
        hypercall(JOSTLE_STOP, JOSTLE_RESET, 0, 0);
    }
}
