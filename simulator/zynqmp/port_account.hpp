// The time that the transactions of a fabric port lose to waits.
#pragma once

#include <deque>

#include "blocks/accounting/stall_account.hpp"
#include "blocks/fabric/dma_signals.hpp"

namespace jostle::zynqmp {

// A port answers in order and has few transactions in flight, so one that waits holds up those
// behind it. This follows each with the times at which it would have got there if none had waited.
class PortAccount {
public:
    // One transaction from the fabric.
    struct Transaction {
        std::uint64_t address = 0;
        Time offered = 0;
        Time lag_when_offered = 0;
        Time accepted = 0, accepted_alone = 0;
    };
    // A part of one that goes to memory by itself.
    struct Segment {
        Time lag = 0; // when it is queued, then when it is issued, and then when it is answered
        std::uint64_t number = 0;
        Waits waits;
    };

    PortAccount(StallAccount &stalls, std::size_t outstanding);

    // Call these for each clock edge: before the port takes the block's outputs, and after it.
    void before_edge(bool offers_read, bool offers_write, bool write_data_stalls, Time period);
    void after_edge(const DmaSignals &signals, Time period);

    Transaction accept(bool write, std::uint64_t address, unsigned beats, Time period);
    void enqueue(bool write, const Transaction &transaction, Segment &segment);
    void issue(bool write, Segment &segment, Time arrival, Time issued, bool waited_for_room);
    void respond(bool write, Segment &segment, Time end);
    // The fabric has taken the last of a segment's answer, which was there for it from `ready` on.
    void deliver(bool write, const Transaction &transaction, const Segment &segment, Time ready,
                 Time period);

private:
    struct Direction {
        std::optional<Transaction> offer;
        Time issued_alone = 0;
        std::uint64_t issued = 0;
        std::vector<Time> ends_alone; // those of the last segments
        Time free = 0;                // when the fabric can take the next answer
        Time lag = 0;                 // at that time
        // The transaction that was answered last, with the waits in its latency.
        Transaction latest;
        Waits latest_waits;
        bool was_early = false;
    };

    StallAccount &stalls_;
    std::array<Direction, 2> directions_; // the reads, then the writes
    Time write_data_end_ = 0, write_data_lag_ = 0, write_data_stall_ = 0;
    bool is_stream_ = false;
    std::deque<Time> device_beats_; // a stream's, for which no transaction has begun
    std::uint64_t run_ = 0;
};

} // namespace jostle::zynqmp
