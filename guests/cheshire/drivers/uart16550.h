/* A 16550 whose registers lie a word apart, polled, at 8N1. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void uart16550_init(uintptr_t base, uint64_t hertz, uint32_t baud);
void uart16550_write(uintptr_t base, const char *text, size_t length);

/* Until the last bit has left. */
void uart16550_drain(uintptr_t base);

/* The next byte, or -1 if none has come. */
int uart16550_read(uintptr_t base);
