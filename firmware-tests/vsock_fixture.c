/* The fixture of the vsock device's tests. */
#include "vsock_fixture.h"

#include "common/abi.h"
#include "common/port.h"
#include "common/rights.h"
#include "common/vsock/vsock.h"
#include "cpu.h"
#include "unit.h"

#define BROKER      0
#define BUFFER_SIZE 0x800UL
#define EXCHANGE    (GUEST_RAM + 0x1000)

struct fixture fixture;

static unsigned partition_of(unsigned vm) {
    return vm + 1;
}

static void *locate(unsigned partition, uint64_t address) {
    uint64_t physical;
    assert_true(port_guest_to_physical(partition, address, 1, &physical));
    return (void *)physical;
}

void *fixture_at(unsigned vm, uint64_t address) {
    return locate(partition_of(vm), address);
}

struct fixture_ring *fixture_ring(unsigned vm, unsigned ring) {
    return (struct fixture_ring *)fixture_at(vm, GUEST_RAM) + ring;
}

static uint64_t trap(unsigned vm, uint64_t address, unsigned size, bool writes, uint64_t value) {
    uint64_t x[31] = {[5] = value};
    uint64_t syndrome = 1U << 24 | __builtin_ctz(size) << 22 | 5U << 16 | 1U << 15 | writes << 6;
    fakes.write_count = 0;
    assert_true(vsock_emulate(partition_of(vm), syndrome, address, x));
    return x[5];
}

uint64_t fixture_read(unsigned vm, uint64_t address, unsigned size) {
    return trap(vm, address, size, false, 0);
}

void fixture_write(unsigned vm, uint64_t address, unsigned size, uint64_t value) {
    trap(vm, address, size, true, value);
}

void fixture_start_driver(unsigned vm) {
    fixture_write(vm, GUEST_PCI_CONFIG + 0x10, 4, FIXTURE_BAR);
    fixture_write(vm, GUEST_PCI_CONFIG + 0x04, 2, 6);
    fixture_write(vm, FIXTURE_BAR + STATUS_AT, 1, 0);
    fixture_settle();
    assert_int_equal(fixture_read(vm, FIXTURE_BAR + STATUS_AT, 1), 0);
    fixture_write(vm, FIXTURE_BAR + 0x08, 4, 1);
    fixture_write(vm, FIXTURE_BAR + 0x0C, 4, 1);
    fixture_write(vm, FIXTURE_BAR + STATUS_AT, 1, 11);
    for (unsigned ring = 0; ring < RINGS; ring++) {
        uint64_t base = GUEST_RAM + ring * sizeof(struct fixture_ring);
        memset(fixture_ring(vm, ring), 0, sizeof(struct fixture_ring));
        fixture_write(vm, FIXTURE_BAR + 0x16, 2, ring);
        fixture_write(vm, FIXTURE_BAR + 0x18, 2, FIXTURE_RING);
        fixture_write(vm, FIXTURE_BAR + 0x20, 4, base);
        fixture_write(vm, FIXTURE_BAR + 0x28, 4, base + offsetof(struct fixture_ring, available));
        fixture_write(vm, FIXTURE_BAR + 0x30, 4, base + offsetof(struct fixture_ring, used));
        fixture_write(vm, FIXTURE_BAR + 0x1C, 2, 1);
    }
    fixture_write(vm, FIXTURE_BAR + STATUS_AT, 1, RUNNING);
    fixture.read[vm] = 0;
}

int64_t fixture_open(void) {
    scheduler_init(&fixture.scheduler, locate(BROKER, EXCHANGE), fixture.flows);
    return vsock_call(BROKER, JOSTLE_VSOCK_OPEN, (uint64_t[]){GUEST_RAM, EXCHANGE, false});
}

static struct vsock_flow flow(unsigned number, uint16_t sender, uint16_t receiver, uint64_t due) {
    uint64_t period = 10ULL * FIXTURE_PERIOD;
    return (struct vsock_flow){FIXTURE_PORT + number, 1024,   period, period,
                               {due, period},         {2, 2}, sender, receiver};
}

