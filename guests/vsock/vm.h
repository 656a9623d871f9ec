/* The driver of a VM of the flows, with as many receive buffers as its flows' credit can fill. */
#pragma once

#include "runtime/workload.h"
#include "vsock/socket.h"

struct vm_driver {
    struct vsock vsock;
    struct pool_buffer *spares;
    uint8_t *payloads;
    unsigned spare_count;
};

/* In the workload's set-up. Its needs must count `flow_memory`, and 16 pages. */
struct vm_driver *vm_driver_new(struct job *job);

/* Once the broker has opened the devices. */
void vm_driver_start(struct job *job, struct vm_driver *driver);
