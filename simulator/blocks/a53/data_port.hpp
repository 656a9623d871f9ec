// The timing of one core's loads, stores and cache maintenance.
#pragma once

#include <array>

#include "blocks/a53/mmu.hpp"
#include "blocks/a53/prefetcher.hpp"
#include "blocks/a53/write_stream.hpp"
#include "blocks/pipeline/operation.hpp"

namespace jostle {

// A core's path to its data cache. Each miss takes one of a few miss slots, and a store waits for
// its line in the store buffer. The core stalls when those are full, or when it needs a result.
//
// Misses are queued in the memory hook, and timed when the basic block has ended. Unicorn makes a
// store-exclusive from a load and a store, so no other core may run inside that hook.
class DataPort {
public:
    struct Wiring {
        Caches &caches;
        Mmu &mmu;
        L2Port &l2;
        CpuPmu &pmu;
        const std::uint64_t &virtual_address; // of the access that is being made
    };

    DataPort(const Config &cache, std::uint8_t core, const Wiring &wiring);

    void translate(const CodeLocation &location, std::uint64_t virtual_address) {
        if (!wiring_.mmu.hits(Mmu::data, virtual_address, location.level)) {
            enqueue(Kind::translation, location, virtual_address, {});
        }
    }

    void access(const CodeLocation &location, std::uint64_t address, unsigned length, bool write) {
        const bool spans_lines = (address ^ (address + length - 1)) >= line_;
        if (spans_lines || !hits(location, address, write)) {
            access_lines(location, address, length, write);
        }
    }

    void access_uncached(const CodeLocation &location, std::uint64_t address, unsigned length,
                         bool write);
    void clean(const CodeLocation &location, std::uint64_t address, bool invalidate);
    void note_zeroing(std::uint64_t address) { stream_.note_zeroing(address); }
    void note_block_start(Time time) { block_start_ = time; }

    // Whether instructions that use these registers have anything to issue or to wait for.
    bool may_stall(Registers used) const { return !pending_.empty() || (used & awaited_) != 0; }

    // Each of these takes the core's time and returns it, advanced by any stall.
    Time time_instruction(std::uint64_t pc, const Operation &operation, Time time) {
        if (operation.is_barrier || (operation.registers() & awaited_) != 0) {
            time = wait_for(operation, time);
        }
        const bool has_requests = issued_ != pending_.size() && pending_[issued_].request.pc <= pc;
        return has_requests ? issue_up_to(pc, operation.writes[0].registers, time) : time;
    }
    Time preload(const Site &site, std::uint64_t physical, bool is_for_l1, Time time);
    Time issue_rest(Time time) { return issue_up_to(~0ULL, 0, time); }
    Time wait_for_loads(Time time) {
        fetch_partial_line();
        time = issue_rest(time);
        return wait_for_registers(awaited_, time);
    }

private:
    enum class Kind : std::uint8_t { translation, load, store, overwriting_store, maintenance };

    // An access that did not simply hit, and has not been timed yet.
    struct Pending {
        Kind kind;
        L2Port::Request request;
    };

    struct Prefetched {
        std::uint64_t address = 0;
        Time arrives = 0;
    };

    bool hits(const CodeLocation &location, std::uint64_t address, bool write) {
        return !stream_.covers(address) && wiring_.caches.serve_from_l1(location, address, write);
    }
    void access_lines(const CodeLocation &location, std::uint64_t address, unsigned length,
                      bool write);
    void access_slow_path(const CodeLocation &location, std::uint64_t address, std::uint64_t length,
                          bool write);
    void fetch_partial_line();
    void enqueue(Kind kind, const CodeLocation &location, std::uint64_t address,
                 const Caches::Traffic &traffic);
    Time wait_for(const Operation &operation, Time time);
    Time wait_for_registers(Registers registers, Time time);
    Time issue_up_to(std::uint64_t pc, Registers loaded, Time time);
    Time issue(const Pending &access, Registers loaded, Time time);
    Time arrival_of_prefetch(std::uint64_t address) const;
    Time send_prefetch(const L2Port::Request &request, Time time);
    Time prefetch_after(const L2Port::Request &request, Time time);

    Wiring wiring_;
    std::uint8_t core_;
    std::uint64_t line_;
    unsigned line_shift_;
    Slots misses_, store_buffer_, prefetches_;
    WriteStream stream_;
    std::optional<Prefetcher> prefetcher_;
    std::array<Prefetched, 16> prefetched_{}; // the latest ones
    std::size_t prefetch_count_ = 0;
    Time last_prefetch_ = 0;       // when all of them have arrived
    Registers awaited_ = 0;        // the registers whose loads may not have completed
    std::array<Time, 64> ready_{}; // when each of those does
    Time all_finished_ = 0;
    Time block_start_ = 0;
    std::vector<Pending> pending_;
    std::size_t issued_ = 0; // how many of those have been timed
};

} // namespace jostle
