/* setjmp and longjmp, for an image without a C library. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct escape {
    uint64_t registers[26];
};

/* Returns false, and then true when escape_to() is called. */
__attribute__((returns_twice)) bool escape_point(struct escape *escape);
_Noreturn void escape_to(const struct escape *escape);
