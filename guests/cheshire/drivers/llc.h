/* PULP's axi_llc. Each way is cache or scratchpad, and with none as cache it passes all through. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void llc_enable(uintptr_t base, bool on);

/* Writes back and forgets every line. */
void llc_flush(uintptr_t base);