int fixture_start(void **state) {
    fakes_reset(state);
    fakes_map_ram();
    write_sysreg(cntvct_el0, 1000000);
    fixture = (struct fixture){.flows = locate(BROKER, GUEST_RAM)};
    *fixture.flows =
        (struct vsock_flows){FIXTURE_CHUNK, VSOCK_VMS, FIXTURE_FLOWS,
                             .flows = {flow(FLOW_0_TO_1, 0, 1, 9000), flow(FLOW_0_TO_2, 0, 2, 6000),
                                       flow(FLOW_2_TO_1, 2, 1, 3000)}};
    for (unsigned vm = 0; vm < VSOCK_VMS; vm++) {
        fixture.flows->vms[vm] = (struct vsock_vm){GUEST_RAM, FIXTURE_REACH, partition_of(vm)};
    }
    rights_grant(BROKER, JOSTLE_RIGHT_VMS, (1U << BOARD_CORES) - 1 - (1U << BROKER));
    vsock_set_broker(BROKER);
    assert_int_equal(fixture_open(), 0);
    for (unsigned vm = 0; vm < VSOCK_VMS; vm++) {
        fixture_start_driver(vm);
    }
    return 0;
}

void fixture_offer(unsigned vm, unsigned ring, uint16_t head) {
    struct fixture_ring *own = fixture_ring(vm, ring);
    own->available.heads[own->available.count++ % FIXTURE_RING] = head;
    fixture_write(vm, FIXTURE_BAR + NOTIFY_AT, 2, ring);
}

static uint64_t buffer_of(unsigned ring, unsigned head) {
    return FIXTURE_BUFFERS + (ring * FIXTURE_RING + head) * BUFFER_SIZE;
}

static uint16_t describe_next(unsigned vm, unsigned ring, uint32_t length) {
    uint16_t head = fixture_ring(vm, ring)->available.count % FIXTURE_RING;
    fixture_ring(vm, ring)->descriptors[head] = (struct fixture_descriptor){
        buffer_of(ring, head), sizeof(struct header) + length, ring == RECEIVE_RING ? WRITE : 0};
    return head;
}

void fixture_offer_buffers(unsigned vm, unsigned count, uint32_t room) {
    while (count-- != 0) {
        fixture_offer(vm, RECEIVE_RING, describe_next(vm, RECEIVE_RING, room));
    }
}

struct header fixture_header(unsigned number, uint32_t length) {
    const struct vsock_flow *own = &fixture.flows->flows[number];
    return (struct header){
        VSOCK_CID(own->sender), VSOCK_CID(own->receiver), 7, own->port, length, SOCKET_STREAM,
        OPERATION_DATA};
}

void fixture_send(unsigned vm, struct header header, uint8_t first) {
    uint16_t head = describe_next(vm, TRANSMIT_RING, header.length);
    uint8_t *packet =
        memcpy(fixture_at(vm, buffer_of(TRANSMIT_RING, head)), &header, sizeof header);
    for (uint32_t index = 0; index < header.length; index++) {
        packet[sizeof header + index] = first + index;
    }
    fixture_offer(vm, TRANSMIT_RING, head);
}

const struct header *fixture_receive(unsigned vm) {
    const struct fixture_ring *ring = fixture_ring(vm, RECEIVE_RING);
    if (fixture.read[vm] == ring->used.count) {
        return NULL;
    }
    const uint32_t *entry = ring->used.entries[fixture.read[vm]++ % FIXTURE_RING];
    const struct header *header = fixture_at(vm, buffer_of(RECEIVE_RING, entry[0]));
    assert_int_equal(entry[1], sizeof *header + header->length);
    return header;
}

static void *within(unsigned vm, uint64_t address, uint32_t size) {
    assert_in_range(address - VSOCK_WINDOW(vm), GUEST_RAM, GUEST_RAM + FIXTURE_REACH - size);
    return fixture_at(vm, address - VSOCK_WINDOW(vm));
}

static void notify(unsigned vms) {
    for (unsigned vm = 0; vm < VSOCK_VMS; vm++) {
        if (vms >> vm & 1) {
            fakes.write_count = 0;
            vsock_serve(partition_of(vm));
        }
    }
}

bool fixture_move(void) {
    struct chunk chunk;
    if (!scheduler_choose(&fixture.scheduler, &chunk)) {
        return false;
    }
    unsigned receiver = chunk.packet->receiver;
    assert_in_range(chunk.size, 0, chunk.buffer->room);
    if (chunk.size != 0) {
        memcpy(within(receiver, chunk.buffer->address, chunk.size),
               within(chunk.sender, chunk.packet->source, chunk.size), chunk.size);
    }
    fixture.moved[chunk.sender][receiver] += chunk.size;
    if (scheduler_advance(&chunk)) {
        scheduler_remove(&fixture.scheduler, &chunk);
    }
    notify(scheduler_deliver(&fixture.scheduler, &chunk));
    return true;
}

void fixture_settle(void) {
    while (fixture_move()) {
    }
}

void fixture_wait(uint64_t ticks) {
    bool later;
    write_sysreg(cntvct_el0, timer_now() + ticks);
    notify(scheduler_wake(&fixture.scheduler, timer_now(), &later));
}
