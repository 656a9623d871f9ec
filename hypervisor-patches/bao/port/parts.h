/* The functions that the port's files share. A partition is a VM with the number of its one
 * core. */
#pragma once

void jostle_start_memory(void);
void jostle_start_memguard(void);
void jostle_start_vsock(void);

/* As in drivers/gic.h, which clashes with Bao's header. */
void gic_raise(unsigned id);

/* Returns when every core has given up the devices that it was asked to. */
void jostle_await_revocations(void);
