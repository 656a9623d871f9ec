// The timing of a shared L2 cache.
#pragma once

#include "blocks/memory/interconnect.hpp"
#include "kernel/bits.hpp"

namespace jostle {

// The L2's banks. Each serves one access at a time, first come, first served.
class L2Banks {
public:
    explicit L2Banks(const Config &cache)
        : bits_(cache.numbers("l2_bank_bits")), busy_(cache.number("l2_bank_time")),
          banks_(1U << bits_.size()) {}

    // Returns when the access begins.
    Time claim(std::uint64_t address, Time wanted, const Attribution &who) {
        return banks_[gather_bits(address, bits_)].claim(wanted, busy_, who, Resource::llc_bank);
    }

private:
    std::vector<std::uint64_t> bits_;
    Time busy_;
    std::vector<SharedResource> banks_;
};

} // namespace jostle
