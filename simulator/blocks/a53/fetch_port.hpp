// The timing of one core's instruction fetches.
#pragma once

#include "blocks/a53/mmu.hpp"

namespace jostle {

// The instruction cache's tags. A miss, and the first use of a prefetched line, are assumed to
// prefetch the next line of the page.
class FetchPort {
public:
    FetchPort(const Config &cache, Mmu &mmu, L2Port &l2, CpuPmu &pmu, std::uint64_t seed);

    std::uint64_t line_size() const { return line_; }

    // While this stays the same, a fetch that has hit will hit again.
    std::uint64_t version() const { return version_; }

    // Returns when the instruction is there. `cached` says whether the L2 is used.
    Time fetch(const CodeLocation &location, std::uint64_t physical, bool cached, Time time);

    void invalidate(std::optional<std::uint64_t> physical);
    void note_tlb_invalidation() { version_++; }

private:
    struct Line {
        Time arrives;
        bool is_used;
    };

    L2Port::Times refill(std::uint64_t line, bool is_used, const CodeLocation &location,
                         bool cached, Time time);

    Mmu &mmu_;
    L2Port &l2_;
    CpuPmu &pmu_;
    std::uint64_t line_;
    SetAssociative<Line> lines_;
    std::uint64_t version_ = 1;
};

} // namespace jostle
