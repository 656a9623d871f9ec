// What a request waited for, and behind whom. The numbers here are those of the accounting file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernel/time.hpp"

namespace jostle {

// An application core has its own number, and a DMA master its stream ID with the top bit set.
using MasterId = std::uint16_t;

namespace masters {
enum : MasterId { r5 = 0x100, hypervisor, refresh, display, nobody = 0x7FFF };
constexpr MasterId of_stream(std::uint64_t stream) {
    return 0x8000 | stream;
}
} // namespace masters

enum class Resource : std::uint8_t {
    none,
    core,
    llc_space,
    llc_bank,
    dram_queue,
    dram_row_conflict,
    dram_turnaround,
    dram_refresh,
    interconnect,
    tbu,
    tcu,
    throttling,
};

struct Blame {
    MasterId master = masters::nobody;
    Resource resource = Resource::none;

    bool operator==(const Blame &other) const {
        return master == other.master && resource == other.resource;
    }
};

struct Wait {
    Blame blame;
    Blame eviction; // set if the wait is part of a miss that another master caused
    Time time;
};

// The waits of one request, summed by cause.
class Waits {
public:
    Blame eviction; // it is given to the waits that are added while it is set

    void add(Blame blame, Time time) { add({blame, eviction, time}); }

    void add(const Wait &wait) {
        total_ += wait.time;
        for (Wait &each : waits_) {
            if (each.blame == wait.blame && each.eviction == wait.eviction) {
                each.time += wait.time;
                return;
            }
        }
        if (wait.time != 0) {
            waits_.push_back(wait);
        }
    }

    // Adds `time`, divided among the causes as `others` is. It adds nothing if that has none.
    void add_like(const Waits &others, Time time) {
        Time before = 0, given = 0;
        for (const Wait &each : others) {
            before += each.time;
            const auto up_to = Time(__uint128_t(time) * before / others.total_);
            add({each.blame, each.eviction, up_to - given});
            given = up_to;
        }
    }

    // Returns what is left of each cause once the waits of `part` are taken away.
    Waits without(const Waits &part) const {
        Waits rest;
        for (Wait wait : waits_) {
            for (const Wait &each : part) {
                wait.time -= each.blame == wait.blame ? std::min(each.time, wait.time) : 0;
            }
            rest.add(wait);
        }
        return rest;
    }

    Time total() const { return total_; }
    const Wait *begin() const { return waits_.data(); }
    const Wait *end() const { return waits_.data() + waits_.size(); }

private:
    std::vector<Wait> waits_;
    Time total_ = 0;
};

// Whose a request is. Only a watched master's has `waits`, to which each block adds its own.
struct Attribution {
    MasterId master = masters::nobody;
    Waits *waits = nullptr;
};

// A miss that would have hit but for `eviction`. All of its time is a wait: what is not spent behind
// another master is charged to the evictor. It does nothing if that is nobody.
class InducedMiss {
public:
    InducedMiss(Waits *waits, Blame eviction, Time start)
        : waits_(eviction.master == masters::nobody ? nullptr : waits), start_(start) {
        if (waits_ != nullptr) {
            waited_ = waits_->total();
            outer_ = waits_->eviction;
            waits_->eviction = eviction;
        }
    }

    void end(Time time) const {
        if (waits_ != nullptr) {
            const Blame eviction = waits_->eviction;
            waits_->eviction = outer_;
            waits_->add(eviction, time - std::min(time, start_ + waits_->total() - waited_));
        }
    }

private:
    Waits *waits_;
    Time start_;
    Time waited_ = 0;
    Blame outer_;
};

} // namespace jostle
