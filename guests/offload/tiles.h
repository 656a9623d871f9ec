/* For a kernel's code on the cluster: tiles that the DMA engine moves while the cores compute. */
#pragma once

#include <stddef.h>

#include "cheshire/drivers/cluster.h"
#include "runtime/plan.h"

#define TASK_ARRAYS 4

/* At the start of the scratchpad. It and the stack take 2 KiB at most; the rest is `near`. */
struct task {
    uint64_t far[TASK_ARRAYS];
    uint64_t parameters[PLAN_PARAMETERS];
    uint64_t cycles_per_1000;
    uint64_t cores;
    float near[];
};

static inline const struct parameters *parameters_of(const struct task *task) {
    return (const struct parameters *)task->parameters;
}

/* One of the pieces, each of `size` but for the last, into which `total` things are cut. */
struct piece {
    size_t first;
    size_t count;
};

static inline size_t pieces_in(size_t total, size_t size) {
    return (total + size - 1) / size;
}

static inline struct piece piece_of(size_t total, size_t size, size_t index) {
    size_t first = index * size;
    return (struct piece){first, total - first < size ? total - first : size};
}

/* A rectangle of an array whose rows are `pitch` floats long. */
struct tile {
    unsigned array;
    size_t pitch;
    struct piece rows;
    struct piece columns;
};

static inline struct tile stretch_of(unsigned array, struct piece floats) {
    return (struct tile){array, 0, {0, 1}, floats};
}

/* Both only start the transfer. In the scratchpad the rows lie end to end. */
void tile_fetch(const struct task *task, float *near, struct tile tile);
void tile_put(const struct task *task, const float *near, struct tile tile);

/* Lets the time pass that the cores need for so many elements. */
void tiles_work(const struct task *task, uint64_t elements);

struct stages {
    void (*fetch)(struct task *task, size_t step);
    uint64_t (*compute)(struct task *task, size_t step); /* returns its elements */
    void (*put)(struct task *task, size_t step);         /* optional */
};

/* While a step is computed, the one before it is put and then the one after it is fetched. So two
 * buffers do, chosen by the step's parity. */
void tiles_run(struct task *task, size_t steps, struct stages stages);
