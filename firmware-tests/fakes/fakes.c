/* The fake registers, caches and host of fakes.h. */
#include "fakes.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "board.h"
#include "cache.h"
#include "common/port.h"
#include "cpu.h"
#include "host_switch.h"
#include "try_read.h"

struct fakes fakes;

int fakes_reset(void **state) {
    (void)state;
    memset(&fakes, 0, sizeof fakes);
    return 0;
}

void fakes_map_ram(void) {
    void *ram = mmap((void *)FAKE_RAM, (BOARD_CORES + 1) * FAKE_RAM_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    assert(ram == (void *)FAKE_RAM);
}

size_t when_written(uintptr_t address) {
    size_t place = fakes.write_count;
    while (place > 0 && fakes.writes[place - 1].address != address) {
        place--;
    }
    return place;
}

uint32_t mmio_read(uintptr_t address) {
    size_t place = when_written(address);
    uint32_t written = place == 0 ? 0 : fakes.writes[place - 1].value;
    return fakes.on_read != NULL ? fakes.on_read(address, written) : written;
}

/* The bus refuses whatever a test has not written. */
bool mmio_try_read(uintptr_t address, uint32_t *value) {
    *value = mmio_read(address);
    return when_written(address) != 0;
}

void mmio_write(uintptr_t address, uint32_t value) {
    assert(fakes.write_count < sizeof fakes.writes / sizeof *fakes.writes);
    fakes.writes[fakes.write_count].address = address;
    fakes.writes[fakes.write_count++].value = value;
}

void cache_clean(const void *start, size_t size) {
    (void)start;
    fakes.bytes_cleaned += size;
}

void cache_flush(const void *start, size_t size) {
    cache_clean(start, size);
}

int64_t port_colour(unsigned partition, uint64_t colours, uint64_t used) {
    (void)partition, (void)colours, (void)used;
    fakes.recolourings++;
    return FAKE_RAM_SIZE;
}

bool port_is_host_memory(uint64_t address, uint64_t size) {
    return address < fakes.host_memory[1] && fakes.host_memory[0] < address + size;
}

unsigned port_host_cores(void) {
    return BOARD_CORES;
}

/* Only a core's MMU can do these two, so the tests that run firmware cover them. */
void host_switch(struct host_switch *shared, uint64_t original, uint64_t next, uint64_t leads) {
    (void)shared, (void)original, (void)next, (void)leads;
    abort();
}

uint64_t host_translate(const volatile void *address) {
    (void)address;
    abort();
}

void port_kick(unsigned core) {
    fakes.kicked |= 1U << core;
}

uint64_t *fake_sysreg(const char *name) {
    static struct {
        const char *name;
        uint64_t value;
    } registers[32];
    size_t index = 0;
    while (registers[index].name != NULL && strcmp(registers[index].name, name) != 0) {
        index++;
    }
    registers[index].name = name;
    return &registers[index].value;
}

uint32_t port_signature(void) {
    return 0;
}

bool port_guest_to_physical(unsigned partition, uint64_t address, uint64_t size,
                            uint64_t *physical) {
    *physical = FAKE_RAM + partition * FAKE_RAM_SIZE + (address - GUEST_RAM);
    return size <= FAKE_RAM_SIZE && address - GUEST_RAM <= FAKE_RAM_SIZE - size;
}

bool port_grant_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    (void)partition, (void)registers, (void)interrupt;
    fakes.devices_granted++;
    return true;
}

void port_revoke_device(unsigned partition, uintptr_t registers, unsigned interrupt) {
    (void)partition, (void)registers, (void)interrupt;
    fakes.devices_granted--;
}

size_t port_r5_image(const void **image) {
    static const uint32_t vectors[16];
    *image = vectors;
    return sizeof vectors;
}

void port_write_console(const char *text, size_t length) {
    assert(length < sizeof fakes.console);
    memcpy(fakes.console, text, length);
    fakes.console[length] = '\0';
}

int port_read_console(void) {
    return -1;
}

void port_stop(bool reset) {
    (void)reset;
    longjmp(fakes.stop, 1);
}
