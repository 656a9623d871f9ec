/* Opens and closes the vsock devices, serves the broker's hypercalls, and emulates the PCI bus. */
#include "common/vsock/vsock.h"

#include "board.h"
#include "common/abi.h"
#include "common/dma.h"
#include "common/port.h"
#include "common/rights.h"
#include "common/vsock/device.h"
#include "cpu.h"
#include "lib/lock.h"
#include "lib/memory.h"

#define PARTITIONS (VSOCK_VMS + 1)

#define ABORT_DESCRIBED (1U << 24)
#define ABORT_SIGNED    (1U << 21)
#define ABORT_WIDE      (1U << 15)
#define ABORT_WRITE     (1U << 6)
#define ZERO_REGISTER   31

#define FUNCTION_SIZE 0x1000 /* the configuration space of the device, the first on its bus */

static struct device devices[PARTITIONS];
static struct vsock_flows table; /* it has no VMs while the devices are closed */
static uint64_t broker_partition = UINT64_MAX;

static void close_devices(void) {
    for (unsigned partition = 0; partition < PARTITIONS; partition++) {
        lock(&devices[partition].lock);
        devices[partition].present = false;
        unlock(&devices[partition].lock);
    }
    table.vm_count = 0;
}

void vsock_set_broker(uint64_t broker) {
    close_devices();
    broker_partition = broker;
}

static bool is_valid(const struct vsock_flows *wanted, unsigned broker) {
    if (wanted->vm_count > VSOCK_VMS || wanted->flow_count > VSOCK_FLOWS) {
        return false;
    }
    unsigned taken = 1U << broker;
    for (const struct vsock_vm *vm = wanted->vms; vm < wanted->vms + wanted->vm_count; vm++) {
        if (vm->partition >= BOARD_CORES || taken >> vm->partition & 1 ||
            vm->ram > UINT32_MAX - vm->reach) {
            return false;
        }
        taken |= 1U << vm->partition;
    }
    unsigned slots[VSOCK_VMS] = {0};
    for (unsigned index = 0; index < wanted->flow_count; index++) {
        const struct vsock_flow *flow = &wanted->flows[index];
        if (flow->sender >= wanted->vm_count || flow->receiver >= wanted->vm_count ||
            flow->sender == flow->receiver || flow->size == 0 ||
            (slots[flow->sender] += flow->pending[VSOCK_DATA]) > VSOCK_SLOTS ||
            (slots[flow->receiver] += flow->pending[VSOCK_ANSWERS]) > VSOCK_SLOTS) {
            return false;
        }
    }
    return true;
}

static uint64_t ticks_of(uint64_t nanoseconds) {
    uint64_t hertz = timer_hertz();
    return nanoseconds / 1000000000 * hertz + nanoseconds % 1000000000 * hertz / 1000000000;
}

static void init_lanes(struct device *device) {
    device->own_lanes = 0;
    for (unsigned index = 0; index < table.flow_count; index++) {
        const struct vsock_flow *flow = &table.flows[index];
        enum vsock_direction way = flow->sender == device->vm ? VSOCK_DATA : VSOCK_ANSWERS;
        device->own_lanes |= (flow->sender == device->vm || flow->receiver == device->vm) << index;
        device->lanes[index] = (struct lane){
            .spacing = ticks_of(flow->spacing_ns),
            .deadline = ticks_of(flow->deadline_ns[way]),
            .port = flow->port,
            .size = way == VSOCK_DATA ? flow->size : 0,
            .room = flow->pending[way],
            .receiver = way == VSOCK_DATA ? flow->receiver : flow->sender,
        };
    }
}

