/* A virtio-vsock device for each VM of the broker's flows. docs/guides/broker.md describes it.
 *
 * A host that has it builds this folder, passes on its partitions' data aborts and port_kick()'s
 * interrupt, and lets each partition have BOARD_VSOCK_INTERRUPT. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Call these on the partition's own core. The first emulates a data abort, and returns false unless
 * it is an access to the PCI bus. The second handles port_kick()'s interrupt. */
bool vsock_emulate(unsigned partition, uint64_t syndrome, uint64_t address, uint64_t x[31]);
void vsock_serve(unsigned partition);

/* Removes the devices, and names the partition that may open them again, if any. */
void vsock_set_broker(uint64_t broker);

/* Handles the broker's hypercalls. It checks their arguments, and returns results as in abi.h. */
int64_t vsock_call(unsigned partition, uint64_t call, const uint64_t arguments[3]);
