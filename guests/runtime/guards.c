/* Keeps the list of this core's buffers, writes and checks their canaries, and describes faults. */
#include "runtime/guards.h"

#include "board.h"
#include "cache.h"
#include "cpu.h"
#include "lib/format.h"
#include "lib/memory.h"
#include "runtime/guard_pages.h"
#include "runtime/heap.h"
#include "runtime/host.h"
#include "runtime/probes.h"
#include "runtime/rerun.h"

#define PAGE        0x1000UL
#define CANARY      0xB7
#define MAX_BUFFERS 1024 /* limits the memory that the list takes */

/* A guard page may lie between a buffer and a stack. A fault this near the buffer is its own. */
#define NEAR 64

struct buffer {
    const struct buffer *next;
    uintptr_t start;
    size_t size;
    size_t canary_size; /* the canary follows the buffer directly */
    const struct job *owner;
    struct trace allocation;
};

extern const char image_end[];

static const struct buffer *buffers;
static unsigned buffer_count, gaps_left;
static uint64_t began_at;
static struct buffer stack;

/* The buffer whose canary was overwritten. It has an owner only while that job runs again. */
static struct buffer suspect;

void guards_clear(void) {
    guard_pages_clear();
    stack = (struct buffer){.start = (uintptr_t)guarded_stack(), .size = JOBS_STACK_SIZE};
    buffers = &stack;
    buffer_count = 0;
}

void guards_begin(void) {
    began_at = timer_now();
    gaps_left = 0;
    if (GUARD_GAPS != 0 && heap_extend((GUARD_GAPS + 1) * PAGE)) {
        gaps_left = GUARD_GAPS;
    }
    heap_take(gaps_left != 0 ? PAGE : 0);
}

static bool is_suspect(const struct buffer *buffer) {
    return buffer->size == suspect.size && buffer->allocation.pc == suspect.allocation.pc;
}

/* Sets the buffer's address and its canary's size. `memory` is its pages, and any gap. */
static void guard(struct buffer *buffer, uint8_t *memory, size_t pages_size, size_t gap) {
    bool is_wanted = suspect.owner == NULL || is_suspect(buffer);
    uint8_t *guarded =
        is_wanted && (gap != 0 || GUARD_GAPS == 0) ? guard_pages_add(memory, pages_size) : NULL;
    buffer->start = (uintptr_t)(guarded != NULL ? guarded : memory);
    buffer->canary_size = pages_size - buffer->size + (guarded != NULL ? 0 : gap);
    if (guarded != NULL && suspect.owner != NULL) {
        buffer->start += buffer->canary_size;
        buffer->canary_size = 0;
    }
}

void *guards_allocate(struct job *job, size_t size, uintptr_t caller) {
    uint8_t *memory = heap_take(size);
    if (memory == NULL || buffer_count == MAX_BUFFERS) {
        return memory;
    }
    size_t gap = gaps_left != 0 && heap_take(PAGE) != NULL ? PAGE : 0;
    gaps_left -= gap != 0;
    struct buffer *buffer = heap_take_spare(sizeof *buffer);
    if (buffer == NULL) {
        return memory;
    }
    struct place place = {caller - 1, 0, (uintptr_t)&memory};
    *buffer = (struct buffer){buffers, .size = size, .owner = job, .allocation = trace_from(place)};
    buffers = buffer;
    buffer_count++;
    guard(buffer, memory, (size + PAGE - 1) & -PAGE, gap);
    probe_buffer(buffer->start, size, buffer->allocation.pc);
    for (unsigned depth = 0; depth < TRACE_DEPTH; depth++) {
        if (buffer->allocation.callers[depth] != 0) {
            probe_buffer(buffer->start, size, buffer->allocation.callers[depth] - 1);
        }
    }
    if (buffer->canary_size != 0) {
        /* The flush leaves the caches as they were, and no dirty line in the way of DMA. */
        void *canary = (void *)(buffer->start + size);
        cache_flush(memset(canary, CANARY, buffer->canary_size), buffer->canary_size);
    }
    return (void *)buffer->start;
}

