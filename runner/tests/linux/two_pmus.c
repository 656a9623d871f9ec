/* Preloaded, it stands in for a kernel with two kinds of core: a software event counts all the
 * time, and any other opens and never runs. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define READINGS 2000

static int open_event(const struct perf_event_attr *event) {
    int file = memfd_create("event", MFD_CLOEXEC);
    for (uint64_t enabled = 0; enabled < READINGS * 1000UL; enabled += 1000) {
        uint64_t running = event->type == PERF_TYPE_SOFTWARE ? enabled : 0;
        uint64_t words[3] = {running};
        size_t count = 1;
        if (event->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED) {
            words[count++] = enabled;
        }
        if (event->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING) {
            words[count++] = running;
        }
        if (write(file, words, count * sizeof *words) < 0) {
            return -1;
        }
    }
    return lseek(file, 0, SEEK_SET) == 0 ? file : -1;
}

long syscall(long sysno, ...) {
    va_list list;
    va_start(list, sysno);
    void *words[6];
    for (int index = 0; index < 6; index++) {
        words[index] = va_arg(list, void *);
    }
    va_end(list);
    if (sysno == SYS_perf_event_open) {
        return open_event(words[0]);
    }
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    return real(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}
