// The QoS-400's registers, and the delay that they set.
#include "blocks/qos400/qos400.hpp"

#include <utility>

#include "kernel/bits.hpp"
#include "kernel/stop.hpp"

namespace jostle {
namespace {

enum : std::uint64_t { qos_cntl = 0x0C, max_ot = 0x10, max_comb_ot = 0x14, aw = 0x18, ar = 0x24 };
enum : std::uint64_t { peak = 0, burstiness = 4, average = 8 }; // offsets from aw and from ar
enum : unsigned { en_aw_rate = 0, en_ar_rate = 1 };

const RegisterFile::Values implemented_bits{
    {qos_cntl, 0xE7},        {max_ot, 0x3FFF3FFF},      {max_comb_ot, 0x7FFF},
    {aw + peak, 0xFF000000}, {aw + burstiness, 0xFFFF}, {aw + average, 0xFFF00000},
    {ar + peak, 0xFF000000}, {ar + burstiness, 0xFFFF}, {ar + average, 0xFFF00000},
};

RegisterFile::Values all_zero(RegisterFile::Values registers) {
    for (auto &[offset, value] : registers) {
        value = 0;
    }
    return registers;
}

} // namespace

Qos400::Qos400(std::string name, const Clock &clock, Target &memory)
    : name_(std::move(name)), clock_(clock), memory_(memory),
      registers_(all_zero(implemented_bits)) {}

void Qos400::b_transport(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) {
    const bool write = payload.is_write();
    if (bit(registers_[qos_cntl], write ? en_aw_rate : en_ar_rate)) {
        sleep_until(now() + delay.value());
        delay = to_sc_time((write ? writes_ : reads_).admit(now()) - now());
        // Channels of one engine share its regulator, and so take each other's tokens.
        const Attribution who = attribution_of(payload);
        const MasterId before = std::exchange(last_admitted_[write], who.master);
        if (who.waits != nullptr) {
            who.waits->add({before != who.master ? before : MasterId(masters::hypervisor),
                            Resource::throttling},
                           delay.value());
        }
    }
    memory_.b_transport(payload, delay);
}

std::optional<std::uint32_t> Qos400::read(const RegisterAccess &access) {
    return registers_.read(access);
}

bool Qos400::write(const RegisterAccess &access, std::uint32_t value) {
    const auto implemented = implemented_bits.find(access.offset);
    if (implemented == implemented_bits.end()) {
        return false;
    }
    registers_[access.offset] = value & implemented->second;
    const std::uint32_t control = registers_[qos_cntl];
    if (bits(control, 7, 2) != 0) {
        stop(name_ + "'s regulator: only separate read and write rates are modelled; qos_cntl is " +
             hex(control));
    }
    program(writes_, bit(control, en_aw_rate), aw);
    program(reads_, bit(control, en_ar_rate), ar);
    return true;
}

// Sets a channel's limits. The registers hold rates as binary fractions of a transaction per cycle.
void Qos400::program(TrafficSpecification &channel, bool enabled, std::uint64_t first_register) {
    const auto interval = [&](std::uint64_t offset) -> Time {
        const std::uint64_t rate = bits(registers_[first_register + offset], 31, 20);
        return enabled && rate != 0 ? clock_.cycles(1U << 12) / rate : 0;
    };
    channel.average.set(interval(average), registers_[first_register + burstiness]);
    channel.peak.set(interval(peak), 1);
}

} // namespace jostle
