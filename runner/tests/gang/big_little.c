/* Preloaded, it stands in for a kernel with two kinds of core, as Linux's arm_pmu.c serves them. A
 * hardware event that names no core goes to core 1's PMU, and stands still elsewhere. One that
 * names a core goes to that core's. Nanoseconds of CPU time stand in for its counts.
 *
 * CORE_0 in the environment spoils that core's PMU: it is "absent", "still" or "blind". */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ATTRIBUTES, PROCESS, CORE, WORDS = 6 };

static bool core_0_is(const char *fault) {
    const char *given = getenv("CORE_0");
    return given != NULL && strcmp(given, fault) == 0;
}

long syscall(long sysno, ...) {
    va_list list;
    va_start(list, sysno);
    long words[WORDS];
    for (int index = 0; index < WORDS; index++) {
        words[index] = va_arg(list, long);
    }
    va_end(list);
    struct perf_event_attr event;
    if (sysno == SYS_perf_event_open) {
        event = *(const struct perf_event_attr *)words[ATTRIBUTES];
        words[ATTRIBUTES] = (long)&event;
    }
    if (sysno == SYS_perf_event_open && event.type != PERF_TYPE_SOFTWARE) {
        int core = (int)words[CORE];
        if (core == 0 && core_0_is("absent")) {
            errno = ENOENT;
            return -1;
        }
        event.type = PERF_TYPE_SOFTWARE;
        event.config =
            core == 0 && core_0_is("blind") ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_TASK_CLOCK;
        if (core < 0 || (core_0_is("still") && event.sample_period == 0)) {
            words[CORE] = 1;
        }
    }
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}
