/* The interface between a host (native mode, Bao or Jailhouse) and the common code. The host
 * defines the port_ functions. The common code reaches the guests' memory and the board's registers
 * at their physical addresses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/console.h" /* declares port_write_console() */

/* Handles a hypercall. The host calls this with x0 to x3. */
int64_t jostle_hypercall(unsigned partition, uint64_t function, const uint64_t arguments[3]);

/* Returns the signature of the patch and the layout that the host was built from, or zero for
 * native mode. */
uint32_t port_signature(void);

/* Returns the physical address of a host's variable. A host that is linked at its physical address
 * need not define this. */
void *port_physical_address(void *own);

/* Translates a guest's address. Returns false unless the whole range is the partition's own RAM,
 * and contiguous. */
bool port_guest_to_physical(unsigned partition, uint64_t address, uint64_t size,
                            uint64_t *physical);

/* Lets the partition use one page of registers, at its own address, and one interrupt. */
bool port_grant_device(unsigned partition, uintptr_t registers, unsigned interrupt);
void port_revoke_device(unsigned partition, uintptr_t registers, unsigned interrupt);

/* Moves the calling partition, with its first `used` bytes, into these colours. Returns how much
 * RAM it then has. A host that cannot move one refuses any colours but its own. */
int64_t port_colour(unsigned partition, uint64_t colours, uint64_t used);

/* Returns whether any of these virtual addresses of EL2 holds the host's code, data or stacks. */
bool port_is_host_memory(uint64_t address, uint64_t size);

/* Returns how many cores run the host: those of the partitions, and at most one more. */
unsigned port_host_cores(void);

/* Interrupts that core at EL2, which then calls memguard_interrupt(), vsock_serve(),
 * host_colours_serve() and stuck_serve(). */
void port_kick(unsigned core);

/* Makes an SMC to the secure firmware with x0 to x2, and returns x0. */
int64_t port_call_firmware(uint32_t function, uint64_t first, uint64_t second);

/* Returns the size of the R5's image, which is zero if the firmware has none. */
size_t port_r5_image(const void **image);

/* Returns the next byte from the console, or -1 if none has come. */
int port_read_console(void);

/* Powers the board off, or resets it. */
_Noreturn void port_stop(bool reset);
