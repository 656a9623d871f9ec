/* What the chip says of itself, by which the runner tells silicon from a model of it. */
#pragma once

#include <stdint.h>

/* The CSU's IDCODE, less its revision, above its VERSION register. Zero if nothing answers. */
int64_t chip_identity(void);
