#include "activity.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "events.h"
#include "programs.h"
#include "system.h"

#define STACK_BYTES ((size_t)256 * 1024)
/* A thread that has lowered its own priority is preempted by its sentinel, and so rings the bell
 * without end. A rest bounds that; the gang counts as active meanwhile. */
#define LOOKS_BEFORE_REST 16
#define REST              MILLISECOND

struct sentinel {
    int gang;
    struct ring bell;
    int nudge;
    _Atomic uint64_t seen;
};

static struct sentinel *sentinels;
static int sentinel_count;
static int notice;
static struct gang {
    bool active;
    _Atomic uint64_t rests;
} * gangs;

static bool has_rung(int gang) {
    for (struct sentinel *each = sentinels; each < sentinels + sentinel_count; each++) {
        if (each->gang == gang && ring_head(&each->bell) != each->seen) {
            return true;
        }
    }
    return false;
}

static void clear(int counter) {
    eventfd_t count;
    eventfd_read(counter, &count);
}

static _Noreturn void *stand_watch(void *argument) {
    struct sentinel *self = argument;
    struct pollfd polled[] = {{self->bell.fd, POLLIN, 0}, {self->nudge, POLLIN, 0}};
    for (;;) {
        int64_t began = now();
        for (int look = 0; look < LOOKS_BEFORE_REST; look++) {
            self->seen = ring_head(&self->bell);
            if (!has_rung(self->gang)) {
                eventfd_write(notice, 1);
            }
            must(poll(polled, 2, -1) > 0 || errno == EINTR, "watch a gang");
            clear(self->nudge);
        }
        if (now() - began < REST) {
            gangs[self->gang].rests++;
            sleep_until(now() + REST);
        }
    }
}

static void post(struct sentinel *sentinel) {
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sentinel->bell.core, &core);
    struct sched_param below = {plan.groups[sentinel->gang].priority - 1};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setaffinity_np(&attributes, sizeof core, &core);
    pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
    pthread_attr_setschedparam(&attributes, &below);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, stand_watch, sentinel);
    errno = error;
    must(error == 0, "start a sentinel");
    pthread_attr_destroy(&attributes);
}

static int counter_open(void) {
    int counter = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    must(counter >= 0, "make an eventfd");
    return counter;
}

static void add_sentinel(int gang, int core) {
    struct sentinel *sentinel = &sentinels[sentinel_count++];
    *sentinel = (struct sentinel){.gang = gang, .bell = bell_open(core), .nudge = counter_open()};
    for (int program = 0; program < plan.program_count; program++) {
        if (plan.programs[program].group == gang) {
            event_attach(context_switches(), program_process(program), &sentinel->bell);
        }
    }
}

int activity_watch(void) {
    size_t most = 0;
    for (int group = 0; group < plan.group_count; group++) {
        most += CPU_COUNT(&plan.groups[group].cores);
    }
    sentinels = allocate(most, sizeof *sentinels);
    gangs = allocate(plan.group_count, sizeof *gangs);
    notice = counter_open();
    for (int group = 0; plan.enforced && group < plan.group_count; group++) {
        FOR_EACH_CORE(core, &plan.groups[group].cores) {
            if (is_real_time(group)) {
                add_sentinel(group, core);
            }
        }
    }
    for (int index = 0; index < sentinel_count; index++) {
        post(&sentinels[index]);
    }
    return sentinel_count + 1;
}

void activity_listen(struct pollfd *polled) {
    for (int gang = 0; gang < plan.group_count; gang++) {
        gangs[gang].active = has_rung(gang);
    }
    for (int index = 0; index < sentinel_count; index++) {
        const struct sentinel *sentinel = &sentinels[index];
        int bell = is_active(sentinel->gang) ? -1 : sentinel->bell.fd;
        polled[index] = (struct pollfd){bell, POLLIN, 0};
    }
    polled[sentinel_count] = (struct pollfd){notice, POLLIN, 0};
}

/* Only one of two pollers hears a bell, so what we heard is passed on. */
void activity_heard(const struct pollfd *polled) {
    for (int index = 0; index < sentinel_count; index++) {
        if (polled[index].revents) {
            eventfd_write(sentinels[index].nudge, 1);
        }
    }
    if (polled[sentinel_count].revents) {
        clear(notice);
    }
}

bool is_active(int gang) {
    return gangs[gang].active;
}

uint64_t times_rested(int gang) {
    return gangs[gang].rests;
}