static int64_t open_device(unsigned broker, unsigned vm, uint64_t exchange, bool by_dma) {
    const struct vsock_vm *memory = &table.vms[vm];
    if (!rights_has_vm(broker, memory->partition)) {
        return -JOSTLE_NOT_ALLOWED;
    }
    uint64_t outbox = exchange + offsetof(struct vsock_exchange, outboxes) + vm * VSOCK_PAGE;
    uint64_t inbox = exchange + offsetof(struct vsock_exchange, inboxes) + vm * VSOCK_PAGE;
    if (exchange % VSOCK_PAGE != 0 || !port_guest_to_physical(broker, outbox, 1, &outbox) ||
        !port_guest_to_physical(broker, inbox, 1, &inbox)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    struct dma_range range = {memory->partition, memory->ram, memory->reach, VSOCK_WINDOW(vm)};
    int64_t ram = by_dma ? dma_map_foreign(broker, range) : (int64_t)(range.window + range.address);
    if (ram < 0) {
        return ram;
    }
    struct device *device = &devices[memory->partition];
    lock(&device->lock);
    device->vm = vm;
    device->window = ram - memory->ram;
    device->outbox = memset((void *)outbox, 0, VSOCK_PAGE);
    device->outbox->head = VSOCK_NONE;
    device->inbox = memset((void *)inbox, 0, VSOCK_PAGE);
    memset(&device->pci, 0, sizeof device->pci);
    transport_reset(device, *memory);
    init_lanes(device);
    device->present = true;
    unlock(&device->lock);
    return 0;
}

static int64_t open_devices(unsigned partition, uint64_t flows, uint64_t exchange, bool by_dma) {
    close_devices();
    if (flows == 0) {
        return 0;
    }
    if (!port_guest_to_physical(partition, flows, sizeof table, &flows)) {
        return -JOSTLE_BAD_ARGUMENT;
    }
    int64_t error =
        is_valid(memcpy(&table, (void *)flows, sizeof table), partition) ? 0 : -JOSTLE_BAD_ARGUMENT;
    for (unsigned vm = 0; error == 0 && vm < table.vm_count; vm++) {
        error = open_device(partition, vm, exchange, by_dma);
    }
    if (error != 0) {
        close_devices();
    }
    return error;
}

static int64_t notify(uint64_t vms) {
    for (unsigned vm = 0; vm < table.vm_count; vm++) {
        if (vms >> vm & 1) {
            port_kick(table.vms[vm].partition);
        }
    }
    return 0;
}

/* Returns the physical address for one in a VM's window, or null. It cuts `size` to the end of the
 * page. */
static void *locate(uint64_t address, uint64_t *size) {
    uint64_t vm = (address - VSOCK_WINDOW(0)) >> 32;
    uint64_t own = (uint32_t)address;
    uint64_t physical;
    if (vm >= table.vm_count || own - table.vms[vm].ram >= table.vms[vm].reach ||
        !port_guest_to_physical(table.vms[vm].partition, own, 1, &physical)) {
        return NULL;
    }
    uint64_t rest = VSOCK_PAGE - own % VSOCK_PAGE;
    *size = rest < *size ? rest : *size;
    return (void *)physical;
}

static int64_t copy(uint64_t destination, uint64_t source, uint64_t size) {
    for (uint64_t done = 0, part; done < size; done += part) {
        part = size - done;
        void *to = locate(destination + done, &part);
        const void *from = locate(source + done, &part);
        if (to == NULL || from == NULL) {
            return -JOSTLE_BAD_ARGUMENT;
        }
        memcpy(to, from, part);
    }
    return 0;
}

int64_t vsock_call(unsigned partition, uint64_t call, const uint64_t arguments[3]) {
    if (partition != broker_partition || partition >= BOARD_CORES) {
        return -JOSTLE_NOT_ALLOWED;
    }
    if (call == JOSTLE_VSOCK_NOTIFY) {
        return notify(arguments[0]);
    }
    return call == JOSTLE_VSOCK_COPY
               ? copy(arguments[0], arguments[1], arguments[2])
               : open_devices(partition, arguments[0], arguments[1], arguments[2] != 0);
}

void vsock_serve(unsigned partition) {
    struct device *device = &devices[partition];
    lock(&device->lock);
    if (device->present) {
        transport_serve(device);
    }
    unlock(&device->lock);
}

/* Emulates an access. As on a real bus, a read that nothing answers gives ones, and such a write is
 * lost. */
static uint64_t access_bus(struct device *device, uint64_t address, unsigned size, bool writes,
                           uint32_t value) {
    uint64_t function = address - GUEST_PCI_CONFIG;
    uint64_t offset = address - device->pci.bar;
    if (!device->present || size > 4 || address % size != 0) {
        return UINT64_MAX;
    }
    if (function < FUNCTION_SIZE) {
        if (!writes) {
            return pci_read(device, function, size);
        }
        pci_write(device, function, size, value);
    } else if (offset < DEVICE_REGISTERS_SIZE && pci_decodes_memory(device)) {
        if (!writes) {
            return transport_read(device, offset, size);
        }
        transport_write(device, offset, size, value);
    }
    return UINT64_MAX;
}

bool vsock_emulate(unsigned partition, uint64_t syndrome, uint64_t address, uint64_t x[31]) {
    if (address - GUEST_PCI_CONFIG >= GUEST_PCI_SIZE || !(syndrome & ABORT_DESCRIBED)) {
        return false;
    }
    unsigned size = 1U << (syndrome >> 22 & 3);
    unsigned spare_bits = 64 - 8 * size;
    unsigned number = syndrome >> 16 & 0x1F;
    bool writes = syndrome & ABORT_WRITE;
    uint64_t value = number == ZERO_REGISTER ? 0 : x[number] << spare_bits >> spare_bits;

    struct device *device = &devices[partition];
    lock(&device->lock);
    value = access_bus(device, address, size, writes, value) << spare_bits;
    unlock(&device->lock);

    if (!writes && number != ZERO_REGISTER) {
        value = syndrome & ABORT_SIGNED ? (uint64_t)((int64_t)value >> spare_bits)
                                        : value >> spare_bits;
        x[number] = syndrome & ABORT_WIDE ? value : (uint32_t)value;
    }
    return true;
}
