/* Start-up code: turns the MMU and the caches on, and calls boot(core). Nothing touches memory
 * before that, so no uncached access can conflict with the other cores' caches. */
#include "board.h"
#include "level.inc"

#define STACK_SIZE 0x8000

/* Attribute 0 is write-back memory, attribute 1 Device-nGnRE. */
#define MAIR 0x04FF

/* 4 KiB granule, cached and inner-shareable walks, 40-bit output. The host has 32-bit addresses. The
 * guest has 39-bit ones, and supplies its own root_table and boot_on_guarded_stack. */
#if LEVEL == 2
#define TCR          0x80823520
#define SCTLR        0x30C5183D
#define MAX_CORES    4
#define MEMORY_BLOCK 0x741
#define DEVICE_BLOCK (1 << 54 | 0x445)
#else
#define TCR          0x280803519
#define SCTLR        0x30D0180D
#define MAX_CORES    1
#endif

    .section .entry, "ax"
    .global _start, start_secondary
_start:
#if LEVEL == 2
    mrs     x0, CurrentEL
    lsr     x0, x0, #2
    cmp     x0, #LEVEL
    b.eq    0f
    ldr     x1, =stacks + STACK_SIZE
    mov     sp, x1
    b       refuse_level
#endif
0:  mov     x0, #0
start_secondary:
    msr     daifset, #0xF
    msr     spsel, #1
    ldr     x1, =vectors
    msr     OWN(vbar), x1

    mov     x1, #MAIR
    msr     OWN(mair), x1
    ldr     x1, =TCR
    msr     OWN(tcr), x1
    ldr     x1, =root_table
    msr     OWN(ttbr0), x1
#if LEVEL == 2
    tlbi    alle2
#else
    tlbi    vmalle1
    mov     x1, #3 << 20 /* workloads may use floating point and SIMD */
    msr     cpacr_el1, x1
#endif
    dsb     sy
    isb
    ldr     x1, =SCTLR
    msr     OWN(sctlr), x1
    isb

    ldr     x1, =stacks + STACK_SIZE
    mov     x2, #STACK_SIZE
    madd    x1, x0, x2, x1
    mov     sp, x1

    cbnz    x0, 2f
    ldr     x1, =bss_start
    ldr     x2, =bss_end
1:  stp     xzr, xzr, [x1], #16
    cmp     x1, x2
    b.lo    1b

    /* Flush what booting left in the L2. Each point's lines are flushed before the next, so the
     * first point, which is a control, would otherwise have less of the L2 than the others. */
    ldr     x1, =_start
3:  dc      civac, x1
    add     x1, x1, #BOARD_CACHE_LINE
    cmp     x1, x2
    b.lo    3b
    dsb     sy
#if LEVEL == 1
2:  b       boot_on_guarded_stack
#else
2:  b       boot

    .section .rodata
    .balign 64
root_table: /* 1 GiB blocks: RAM lies below 2 GiB; on QEMU's virt, above 1 GiB */
#if BOARD_IS_ZYNQMP
    .quad   0x00000000 | MEMORY_BLOCK
#else
    .quad   0x00000000 | DEVICE_BLOCK
#endif
    .quad   0x40000000 | MEMORY_BLOCK
    .quad   0x80000000 | DEVICE_BLOCK
    .quad   0xC0000000 | DEVICE_BLOCK
#endif

    .section .noinit, "aw", %nobits
    .balign 64
stacks:
    .space  STACK_SIZE * MAX_CORES
#if LEVEL == 2
    .global stacks, stacks_end
stacks_end:
#endif
