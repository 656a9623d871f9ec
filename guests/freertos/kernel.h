/* FreeRTOS as the runtime uses it. docs/guides/guests.md describes its tasks. */
#pragma once

#include <stdint.h>

struct kernel_counts {
    uint32_t ticks;
    uint32_t preemptions; /* preemptions of the jobs' task while it had work to do */
};

/* Runs `body` as the jobs' task, with a tick of this rate. Each architecture defines it. */
void kernel_run(void (*body)(void), uint32_t tick_hertz);

/* Blocks the jobs' task until an interrupt, or until the shared state changes. */
void kernel_wait(void);

struct kernel_counts kernel_counts(void);

/* Starts the scheduler, with no tick yet. `body` is the jobs' task, and may not return. */
_Noreturn void kernel_start(void (*body)(void));

/* Handles an interrupt that the port has acknowledged. The rest are the task's registers. */
void kernel_interrupt(uint32_t acknowledged, uintptr_t pc, uintptr_t link, uintptr_t stack_pointer);
