/* I/O addresses that keep one partition's translations apart from all others' in the macro-TLB.
 * That takes a page's set to be the low bits of its number. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Takes JOSTLE_IO_COLOURS from the settings, and forgets all addresses. False if it is unsound. */
bool io_colours_configure(uint64_t settings);

bool io_colours_apply(void);

/* The partition's next free addresses in its own sets, or a negated jostle_error. */
int64_t io_colours_take(unsigned partition, uint64_t size);
