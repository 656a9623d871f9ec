/* Machine mode has no level above it, so the board's host is linked in and simply called. */
#pragma once

#include <stdint.h>

int64_t call_hypervisor(uint32_t function, uint64_t a, uint64_t b, uint64_t c);
