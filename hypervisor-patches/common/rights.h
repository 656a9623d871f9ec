/* What each partition may ask of the host. The control partition grants a point's rights after
 * JOSTLE_CONFIGURE, and then seals them. Until the point's end record, nobody can change them, and
 * the control partition itself may make only the privileged calls that it has announced. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/abi.h"

/* Takes all rights away, for the point of this number. */
void rights_begin_point(uint64_t number);

/* These handle the hypercalls of their names. Results are as in abi.h. */
int64_t rights_grant(uint64_t partition, uint64_t right, uint64_t value);
int64_t rights_seal(uint64_t timeout_us);
int64_t rights_check_colours(void);

void rights_unseal(void);
bool rights_are_sealed(void);

/* Returns whether the sealed point has lasted for its timeout. */
bool rights_point_is_overdue(void);

/* Returns whether the partition may make a privileged call. An announced one is then used up. */
bool rights_take_privileged_call(unsigned partition, uint64_t call, const uint64_t arguments[3]);

/* Returns the partition's mask of cache colours. Zero means all. */
uint64_t rights_colours(unsigned partition);
void rights_note_coloured(unsigned partition);

bool rights_has_channel(unsigned partition, uint64_t master, uint64_t channel);
bool rights_has_any_channel(unsigned partition);
bool rights_has_job(unsigned partition, const char *label, size_t length);
bool rights_has_vm(unsigned broker, unsigned partition);
bool rights_may_inspect(unsigned partition);

/* Voids the point, with a record that names the partition and says what it `did`. Only a
 * partition's first offence in a point is recorded, so that it cannot flood the console. */
void rights_void_point(unsigned partition, const char *did);
