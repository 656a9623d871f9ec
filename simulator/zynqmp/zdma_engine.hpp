// A ZynqMP DMA engine (AMD UG1085, chapter 19).
#pragma once

#include <map>

#include "blocks/memory/interconnect.hpp"

namespace jostle::zynqmp {

// What the engine's channels share: one AXI port, and the common buffer that holds a burst from its
// read until its write is answered.
class ZdmaEngine {
public:
    // One burst to read and then write.
    struct Copy {
        std::uint64_t source, destination;
        unsigned length;
        Initiator reader, writer;
    };
    enum class Outcome { written, read_error, write_error };

    ZdmaEngine(const Config &master, const Config &boot, const Clock &clock, Target &memory);

    const Clock &clock() const { return clock_; }
    std::uint64_t width() const { return width_; }
    std::uint64_t buffer_size() const { return buffer_size_; }
    Time start_latency() const { return start_latency_; }

    // Returns why no burst of this engine can snoop the cores' caches, or "" if one can.
    const std::string &no_snoop_reason() const { return no_snoop_reason_; }

    // Waits for room in the buffer and a turn on the port, first come first served.
    void reserve(unsigned length, const Attribution &who);

    // Moves one burst for which room is reserved, and frees the room. Waits until it is over.
    Outcome move(Copy copy, const Attribution &who);

    // Reads a descriptor, which takes a turn on the port but no room in the buffer. Waits until it
    // is over, and returns false after a bus error.
    bool read(const Burst &burst, Initiator &reader);

private:
    Response send(const Burst &burst, Time start, Initiator &initiator);
    void arbitrate(SharedResource &channel, unsigned length, const Attribution &who);
    void wait_for_room(const Attribution &who);

    Clock clock_;
    Target &memory_;
    std::uint64_t width_;
    Time start_latency_;
    Time bridge_latency_;
    std::uint64_t buffer_size_;
    std::uint64_t free_bytes_;
    std::map<MasterId, std::uint64_t> held_bytes_; // kept only for the accounting
    std::string no_snoop_reason_;
    SharedResource reads_, writes_;
    std::uint64_t tickets_ = 0;
    std::uint64_t serving_ = 0;
    sc_core::sc_event queue_moved_;
};

} // namespace jostle::zynqmp
