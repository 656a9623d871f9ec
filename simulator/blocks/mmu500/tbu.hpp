// The MMU-500's translation buffer unit.
#pragma once

#include <list>

#include "blocks/mmu500/tcu.hpp"

namespace jostle {

// A fully associative micro-TLB in the path of a group of masters. Hits overtake misses, and misses
// on the same page wait for one answer from the TCU.
class Tbu : public Target {
public:
    // The parts of the SMMU that all TBUs share.
    struct Shared {
        const Clock &clock;
        SmmuRegisters &registers;
        SmmuPmu &pmu;
        Tcu &tcu;
    };

    Tbu(const Config &config, unsigned number, Shared shared, Target &memory, Random &random);

    void b_transport(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) override;
    void invalidate(const Invalidation &which) { micro_tlb_.invalidate(which); }

private:
    struct Miss {
        Requester requester;
        std::uint64_t page;
        MasterId master;

        bool operator==(const Miss &other) const {
            return requester == other.requester && page == other.page;
        }
    };

    bool translate(tlm::tlm_generic_payload &payload, std::uint16_t stream);
    Translation look_up(const Route &route, std::uint64_t address, bool write, std::uint16_t stream,
                        const Attribution &who);
    Translation serve_miss(const Route &route, std::uint64_t address, bool write,
                           std::uint16_t stream, const Attribution &who);
    void wait_for_an_answer(const Miss &miss, const Attribution &who);

    unsigned number_;
    Shared smmu_;
    Target &memory_;
    Time latency_;
    std::size_t max_misses_;
    bool count_bypassed_;
    SharedTlb micro_tlb_;
    std::list<Miss> misses_;
    sc_core::sc_event answered_;
};

} // namespace jostle
