// The time that one master loses to waits.
#pragma once

#include <array>
#include <functional>

#include "blocks/accounting/waits.hpp"

namespace jostle {

// The instruction that made a request, and its virtual address. A DMA master has only a bus address.
struct Site {
    std::uint64_t pc = 0;
    std::uint64_t address = 0;
    std::uint8_t level = 0;
};

// An entry of the accounting file.
struct WaitRecord {
    enum Kind : std::uint8_t {
        stall,       // the master lost `amount` up to `time`
        call,        // it entered the function at `pc`; see StallAccount::note_call()
        sample_wait, // `amount` of the next sample's latency
        sample,      // a DMA block timed `amount`, up to `time`: `address` cycles in its run `pc`
    };

    Time time;
    std::int64_t amount;
    std::uint64_t pc, address, size;
    MasterId master, culprit, evictor;
    Kind kind;
    Resource resource, evicted_from;
    std::uint8_t level;
    std::array<std::uint8_t, 6> padding{};
};

// A master's lag is how much later it is than it would be if no request ever waited. Requests
// overlap with each other and with other work, so a wait counts only as far as it adds to the lag.
class StallAccount {
public:
    using Sink = std::function<void(const WaitRecord &)>;

    StallAccount(MasterId master, std::vector<std::uint64_t> watched_pcs, Sink sink)
        : master_(master), watched_pcs_(std::move(watched_pcs)), sink_(std::move(sink)) {}

    Time lag() const { return lag_; }

    // Notes a request that is sent now, and will be answered at `done`.
    void expect(Time done, const Waits &waits, const Site &site);
    // Notes that a prefetcher has found no free slot at `time`.
    void note_deferral(Time time) {
        deferred_ = time;
        deferred_alone_ = time - lag_;
    }
    // Notes that the last request is a prefetch sent at `time`, in the slot that was free from `slot`
    // on. It may be one that would have gone at the deferral, had that slot's request not waited.
    void note_prefetch(Time time, Time slot);
    // Notes that the master, at `time`, needs the answer that comes at `done`.
    void await(Time time, Time done);
    // Adds a stall that ends at `time`, and divides it among the causes.
    void charge(Time time, Time stall, const Waits &causes, const Site &site);
    // Takes back the latest charges, which turn out to have been hidden behind another request.
    void refund(Time stall);
    // Makes the charges so far final.
    void commit();

    // Software times itself by the system counter, so a read of it is where a sample may end.
    void note_counter_read(Time time) {
        counter_read_ = time;
        commit();
    }
    bool watches(std::uint64_t pc) const {
        return std::find(watched_pcs_.begin(), watched_pcs_.end(), pc) != watched_pcs_.end();
    }
    // Records the function's first three arguments as `address`, `size` and `amount`, with the time
    // of the last counter read.
    void note_call(std::uint64_t pc, const std::array<std::uint64_t, 3> &arguments);

    // Records a DMA block's sample. Its waits count negatively if it `was_early`.
    struct Sample {
        Time end, duration;
        std::uint64_t cycles, run, address;
        bool was_early;
    };
    void note_sample(const Sample &sample, const Waits &waits);

private:
    struct Request {
        Time done = 0;
        Time lag = 0; // the master's, when it was sent
        Waits waits;
        Site site;
    };

    const Request *request_done_at(Time done) const;
    WaitRecord record_of(WaitRecord::Kind kind, Time time, const Wait &wait,
                         const Site &site) const;

    MasterId master_;
    std::vector<std::uint64_t> watched_pcs_;
    Sink sink_;
    Time lag_ = 0;
    Time counter_read_ = 0;
    Time deferred_ = 0, deferred_alone_ = 0; // the last deferral, and when it would have been
    std::array<Request, 32> requests_;       // the latest ones
    std::size_t request_count_ = 0;
    std::vector<WaitRecord> uncommitted_;
};

} // namespace jostle
