/* The record writer. A record is one line, `@J <number> <text> *<CRC-32>`, so that a reader can
 * tell a lost or damaged one from a good one. docs/internals/architecture.md lists the records. */
#pragma once

#include <stddef.h>

/* Writes one record. Text beyond JOSTLE_MAX_RECORD is cut, and a character that is not printable
 * becomes '?'. */
void console_record(const char *text, size_t length);

/* The host defines these two. The first sends the bytes, and the second follows each record. */
void port_write_console(const char *text, size_t length);
void hang_watchdog_kick(void);
