/* Which memory is native mode's own, for its colouring. */
#include "board.h"
#include "common/port.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the entry has the linker's usual name */
extern const char _start[], guest_image[], r5_image_end[], bss_end[], stacks[], stacks_end[];

static bool overlaps(uint64_t address, uint64_t size, const char *start, const char *end) {
    return address < (uintptr_t)end && (uintptr_t)start < address + size;
}

/* The guests' images are left out, as they are read only at boot. So are the tables of the guests,
 * which are copied on their own, and those of the SMMU, whose walks bypass the L2. */
bool port_is_host_memory(uint64_t address, uint64_t size) {
    return overlaps(address, size, _start, guest_image) ||
           overlaps(address, size, r5_image_end, bss_end) ||
           overlaps(address, size, stacks, stacks_end);
}

unsigned port_host_cores(void) {
    return BOARD_CORES;
}
