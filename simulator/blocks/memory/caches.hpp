// A cluster's data caches: an L1 for each core, and a shared L2 that fills on L1 evictions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "blocks/memory/l2_shadow.hpp"
#include "blocks/memory/set_associative.hpp"
#include "kernel/stop.hpp"

namespace jostle {

// The tags and line states of those caches, without data or timing. The run stops wherever the chip
// would silently move stale data.
class Caches {
public:
    struct Geometry {
        std::uint64_t cores, line, l1_size, l1_ways, l2_size, l2_ways;
    };

    // The traffic that one operation causes below the L1.
    struct Traffic {
        bool reached_l2 = false;
        bool refill = false;                         // the L1 gets a line
        bool fill = false;                           // that line comes from memory
        std::optional<std::uint64_t> dirty_eviction; // a dirty line leaves the L1
        std::optional<std::uint64_t> write_back;
        bool is_streamed = false;       // a whole line is written past the L1
        bool is_written_around = false; // `write_back` comes from the core, not a cache
        bool is_read_into_l2 = false;   // a line is read, but not into a data L1
        bool was_prefetched = false;    // this is the first use of a prefetched line
        // These two are for the accounting. An evictor is why a watched core's fill was needed.
        MasterId evictor = masters::nobody, writer = masters::nobody;
    };

    Caches(const Geometry &geometry, Random &random);

    // A seed for the replacement in a core's instruction cache, whose tags the core keeps.
    std::uint64_t seed_for_code(unsigned core) const { return seed_ + 1 + core; }

    // Performs the access if it is a plain L1 hit, as most are. Otherwise the caller uses access().
    bool serve_from_l1(const CodeLocation &location, std::uint64_t address, bool write) {
        const std::uint64_t line = address >> line_shift_;
        Line *state = caches_[location.core].peek(line, line);
        if (state == nullptr || state->stale || state->prefetched ||
            (write && (!state->dirty || state->shared))) {
            return false;
        }
        if (write) {
            *state = Line::stored_at(location);
        }
        return true;
    }

    Traffic access(const CodeLocation &location, std::uint64_t address, bool write);
    bool is_in_l1(unsigned core, std::uint64_t address) {
        return caches_[core].peek(address >> line_shift_, address >> line_shift_) != nullptr;
    }

    // These two read a line that the core may never use, so it does no harm if it is stale.
    Traffic prefetch(unsigned core, std::uint64_t address);
    Traffic read_into_l2(unsigned core, std::uint64_t address);

    // Writes a whole streamed line. It goes to the L2 if it is there already, or if it `allocates`.
    Traffic overwrite(const CodeLocation &location, std::uint64_t address, bool allocates);
    Traffic clean(std::uint64_t address, bool invalidate);

    // Checks an access that does not snoop: by a DMA master, a table walk or an uncached core.
    void bypass(const std::string &master, std::uint64_t address, std::uint64_t length, bool write);

    // Lets a cache outside the cluster check each such access as well.
    using ExternalCache =
        std::function<void(const std::string &, std::uint64_t, std::uint64_t, bool)>;
    void set_external_cache(ExternalCache check) { external_cache_ = std::move(check); }

    // Applies a coherent master's access. A write invalidates the copies, and a read leaves them.
    // Returns whether the caches held every line.
    bool snoop(std::uint64_t address, std::uint64_t length, bool write);

private:
    // A line's state; Line{} is clean. It is one word, so that the L2 fits in the host's cache.
    struct Line {
        bool dirty : 1;
        bool shared : 1;         // another cache may hold it too
        bool stale : 1;          // memory has changed underneath it
        bool prefetched : 1;     // the core has not used it yet
        std::uint64_t level : 2; // level, core and pc locate the last store
        std::uint64_t core : 8;
        std::int64_t pc : 50;

        static Line stored_at(const CodeLocation &location) {
            return {true,
                    false,
                    false,
                    false,
                    location.level,
                    location.core,
                    std::int64_t(location.pc)};
        }
        CodeLocation last_store() const {
            return {std::uint64_t(pc), std::uint8_t(core), std::uint8_t(level)};
        }
    };
    using Cache = SetAssociative<Line>;

    Cache &l2() { return caches_.back(); }
    Traffic refill(unsigned core, std::uint64_t line);
    void add_to_l2(unsigned core, std::uint64_t line, const Line &state, Traffic &traffic);
    L2Shadow *shadow_of(unsigned core);
    void remove_from_shadows(std::uint64_t line);

    ExternalCache external_cache_;
    unsigned line_shift_;
    std::uint64_t seed_ = 0;        // the L2's
    std::vector<Cache> caches_;     // the L1s by core, then the L2
    std::vector<L2Shadow> shadows_; // of the watched cores
};

} // namespace jostle