static bool contains(const struct buffer *buffer, uintptr_t address, size_t size) {
    return size <= buffer->size && address - buffer->start <= buffer->size - size;
}

static const struct buffer *buffer_with(uintptr_t address, size_t size) {
    const struct buffer *buffer = buffers;
    while (buffer != NULL && !contains(buffer, address, size)) {
        buffer = buffer->next;
    }
    return buffer;
}

bool guards_allow(const void *start, size_t size) {
    const struct buffer image = {.start = GUEST_RAM, .size = (uintptr_t)image_end - GUEST_RAM};
    return contains(&image, (uintptr_t)start, size) || buffer_with((uintptr_t)start, size) != NULL;
}

/* Returns the bytes from the address up to the buffer's start, or from its end to the address. */
static uintptr_t distance(const struct buffer *buffer, uintptr_t address) {
    return address < buffer->start ? buffer->start - address
                                   : address - buffer->start - buffer->size;
}

/* Any buffer may be in use as a stack. */
static bool has_overflowed(const struct buffer *buffer, struct fault fault) {
    const struct buffer *in_use = buffer_with(fault.stack_pointer, 1);
    bool is_its_stack =
        in_use != NULL ? in_use == buffer : buffer->start - fault.stack_pointer <= GUARD_REACH;
    return is_its_stack && fault.address < buffer->start &&
           buffer->start - fault.address <= GUARD_REACH;
}

static size_t describe(char *text, size_t size, const struct buffer *buffer, struct fault fault) {
    char how_far[32] = "just";
    size_t bytes = distance(buffer, fault.address);
    if (bytes != 0) {
        format(how_far, sizeof how_far, "%zu byte%s", bytes, bytes == 1 ? "" : "s");
    }
    return format(text, size, "a %s %s %s of %s of %zu bytes", fault.is_write ? "write" : "read",
                  how_far, fault.address < buffer->start ? "before the start" : "past the end",
                  buffer == &stack ? "the stack" : "a buffer", buffer->size);
}

bool guards_describe(char *text, size_t size, struct fault fault) {
    const struct buffer *nearest = buffers;
    if (nearest == NULL || buffer_with(fault.address, 1) != NULL) {
        return false;
    }
    const struct buffer *overflowed = NULL;
    for (const struct buffer *each = buffers; each != NULL; each = each->next) {
        overflowed = has_overflowed(each, fault) ? each : overflowed;
        nearest = distance(each, fault.address) < distance(nearest, fault.address) ? each : nearest;
    }
    if (overflowed != NULL && (overflowed == nearest || distance(nearest, fault.address) >= NEAR)) {
        return format(text, size,
                      "a function overflowed its stack; make large arrays static, end "
                      "the recursion, or give a program a larger stack");
    }
    return distance(nearest, fault.address) <= GUARD_REACH && describe(text, size, nearest, fault);
}

/* Returns the address of the canary's first byte that has changed, or zero. */
static uintptr_t first_change(const struct buffer *buffer) {
    const uint8_t *canary = (const uint8_t *)(buffer->start + buffer->size);
    if (buffer->canary_size != 0) {
        cache_flush(canary, buffer->canary_size); /* DMA may have written to it */
    }
    for (size_t index = 0; index < buffer->canary_size; index++) {
        if (canary[index] != CANARY) {
            return (uintptr_t)&canary[index];
        }
    }
    return 0;
}

void guards_check(struct running_job *running, const struct plan_point *point) {
    for (const struct buffer *each = buffers; each != NULL; each = each->next) {
        uintptr_t address = each->owner == &running->job ? first_change(each) : 0;
        if (address != 0) {
            char cause[JOSTLE_MAX_RECORD];
            size_t length = describe(cause, sizeof cause, each, (struct fault){address, 0, true});
            format(cause + length, sizeof cause - length, ", which was allocated here");
            suspect = *each;
            rerun_alone(running, point, timer_now() - began_at);
            panic_at(&suspect.allocation, cause);
        }
    }
}
