// Follows a port's transactions, and records the waits in each sample that its DMA block takes.
#include "zynqmp/port_account.hpp"

#include <utility>

#include "kernel/process.hpp"

namespace jostle::zynqmp {
namespace {

constexpr unsigned launch_cycles = 3; // from a stream's last beat for a burst to its address

// Returns the lag of whatever follows two events, each of which is late by its own lag.
Time lag_after(Time first, Time first_lag, Time second, Time second_lag) {
    return std::max(first, second) - std::max(first - first_lag, second - second_lag);
}

} // namespace

PortAccount::PortAccount(StallAccount &stalls, std::size_t outstanding) : stalls_(stalls) {
    for (Direction &direction : directions_) {
        direction.ends_alone.resize(outstanding);
    }
}

void PortAccount::before_edge(bool offers_read, bool offers_write, bool write_data_stalls,
                              Time period) {
    for (const bool write : {false, true}) {
        Direction &direction = directions_[write];
        if ((write ? offers_write : offers_read) && !direction.offer) {
            direction.offer = Transaction{0, now(), direction.lag};
        }
    }
    write_data_stall_ += write_data_stalls ? period : 0;
}

void PortAccount::after_edge(const DmaSignals &signals, Time period) {
    run_ += signals.clears ? 1 : 0;
    is_stream_ = signals.streams;
    if (!is_stream_) {
        device_beats_.clear();
    } else if (signals.device_beat) {
        device_beats_.push_back(now());
    }
    if (!signals.sample_cycles) {
        return;
    }
    // A frame ends with the last answer. A transaction is known by when it began.
    const Time duration = *signals.sample_cycles * period;
    const auto distance = [&](const Direction &direction) {
        const Time age = now() - (is_stream_ ? direction.free - period : direction.latest.offered);
        return is_stream_ ? age : std::max(age, duration) - std::min(age, duration);
    };
    const Direction &timed = directions_[distance(directions_[1]) < distance(directions_[0])];
    stalls_.note_sample(
        {now(), duration, *signals.sample_cycles, run_, timed.latest.address, timed.was_early},
        timed.latest_waits);
}

// A block sends its next transaction when an earlier one is answered, and so is as late as that was.
// A stream's device keeps its own time, so no burst of it is later than its data has waited.
PortAccount::Transaction PortAccount::accept(bool write, std::uint64_t address, unsigned beats,
                                             Time period) {
    Direction &direction = directions_[write];
    Transaction transaction = direction.offer.value_or(Transaction{});
    direction.offer.reset();
    Time lag = direction.lag;
    if (is_stream_ && device_beats_.size() >= beats) {
        const Time due = device_beats_[beats - 1] + launch_cycles * period;
        device_beats_.erase(device_beats_.begin(), device_beats_.begin() + beats);
        lag = std::min(lag, now() - std::min(now(), due));
        transaction.lag_when_offered = 0; // a frame is timed from its release
    }
    transaction.address = address;
    transaction.accepted = now();
    transaction.accepted_alone = now() - lag;
    return transaction;
}

void PortAccount::enqueue(bool write, const Transaction &transaction, Segment &segment) {
    segment.lag = transaction.accepted - transaction.accepted_alone;
    if (write) {
        segment.lag = write_data_lag_ =
            lag_after(write_data_end_, write_data_lag_, transaction.accepted, segment.lag) +
            std::exchange(write_data_stall_, 0);
        write_data_end_ = now();
    }
}

void PortAccount::issue(bool write, Segment &segment, Time arrival, Time issued,
                        bool waited_for_room) {
    Direction &direction = directions_[write];
    segment.number = direction.issued++;
    const Time alone = std::max({direction.issued_alone, arrival - segment.lag,
                                 direction.ends_alone[segment.number % direction.ends_alone.size()],
                                 waited_for_room ? issued - direction.lag : 0});
    direction.issued_alone = std::min(alone, issued);
    segment.lag = issued - direction.issued_alone;
}

void PortAccount::respond(bool write, Segment &segment, Time end) {
    std::vector<Time> &ends = directions_[write].ends_alone;
    segment.lag += segment.waits.total();
    ends[segment.number % ends.size()] = end - segment.lag;
}

// What the segment's own waits leave of the lag, it has taken over from the one before.
void PortAccount::deliver(bool write, const Transaction &transaction, const Segment &segment,
                          Time ready, Time period) {
    Direction &direction = directions_[write];
    direction.lag = lag_after(direction.free, direction.lag, ready, segment.lag);
    direction.was_early = direction.lag < transaction.lag_when_offered;
    const Time added = std::max(direction.lag, transaction.lag_when_offered) -
                       std::min(direction.lag, transaction.lag_when_offered);
    const bool has_earlier = direction.latest_waits.total() != 0;
    const Time own = !has_earlier             ? added
                     : ready > direction.free ? std::min(added, segment.waits.total())
                                              : 0;
    Waits waits;
    waits.add_like(segment.waits, own);
    waits.add_like(direction.latest_waits, added - own);
    direction.latest_waits = std::move(waits);
    direction.latest = transaction;
    direction.free = now() + period;
}

} // namespace jostle::zynqmp
