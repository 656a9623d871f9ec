// Moves a ZDMA engine's bursts through its buffer and its port.
#include "zynqmp/zdma_engine.hpp"

#include "kernel/bits.hpp"
#include "zynqmp/ddr_subsystem.hpp"

namespace jostle::zynqmp {

ZdmaEngine::ZdmaEngine(const Config &master, const Config &boot, const Clock &clock, Target &memory)
    : clock_(clock), memory_(memory), width_(master.number("width")),
      start_latency_(master.number("start_latency")),
      bridge_latency_(master.number("bridge_latency")), buffer_size_(master.number("buffer")),
      free_bytes_(buffer_size_),
      no_snoop_reason_(find_no_snoop_reason(master.flag("snoops"), boot)) {}

void ZdmaEngine::reserve(unsigned length, const Attribution &who) {
    for (const std::uint64_t ticket = tickets_++; ticket != serving_ || free_bytes_ < length;) {
        wait_for_room(who);
    }
    free_bytes_ -= length;
    if (accounting != nullptr) {
        held_bytes_[who.master] += length;
    }
    serving_++;
    queue_moved_.notify();
    arbitrate(reads_, length, who);
}

// The other channels are charged by their shares of the buffer.
void ZdmaEngine::wait_for_room(const Attribution &who) {
    const Time since = now();
    sc_core::wait(queue_moved_);
    for (const auto &[master, bytes] : held_bytes_) {
        if (who.waits != nullptr && master != who.master) {
            who.waits->add({master, Resource::interconnect},
                           (now() - since) * bytes / buffer_size_);
        }
    }
}

ZdmaEngine::Outcome ZdmaEngine::move(Copy copy, const Attribution &who) {
    std::vector<std::uint8_t> data(copy.length);
    Outcome outcome = Outcome::read_error;
    Response response =
        send({copy.source, data.data(), copy.length, false, who}, clock_.align(now()), copy.reader);
    if (response.ok()) {
        sleep_until(response.time + clock_.cycles(divide_up(copy.length, width_)));
        arbitrate(writes_, copy.length, who);
        response =
            send({copy.destination, data.data(), copy.length, true, who}, now(), copy.writer);
        outcome = response.ok() ? Outcome::written : Outcome::write_error;
    }
    sleep_until(response.time);
    free_bytes_ += copy.length;
    if (accounting != nullptr) {
        held_bytes_[who.master] -= copy.length;
    }
    queue_moved_.notify();
    return outcome;
}

bool ZdmaEngine::read(const Burst &burst, Initiator &reader) {
    arbitrate(reads_, burst.length, burst.attribution);
    const Response response = send(burst, clock_.align(now()), reader);
    sleep_until(response.time + clock_.cycles(divide_up(burst.length, width_)));
    return response.ok();
}

Response ZdmaEngine::send(const Burst &burst, Time start, Initiator &initiator) {
    const Response response = transport(memory_, burst, start + bridge_latency_, &initiator);
    return {clock_.align(response.time + bridge_latency_), response.status};
}

void ZdmaEngine::arbitrate(SharedResource &channel, unsigned length, const Attribution &who) {
    sleep_until(channel.claim(now(), clock_.cycles(divide_up(length, width_)), who));
}

} // namespace jostle::zynqmp
