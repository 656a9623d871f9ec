/* The hypercalls through which a guest does whatever needs privilege. They are the same on every
 * host. A call takes up to three arguments, and returns a result or a negated jostle_error. */
#pragma once

#include <stdint.h>

#define JOSTLE_ABI_VERSION 1

/* The function ID of the first call. It lies in the SMC calling convention's range for
 * vendor-specific hypervisor calls. */
#define JOSTLE_FIRST_CALL 0xC6004A00U

/* The ESR_EL1 of an SError whose syndrome the implementation defines. */
#define JOSTLE_STUCK_SYNDROME 0xBF004A00U

#define JOSTLE_CONTROL_PARTITION 0
#define JOSTLE_MAX_RECORD        200
#define JOSTLE_LABEL_SIZE        32

/* Each call is described as (arguments) -> result. Those marked "control only" are refused to all
 * partitions but JOSTLE_CONTROL_PARTITION. The host's policy.c has the whole rule for each. */
enum jostle_call {
    JOSTLE_VERSION,   /* () -> JOSTLE_ABI_VERSION */
    JOSTLE_PARTITION, /* () -> the caller's number */
    JOSTLE_RECORD,    /* (address, length): writes the text to the console as a record */
    JOSTLE_STOP,      /* (jostle_ending): does not return */
    JOSTLE_CONFIGURE, /* (jostle_setting flags, broker + 1, point): starts it; control only */
    JOSTLE_SET_FABRIC_CLOCK, /* (hertz) -> the rate that results; control only */
    JOSTLE_CLAIM,            /* (master, channel): grants its registers, interrupt and stream */
    JOSTLE_DMA_MAP,          /* (address, size, coherent) -> the address for a master to use */
    JOSTLE_DMA_INVALIDATE,   /* (): drops the caller's entries from the IOTLBs */
    JOSTLE_DMA_FAULT,        /* () -> the address of the caller's first fault since last asked */
    JOSTLE_COUNT,         /* (master, channel): starts its counters -> whether it is translated */
    JOSTLE_READ_COUNTER,  /* (master, channel, mmu500_counter) -> its value */
    JOSTLE_RECEIVE,       /* () -> the next byte from the console; control only */
    JOSTLE_WATCHDOG,      /* (microseconds): limits the time between records; control only */
    JOSTLE_STREAM_FAULT,  /* () -> the first unmatched or ambiguous stream since last asked */
    JOSTLE_DMA_UNMAP,     /* (address, size): the IOTLBs keep what they hold until invalidated */
    JOSTLE_INSPECT,       /* (jostle_inspection, argument): see inspections.h; control only */
    JOSTLE_REGULATE,      /* (JOSTLE_REGULATED, budget, period in ns): MemGuard; control only */
    JOSTLE_REGULATION,    /* (address): stores a jostle_regulation there, and clears the counts */
    JOSTLE_COLOUR,        /* (colours or 0, bytes in use) -> the RAM that the caller has in them */
    JOSTLE_COUNT_COLOURS, /* (address, size, table): counts each page into the table of colours */
    JOSTLE_PHYSICAL,      /* (address) -> its physical address */
    JOSTLE_FIND_PAGE,  /* (address, mask, value) -> the next page whose physical address matches */
    JOSTLE_DRAM_BANKS, /* () -> the address bits that choose a bank */
    JOSTLE_DRAM_ROWS,  /* () -> the lowest address bit of the row */
    JOSTLE_QOS,        /* (master, JOSTLE_QOS_RATES, burstiness): limits it; control only */
    JOSTLE_HOST,       /* () -> port_signature() */
    JOSTLE_R5_START,   /* (): loads R5 core 0 and starts it; control only */
    JOSTLE_R5_POST,    /* (slot, value): writes to the R5's mailbox, and interrupts the R5 */
    JOSTLE_R5_SERVE,   /* () -> the R5's note, or zero if it made a hypercall; control only */
    JOSTLE_R5_NOTE,    /* (note): sends it to the control partition; the R5 only */
    JOSTLE_VSOCK_OPEN, /* (vsock_flows or 0 to close, vsock_exchange, by DMA); the broker only */
    JOSTLE_VSOCK_NOTIFY, /* (a mask of VMs): their devices have work; the broker only */
    JOSTLE_VSOCK_COPY,   /* (destination, source, size): copies by CPU; the broker only */
    JOSTLE_DELAY,        /* (clocks): sets the delay added to DRAM accesses -> the previous delay */
    JOSTLE_CHIP,         /* () -> chip_identity() */
    JOSTLE_FABRIC_CLOCK, /* () -> the rate that JOSTLE_SET_FABRIC_CLOCK last gave, or 0 */
    JOSTLE_READ_DMA_FAULT,  /* (jostle_fault_field) -> that of JOSTLE_DMA_FAULT's, which stays */
    JOSTLE_INTERRUPT_STUCK, /* (core): if repeated, gives it JOSTLE_STUCK_SYNDROME */
    JOSTLE_WATCH_DRAM,      /* (): starts to count DRAM's traffic; control only */
    JOSTLE_FOREIGN_TRAFFIC, /* () -> the bytes since then that idle cores do not explain */
    JOSTLE_GRANT,           /* (partition, jostle_right, value); control only */
    JOSTLE_SEAL,            /* (timeout in us): fixes the rights until "end"; control only */
    JOSTLE_CHECK_COLOURS,   /* (): fails if a partition is outside its colours; control only */
    JOSTLE_COLOUR_HOST,     /* (colours, or 0 to move back): moves the host; control only */
    JOSTLE_CALL_COUNT,
    JOSTLE_FIRST_FEATURE_CALL = 0x100, /* from here on, a feature's file numbers its own call */
};

