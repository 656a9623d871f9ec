// The timing of a core's address translation.
#pragma once

#include "blocks/a53/l2_port.hpp"
#include "blocks/a53/tlbs.hpp"

namespace jostle {

// The two micro-TLBs in front of the main TLB. The core stalls for the whole of a miss.
class Mmu {
public:
    enum Side { code, data };

    Mmu(const Config &cpu, const A53Engine &engine, const Ram &ram, L2Port &l2, CpuPmu &pmu);

    bool hits(Side side, std::uint64_t address, unsigned level) {
        return micro_[side].holds(TlbRange::tagged(address, level));
    }

    // Returns when the translation is there.
    Time translate(Side side, const Site &site, Time time);

    void invalidate();

private:
    TranslationRegime regime(std::uint64_t address, unsigned level) const;

    const A53Engine &engine_;
    const Ram &ram_;
    L2Port &l2_;
    CpuPmu &pmu_;
    Time main_tlb_latency_;
    Time walk_latency_;
    std::array<MicroTlb, 2> micro_;
    MainTlb main_;
};

} // namespace jostle
