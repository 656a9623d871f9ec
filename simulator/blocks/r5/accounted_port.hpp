// The R5's way to memory, as the accounting sees it.
#pragma once

#include "blocks/bus/transaction.hpp"

namespace jostle {

// Marks each burst as the R5's. The core stands still during a read, so all of its waits are stalls.
// Of a write it waits only for as long as the port blocks.
class R5AccountedPort : public Target {
public:
    R5AccountedPort(Target &memory, std::function<std::uint64_t()> pc)
        : memory_(memory), pc_(std::move(pc)), account_(account_of(masters::r5)) {}

    void b_transport(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) override {
        if (accounting == nullptr) {
            return memory_.b_transport(payload, delay);
        }
        Waits waits;
        payload.get_extension<AttributionExtension>()->attribution = {
            masters::r5, account_ != nullptr ? &waits : nullptr};
        const Time start = now() + delay.value();
        memory_.b_transport(payload, delay);
        if (account_ != nullptr) {
            const Time end =
                std::max<Time>(start, now() + (payload.is_write() ? 0 : delay.value()));
            account_->charge(end, std::min(waits.total(), end - start), waits,
                             {pc_(), payload.get_address()});
        }
    }

private:
    Target &memory_;
    std::function<std::uint64_t()> pc_;
    StallAccount *account_;
};

} // namespace jostle
