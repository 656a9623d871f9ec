/* Implements host_switch.h. The stack and the data are among the pages that move, so host_switch()
 * touches neither. Its own code is the same in both places. */
#define ARRIVED      0
#define RELEASED     4
#define FOLLOWERS    8
#define SOURCES      16
#define PAGE_COUNT   32
#define PAGE         4096

    .macro  use_tables root
    dsb     sy
    msr     ttbr0_el2, \root
    isb
    tlbi    alle2
    tlbi    alle1 /* the caller has changed the guest's tables */
    dsb     sy
    ic      iallu
    dsb     sy
    isb
    .endm

    .text
    .global host_switch
host_switch:
    use_tables x1
    ldr     w4, [x0, #RELEASED]
    cbnz    x3, lead

1:  ldaxr   w5, [x0]
    add     w5, w5, #1
    stlxr   w6, w5, [x0]
    cbnz    w6, 1b
    dsb     sy
    sev
2:  ldr     w5, [x0, #RELEASED]
    cmp     w5, w4
    b.ne    leave
    wfe
    b       2b

lead:
    ldr     x6, [x0, #FOLLOWERS]
1:  ldar    w5, [x0]
    cmp     w5, w6
    b.eq    2f
    wfe
    b       1b
2:  ldp     x5, x6, [x0, #SOURCES]
    ldr     x7, [x0, #PAGE_COUNT]
    cbz     x7, 5f
3:  ldr     x8, [x5], #16
    ldr     x9, [x6], #16
4:  .irp    offset, 0, 16, 32, 48
    ldp     x10, x11, [x8, #\offset]
    stp     x10, x11, [x9, #\offset]
    .endr
    /* The page that is left must keep no line, and code is fetched from beyond the L1. */
    dc      civac, x8
    dc      civac, x9
    add     x8, x8, #64
    add     x9, x9, #64
    tst     x8, #PAGE - 1
    b.ne    4b
    subs    x7, x7, #1
    b.ne    3b
5:  dsb     sy
    add     w4, w4, #1
    stp     wzr, w4, [x0, #ARRIVED]
    dsb     sy
    sev

leave:
    use_tables x2
    ret

    .global host_translate
host_translate:
    mrs     x1, par_el1 /* it is the guest's */
    at      s1e2w, x0
    isb
    mrs     x0, par_el1
    msr     par_el1, x1
    and     x0, x0, #0xFFFFFFFFF000
    ret
