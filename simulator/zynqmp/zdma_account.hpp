// The time that a ZDMA channel's copy loses to waits.
#pragma once

#include <queue>

#include "blocks/accounting/stall_account.hpp"

namespace jostle::zynqmp {

// Runs each copy a second time on paper, with the engine to itself and no waits. The channel's lag
// is how much later its bursts really end.
class ZdmaAccount {
public:
    struct Burst {
        std::uint64_t address;
        Time started, started_alone;
        std::uint64_t overlap; // how many such bursts the channel can have in flight
        Waits for_engine;      // before it started
        Waits on_its_way;
    };

    explicit ZdmaAccount(StallAccount &stalls) : stalls_(stalls) {}

    void begin_copy(Time time) {
        stalls_.commit();
        lag_ = in_flight_ = 0;
        next_start_ = last_end_ = time;
        ends_ = {};
    }

    // `interval` is the least time until the next burst.
    void start(Burst &burst, Time time, Time interval) {
        if (in_flight_ < burst.overlap || ends_.empty()) {
            in_flight_++;
        } else {
            next_start_ = std::max(next_start_, ends_.top());
            ends_.pop();
        }
        burst.started = time;
        burst.started_alone = std::min(next_start_, time);
        next_start_ = burst.started_alone + interval;
    }

    // A wait for the engine holds up every later burst, and one on the way only a share of them.
    void finish(const Burst &burst, Time time) {
        const Time end = time - (burst.started - burst.started_alone) - burst.on_its_way.total();
        ends_.push(end);
        last_end_ = std::max(last_end_, end);
        Waits causes = burst.for_engine;
        causes.add_like(burst.on_its_way, burst.on_its_way.total() / burst.overlap);
        causes_ = causes.total() != 0 ? causes : causes_;
        const Time lag = time - last_end_;
        if (lag > lag_) {
            stalls_.charge(time, lag - lag_, causes_, {0, burst.address});
        } else {
            stalls_.refund(lag_ - lag);
        }
        lag_ = lag;
    }

private:
    StallAccount &stalls_;
    Time lag_ = 0;
    Waits causes_;
    // These four are of the copy on paper.
    std::uint64_t in_flight_ = 0;
    Time next_start_ = 0, last_end_ = 0;
    std::priority_queue<Time, std::vector<Time>, std::greater<>> ends_;
};

} // namespace jostle::zynqmp
