// Decodes, checks and times the accesses to registers.
#include "blocks/bus/register_bus.hpp"

#include "blocks/accounting/accounting.hpp"
#include "kernel/process.hpp"
#include "kernel/stop.hpp"

namespace jostle {

RegisterBus::RegisterBus(const Config &interconnect)
    : read_latency_(interconnect.number("register_read")),
      write_latency_(interconnect.number("register_write")) {}

void RegisterBus::map(const std::string &name, std::uint64_t base, std::uint64_t size,
                      RegisterBlock &block, ResetLine in_reset) {
    regions_[base + size - 1] = {name, base, &block, std::move(in_reset)};
}

void RegisterBus::map_secure_only(const std::string &name, std::uint64_t base, std::uint64_t size) {
    regions_[base + size - 1] = {name, base, nullptr, {}};
}

void RegisterBus::set_latency(std::uint64_t base, Time latency) {
    regions_.lower_bound(base)->second.latency = latency;
}

Time RegisterBus::latency_at(std::uint64_t address, Time usual) const {
    const auto found = regions_.lower_bound(address);
    return found == regions_.end() ? usual : found->second.latency.value_or(usual);
}

bool RegisterBus::aborts_read(std::uint64_t address) const {
    const auto found = regions_.lower_bound(address);
    return found != regions_.end() && address >= found->second.base &&
           found->second.block == nullptr;
}

const RegisterBus::Region &RegisterBus::decode(std::uint64_t address, unsigned size) const {
    const auto found = regions_.lower_bound(address);
    if (found == regions_.end() || address < found->second.base) {
        stop("no block is modelled at " + hex(address));
    }
    const Region &region = found->second;
    if (region.block == nullptr) {
        stop(region.name + " at " + hex(address) + " is secure-only; only EL3 may touch it");
    }
    if (region.in_reset && region.in_reset()) {
        stop(region.name + " at " + hex(address) + " is held in reset; release it first");
    }
    if (size != 4 || address % 4 != 0) {
        stop(region.name + " takes aligned words, not " + std::to_string(size) + " bytes at " +
             hex(address));
    }
    return region;
}

std::uint32_t RegisterBus::read(unsigned core, std::uint64_t address, unsigned size, Time start) {
    sleep_until(start + latency_at(address, read_latency_));
    const Region &region = decode(address, size);
    const auto value = region.block->read({address - region.base, core});
    if (!value) {
        stop(region.name + " has no register to read at " + hex(address));
    }
    return *value;
}

void RegisterBus::write(unsigned core, std::uint64_t address, unsigned size, std::uint32_t value,
                        Time start) {
    sleep_until(start + latency_at(address, write_latency_));
    const Region &region = decode(address, size);
    if (accounting != nullptr) {
        accounting->register_writer = core;
    }
    if (!region.block->write({address - region.base, core}, value)) {
        stop(region.name + " has no register to write at " + hex(address));
    }
}

} // namespace jostle
