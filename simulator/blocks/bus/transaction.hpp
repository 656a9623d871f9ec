// Bursts on their way to memory, as TLM-2.0 generic payloads.
#pragma once

#include <string>

#include <tlm>

#include "blocks/accounting/accounting.hpp"
#include "kernel/process.hpp"

namespace jostle {

// A block that takes bursts. A read returns with its first beat, and the master takes the rest at
// its own bus's rate.
using Target = tlm::tlm_blocking_transport_if<>;

// The master that sent a burst, with AXI's sideband signals.
struct Initiator : tlm::tlm_extension<Initiator> {
    Initiator(std::string name, std::uint16_t stream, bool secure = false)
        : name(std::move(name)), stream(stream), secure(secure) {}

    tlm_extension_base *clone() const override { return new Initiator(*this); }
    void copy_from(const tlm_extension_base &other) override {
        *this = static_cast<const Initiator &>(other);
    }

    // The chip gives no sign of this, so the reason joins the name and shows in any later stop.
    void disable_snooping(const std::string &reason) {
        if (snoops) {
            snoops = false;
            name += ", which cannot snoop as " + reason + ",";
        }
    }

    std::string name;
    std::uint16_t stream;
    bool secure;
    std::uint8_t qos = 0; // AxQOS
    bool snoops = false;
    // Software may change these bytes during the read, so a dirty line is no mistake. The read gets
    // the new bytes, as if the line had just been evicted.
    bool races_with_cores = false;
};

// Whose a burst is, and where its waits are counted.
struct AttributionExtension : tlm::tlm_extension<AttributionExtension> {
    explicit AttributionExtension(const Attribution &attribution) : attribution(attribution) {}

    tlm_extension_base *clone() const override { return new AttributionExtension(*this); }
    void copy_from(const tlm_extension_base &other) override {
        *this = static_cast<const AttributionExtension &>(other);
    }

    Attribution attribution;
};

inline Attribution attribution_of(const tlm::tlm_generic_payload &payload) {
    return accounting != nullptr ? payload.get_extension<AttributionExtension>()->attribution
                                 : Attribution{};
}

// One read or write of consecutive bytes.
struct Burst {
    std::uint64_t address;
    std::uint8_t *data; // null for a cache line, whose bytes are in RAM already
    unsigned length;
    bool write;
    Attribution attribution{};
};

// When a burst is answered, and with what status.
struct Response {
    Time time;
    tlm::tlm_response_status status;

    bool ok() const { return status == tlm::TLM_OK_RESPONSE; }
};

// Sends `burst` at `start`. It may wait, so it must be called from a thread.
inline Response transport(Target &target, const Burst &burst, Time start, Initiator *initiator) {
    tlm::tlm_generic_payload payload;
    payload.set_command(burst.write ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND);
    payload.set_address(burst.address);
    payload.set_data_ptr(burst.data);
    payload.set_data_length(burst.length);
    payload.set_extension(initiator);
    AttributionExtension extension(burst.attribution);
    payload.set_extension(&extension);
    sc_core::sc_time delay = to_sc_time(start > now() ? start - now() : 0);
    target.b_transport(payload, delay);
    payload.clear_extension<Initiator>(); // or the payload would free them
    payload.clear_extension<AttributionExtension>();
    return {now() + delay.value(), payload.get_response_status()};
}

} // namespace jostle
