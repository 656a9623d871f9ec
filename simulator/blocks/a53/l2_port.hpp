// A core's way to the L2 and, through it, to memory.
#pragma once

#include "blocks/a53/pmu.hpp"
#include "blocks/memory/interconnect.hpp"
#include "blocks/memory/l2_banks.hpp"

namespace jostle {

// A few buffers, of which each holds one request until it is answered.
class Slots {
public:
    explicit Slots(std::size_t count) : free_(count) {}

    // The time at which the first is free. Assigning to it takes that slot.
    Time &first_free() { return *std::min_element(free_.begin(), free_.end()); }

private:
    std::vector<Time> free_;
};

// What a cluster's cores share below their L1s.
struct SharedL2 {
    SharedL2(const Config &cache, SwitchPort &port) : banks(cache), switch_port(port) {}

    L2Banks banks;
    SwitchPort &switch_port;
};

// Times and counts the requests of one core's instruction fetches, data accesses and table walks.
class L2Port {
public:
    struct Request {
        std::uint64_t address;
        Caches::Traffic traffic;
        std::uint8_t level;
        std::uint32_t length;                      // of each transfer to or from memory
        std::uint64_t pc = 0, virtual_address = 0; // for the accounting
    };

    struct Times {
        Time sent;
        Time answered;
        Time finished; // memory has taken any write too
    };

    L2Port(const Config &cache, std::uint8_t core, Caches &caches, SharedL2 &shared, CpuPmu &pmu);

    // Waits until `time`, so that the cores' requests arrive in order.
    Times send(const Request &request, Time time);

    // Reads a line for an instruction fetch or a table walk, which allocate in the L2 only.
    Times read(std::uint64_t address, const Site &site, bool cached, Time time);

    // Returns when a core goes on that needs, at `time`, the answer that comes at `done`.
    Time await(Time time, Time done) {
        if (account_ != nullptr) {
            account_->await(time, done);
        }
        return std::max(time, done);
    }

    // Null unless the core is watched.
    StallAccount *account() const { return account_; }

private:
    // The waits for a request's line, and those for its write-back.
    struct RequestWaits {
        Waits read, write;
    };

    Times transfer(const Request &request, Time time, RequestWaits *waits);
    void count(const Request &request);

    std::uint8_t core_;
    StallAccount *account_;
    Time read_sent_ = 0; // when the port let the core go on after the last request's read
    Caches &caches_;
    SharedL2 &shared_;
    CpuPmu &pmu_;
    std::uint32_t line_;
    Time l2_latency_;
    Time miss_latency_;
};

} // namespace jostle
