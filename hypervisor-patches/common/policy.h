/* Decides who may make each hypercall. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns whether the call may go to its handler. A handler that checks more than the caller's
 * rights to the call itself, such as which colours it asks for, returns -JOSTLE_NOT_ALLOWED. */
bool policy_allows(unsigned partition, uint64_t call, const uint64_t arguments[3]);

/* Voids the point, naming the guest and the call. Returns -JOSTLE_NOT_ALLOWED. */
int64_t policy_refuse(unsigned partition, uint64_t call, const uint64_t arguments[3]);
