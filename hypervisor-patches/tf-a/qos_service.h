/* Two SMCs by which the normal world reaches the ZynqMP's secure-only QoS regulators, and nothing
 * else. This is the part of a BL31 that serves them; docs/guides/qos.md describes the rest. */
#pragma once

#include <stdint.h>

/* The function IDs: SiP calls that Xilinx does not use. */
#define QOS_SERVICE_READ  0xC2004A00U /* (address) -> its value */
#define QOS_SERVICE_WRITE 0xC2004A01U /* (address, value) -> 0 */

/* The SMC calling convention's errors. A stock BL31 gives the first to both calls. */
#define QOS_SERVICE_UNKNOWN (-1)
#define QOS_SERVICE_REFUSED (-3)

/* Handles an SMC, given x0 to x2, and returns x0. */
int64_t qos_service(uint32_t function, uint64_t address, uint64_t value);

/* The secure firmware supplies these. */
uint32_t qos_service_load(uintptr_t address);
void qos_service_store(uintptr_t address, uint32_t value);
