// Turns the waits of a master's requests into the stalls that they cause.
#include "blocks/accounting/stall_account.hpp"

namespace jostle {
namespace {

constexpr std::ptrdiff_t refundable = 1024; // charges; far more than overlap with one request

} // namespace

void StallAccount::expect(Time done, const Waits &waits, const Site &site) {
    Request &request = requests_[request_count_++ % requests_.size()];
    request.done = done;
    request.lag = lag_;
    request.waits = waits;
    request.site = site;
}

const StallAccount::Request *StallAccount::request_done_at(Time done) const {
    for (std::size_t age = 1; age <= std::min(request_count_, requests_.size()); age++) {
        if (const Request &each = requests_[(request_count_ - age) % requests_.size()];
            each.done == done) {
            return &each;
        }
    }
    return nullptr;
}

void StallAccount::note_prefetch(Time time, Time slot) {
    const Request *before = request_done_at(slot);
    if (before != nullptr && slot > deferred_ &&
        slot - before->lag - before->waits.total() <= deferred_alone_) {
        Request &prefetch = requests_[(request_count_ - 1) % requests_.size()];
        prefetch.waits.add_like(before->waits,
                                time - std::min(time, prefetch.lag + deferred_alone_));
    }
}

// The master goes on at the later of two times. Without waits, each would have been earlier by its
// own lag, and the later of those is when the master would have gone on.
void StallAccount::await(Time time, Time done) {
    const Request *request = request_done_at(done);
    if (request == nullptr) {
        return;
    }
    const Time resumed = std::max(time, done);
    const Time lag =
        std::min(lag_ + resumed - time, request->lag + request->waits.total() + resumed - done);
    if (lag > lag_) {
        charge(resumed, lag - lag_, request->waits, request->site);
    } else {
        refund(lag_ - lag);
    }
}

void StallAccount::charge(Time time, Time stall, const Waits &causes, const Site &site) {
    Waits parts;
    parts.add_like(causes, stall);
    time -= parts.total();
    for (const Wait &wait : parts) {
        time += wait.time;
        uncommitted_.push_back(record_of(WaitRecord::stall, time, wait, site));
    }
    lag_ += parts.total();
    if (uncommitted_.size() > 2 * refundable) {
        std::for_each(uncommitted_.begin(), uncommitted_.end() - refundable, sink_);
        uncommitted_.erase(uncommitted_.begin(), uncommitted_.end() - refundable);
    }
}

void StallAccount::refund(Time stall) {
    while (stall != 0 && !uncommitted_.empty()) {
        WaitRecord &last = uncommitted_.back();
        const Time taken = std::min(stall, Time(last.amount));
        stall -= taken;
        lag_ -= taken;
        last.time -= taken;
        last.amount -= std::int64_t(taken);
        if (last.amount == 0) {
            uncommitted_.pop_back();
        }
    }
}

void StallAccount::commit() {
    std::for_each(uncommitted_.begin(), uncommitted_.end(), sink_);
    uncommitted_.clear();
}

void StallAccount::note_call(std::uint64_t pc, const std::array<std::uint64_t, 3> &arguments) {
    WaitRecord record =
        record_of(WaitRecord::call, counter_read_, {{}, {}, arguments[2]}, {pc, arguments[0]});
    record.size = arguments[1];
    sink_(record);
}

void StallAccount::note_sample(const Sample &sample, const Waits &waits) {
    for (const Wait &wait : waits) {
        WaitRecord record =
            record_of(WaitRecord::sample_wait, sample.end, wait, {0, sample.address});
        record.amount = sample.was_early ? -record.amount : record.amount;
        sink_(record);
    }
    sink_(record_of(WaitRecord::sample, sample.end, {{}, {}, sample.duration},
                    {sample.run, sample.cycles}));
}

WaitRecord StallAccount::record_of(WaitRecord::Kind kind, Time time, const Wait &wait,
                                   const Site &site) const {
    return {time,
            std::int64_t(wait.time),
            site.pc,
            site.address,
            0,
            master_,
            wait.blame.master,
            wait.eviction.master,
            kind,
            wait.blame.resource,
            wait.eviction.resource,
            site.level};
}

} // namespace jostle
