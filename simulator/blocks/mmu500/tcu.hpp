// The MMU-500's translation control unit.
#pragma once

#include "blocks/memory/interconnect.hpp"
#include "blocks/mmu500/registers.hpp"
#include "blocks/mmu500/shared_tlb.hpp"

namespace jostle {

// The unit that answers every TBU's misses: from the macro-TLB, from the prefetch buffer, or by
// walking the tables in memory with the help of the walk cache.
class Tcu {
public:
    Tcu(const Config &config, const Clock &clock, Target &memory, Random &random);

    // Waits until the answer is back at the TBU.
    Translation translate(const Route &route, std::uint64_t address, const Attribution &who);
    void invalidate(const Invalidation &which);

    // The number of invalidations so far. An answer is not cached if it changed in the meantime.
    std::uint64_t epoch() const { return epoch_; }

private:
    Translation walk_tables(const Route &route, std::uint64_t address, const Attribution &who);
    void prefetch(const Route &route, std::uint64_t address, MasterId master);

    const Clock &clock_;
    Target &memory_;
    Initiator initiator_{"the SMMU's table walk", 0};
    Time round_trip_;
    std::uint64_t lookup_cycles_;
    std::uint64_t prefetch_depth_;
    SharedResource lookups_;
    SharedTlb macro_tlb_, prefetch_buffer_, walk_cache_;
    WorkerPool prefetchers_;
    std::uint64_t epoch_ = 0;
};

} // namespace jostle
