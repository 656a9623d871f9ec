/* What the broker and the VMs know of their point's flows, and how they keep in step. */
#pragma once

#include "common/vsock/flows.h"
#include "runtime/workload.h"

/* A point's attachment, as the runner packs it (runner/jostle/broker.py). */
struct flows_plan {
    struct vsock_flows table;
    uint32_t packets[VSOCK_FLOWS]; /* that each flow is to send */
    uint32_t credit[VSOCK_FLOWS];  /* the bytes that each flow's receiver lets wait, unread */
    struct flows_buffers {
        uint32_t size;
        uint32_t spares;
    } buffers[VSOCK_VMS]; /* that each VM needs, to receive so much */
    uint64_t chunks;      /* the most that the broker can come to move */
};

enum flows_milestone { FLOWS_CONNECTED = 1, FLOWS_ENDED };

const struct flows_plan *flows_plan(struct job *job);

static inline const struct vsock_flows *flows_of(struct job *job) {
    return &flows_plan(job)->table;
}

/* The same in every VM, unlike job->seed. */
uint64_t flows_seed(const struct job *job);

/* Of the calling VM's device. */
unsigned flows_interrupt(const struct job *job);

/* Each VM reaches each milestone in turn. The point ends when all have reached the last. */
void flows_reach_milestone(void);
bool flows_have_reached(struct job *job, enum flows_milestone milestone);
