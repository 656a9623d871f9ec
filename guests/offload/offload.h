/* The interface for a victim that is a compute kernel. The victim describes its arrays and gives
 * its code for the host and for the cluster. This module makes the inputs, shares them, times each
 * phase and has the result checked. docs/papers/sva.md is the guide. */
#pragma once

#include "offload/tiles.h"
#include "runtime/workload.h"

/* Where a kernel runs, in the order of every kernel's `mode` parameter. */
enum offload_mode { OFFLOAD_HOST, OFFLOAD_COPY, OFFLOAD_MAP };

/* The flags for an array's use. An array with neither is the kernel's own scratch space. */
enum { ARRAY_IN = 1, ARRAY_OUT = 2 };

struct kernel {
    struct {
        size_t count; /* the number of floats; zero if there is no such array */
        unsigned use;
    } arrays[TASK_ARRAYS];
    unsigned input_bits;
    void (*on_host)(const struct parameters *p, float *const arrays[]);
    void (*on_cluster)(void *task);
    bool (*is_right)(const struct parameters *p, float *const arrays[]);
};

struct offload_settings {
    enum offload_mode mode;
    uint64_t cycles_per_1000, map_call, warmup, samples;
    size_t parameter_bytes;
};

#define OFFLOAD_SETTINGS(p)                                                                        \
    (struct offload_settings) {                                                                    \
        (p)->mode, (p)->cycles_per_1000, (p)->map_call, (p)->warmup, (p)->samples, sizeof *(p)     \
    }

void offload_setup(struct job *job, struct offload_settings wanted, struct kernel described);
enum step offload_step(struct job *job);
void offload_finish(struct job *job);

/* Returns what an input held before this run: a signed number of `input_bits` bits. Floats hold
 * these and their sums exactly, so a check can use integers and demand equality. */
int32_t offload_input(unsigned array, size_t index);
