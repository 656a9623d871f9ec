/* The mailbox between the R5 and the A53s. It lies in the R5's TCM, which neither side caches, and
 * each side signals the other by IPI. The A53s access it a word at a time. */
#pragma once

#include <stdint.h>

#include "board.h"
#include "common/abi.h"

#define R5_PARTITION BOARD_CORES

/* The layout of the TCM, at the R5's own addresses. */
#define R5_VECTORS_SIZE 64
#define R5_MAILBOX      0x400
#define R5_MAILBOX_SIZE 0x200

#define R5_POSTS       4
#define R5_SHARED_POST 2 /* any partition may post this one; only the control partition the rest */

struct mailbox {
    uint32_t posts[R5_POSTS]; /* words from the partitions, which define their meaning */

    uint32_t function; /* the R5 sets it last; the host clears it when it has answered */
    uint64_t arguments[3];
    int64_t result;
    char text[JOSTLE_MAX_RECORD]; /* the text of a JOSTLE_RECORD */
};

_Static_assert(sizeof(struct mailbox) <= R5_MAILBOX_SIZE, "the R5's MPU maps no more");
