/* What the tests can see of the fake registers, caches and host. */
#pragma once

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "mmio.h"

/* Partition n's RAM is at FAKE_RAM + n * FAKE_RAM_SIZE. */
#define FAKE_RAM      0x10000000UL
#define FAKE_RAM_SIZE 0x1000000UL

extern struct fakes {
    struct {
        uintptr_t address;
        uint32_t value;
    } writes[4096];
    size_t write_count;
    uint32_t (*on_read)(uintptr_t address, uint32_t written); /* overrides what a read returns */
    char console[1024];
    size_t bytes_cleaned;
    int devices_granted;
    unsigned kicked;
    unsigned recolourings;
    uint64_t host_memory[2]; /* its start and its end */
    jmp_buf stop;            /* where port_stop() goes on */
    bool bl31_is_stock;
    uint64_t chip_answer[2]; /* x0 and x1 of PM_GET_CHIPID */
    int64_t fpga_answer;     /* x0 of PM_FPGA_GET_STATUS; zero if there is no such call */
} fakes;

int fakes_reset(void **state);

/* Gives the partitions RAM, full of zeros. */
void fakes_map_ram(void);

/* The place of the last write to `address` among all writes, counting from one; zero if none. */
size_t when_written(uintptr_t address);