/* What JOSTLE_GRANT gives a partition, each with its value. */
enum jostle_right {
    JOSTLE_RIGHT_JOB,      /* the address of a label, under which it may report */
    JOSTLE_RIGHT_COLOURS,  /* the mask of colours that it must move into */
    JOSTLE_RIGHT_CHANNELS, /* (master << 32) + a mask of channels that it may claim */
    JOSTLE_RIGHT_VMS,      /* a mask of partitions, whose packets it may copy as the broker */
    JOSTLE_RIGHT_INSPECT,  /* none; the control partition may use JOSTLE_INSPECT after the seal */
    JOSTLE_RIGHT_CALL,     /* the address of a jostle_planned_call, for the control partition */
};

/* A "control only" call that may be made once after JOSTLE_SEAL. */
struct jostle_planned_call {
    uint64_t call;
    uint64_t arguments[3];
};

/* MemGuard's statistics for one core, over the periods that have ended. */
struct jostle_regulation {
    uint64_t periods;
    uint64_t events;
    uint64_t worst_period; /* the most events in one period */
    uint64_t stalled_periods;
    uint64_t stalled_ticks;
    uint64_t borrowed; /* the events that it took from the budgets of others */
};

/* What becomes of the budget that a core does not use. Cores that share must have one event and one
 * period. */
enum jostle_sharing {
    JOSTLE_FIXED_BUDGET,     /* it is lost */
    JOSTLE_RECLAIMED_BUDGET, /* a core keeps what it is likely to need, and offers the rest */
    JOSTLE_GROUP_BUDGET,     /* it keeps only a little, so the rest goes to whoever asks first */
};

/* Packs the first argument of JOSTLE_REGULATE. */
#define JOSTLE_REGULATED(core, event, sharing) ((core) | (event) << 8 | (uint64_t)(sharing) << 32)

/* Packs a master's QoS rates: the average in 4096ths and the peak in 256ths of a transaction per
 * clock. Zero means no limit. */
#define JOSTLE_QOS_RATES(level, peak) ((level) | (unsigned long long)(peak) << 32)

enum jostle_fault_field { JOSTLE_FAULT_ADDRESS, JOSTLE_FAULT_IS_WRITE, JOSTLE_FAULT_STREAM };

enum jostle_ending { JOSTLE_POWER_OFF, JOSTLE_RESET };

enum jostle_setting {
    JOSTLE_TRANSLATE = 1 << 0,
    JOSTLE_PREFETCH = 1 << 1,
    JOSTLE_BANK_PER_CHANNEL = 1 << 2,
    JOSTLE_NO_LLC = 1 << 3,
    JOSTLE_MEDIUM_PAGES = 1 << 4, /* 64 KiB, on a RISC-V IOMMU */
    JOSTLE_LARGE_PAGES = 1 << 8,  /* for partition 0; the next bits are for the others */
};

/* The setting for I/O colouring. Of the macro-TLB's 2^all sets, the first 2^own are reserved for
 * the buffers of one partition. */
#define JOSTLE_IO_COLOURS(partition, own, all) ((partition) << 16 | (own) << 20 | (all) << 24)

enum jostle_error {
    JOSTLE_UNKNOWN_CALL = 1, /* the calling convention's NOT_SUPPORTED */
    JOSTLE_BAD_ARGUMENT,
    JOSTLE_NOT_ALLOWED,
    JOSTLE_TAKEN,
    JOSTLE_EXHAUSTED,
    JOSTLE_NO_SMMU,
    JOSTLE_PREFETCH_LOCKED,
    JOSTLE_NO_FAULT,
    JOSTLE_OVERFLOW,
    JOSTLE_NO_INPUT,
    JOSTLE_OTHER_CACHE,
    JOSTLE_SCATTERED,
    JOSTLE_ABSENT,
    JOSTLE_ABORTED,
    JOSTLE_STOCK_BL31,
    JOSTLE_NO_REGULATOR,
    JOSTLE_NO_R5,
    JOSTLE_TOO_LONG,
    JOSTLE_NO_BITSTREAM,
    JOSTLE_OTHER_PLL,
    JOSTLE_CANNOT_UNMAP,
    JOSTLE_NOT_CLAIMED,
    JOSTLE_NOT_COLOURED,
    JOSTLE_HOST_HAS_MOVED,
    JOSTLE_HOST_TOO_LARGE,
};
