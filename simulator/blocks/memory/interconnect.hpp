// The switch in front of DRAM, and the memory system behind it.
#pragma once

#include <list>

#include "blocks/accounting/occupancy.hpp"
#include "blocks/bus/transaction.hpp"
#include "blocks/memory/caches.hpp"
#include "blocks/memory/ram.hpp"
#include "blocks/memory/timed_dram.hpp"
#include "kernel/config.hpp"

namespace jostle {

// What all ports of the switch share.
struct MemorySystem {
    Ram ram;
    Caches caches;
    TimedDram dram;
};

// A resource that serves one user at a time.
class SharedResource {
public:
    // Returns when the caller's turn begins. Callers must come in time order.
    Time claim(Time wanted, Time duration, const Attribution &who,
               Resource resource = Resource::interconnect, Resource held_up_at = Resource::none) {
        const Time start = std::max(wanted, free_);
        free_ = start + duration;
        if (accounting != nullptr) {
            occupancy_.note(wanted, start, free_, who, resource,
                            held_up_at != Resource::none ? held_up_at : resource);
        }
        return start;
    }

private:
    Time free_ = 0;
    Occupancy occupancy_;
};

// The way from a switch port to the DRAM controller. The CCI has `port` and the next one, and sends
// them alternate pages.
struct DramRoute {
    unsigned port;
    bool through_cci;
};
constexpr DramRoute cci_route{1, true};

// One port of the switch. Its masters are served first come, first served, on three channels: read
// addresses, writes and read data.
class SwitchPort : public Target {
public:
    SwitchPort(const Config &config, const Clock &clock, MemorySystem &memory,
               DramRoute route = cci_route);
    void b_transport(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) override;

    // Times a core's transfer of a cache line. Returns when a read's data is back, or when a write
    // has been accepted. Each core must call it from its own thread.
    //
    // A read's time is known only once the controller has served it. So this returns the time that
    // the read takes without queueing, and the core's next read starts later by the difference.
    Time reserve(Time start, std::uint64_t address, std::uint64_t length, bool write,
                 const Attribution &who);

private:
    class Transfer;

    // A read for which reserve() has returned a time.
    struct ReservedRead : DramClient {
        ReservedRead(sc_core::sc_event &served, DramCycle expected, Time time)
            : served(served), expected(expected), actual(expected), time(time) {}
        void answer(std::uint64_t address, DramCycle cycle) override;

        sc_core::sc_event &served;
        DramCycle expected, actual;
        Time time;
        unsigned missing = 0; // answers from the controller
        // Only a watched core's read has these.
        const DramController *controller = nullptr;
        DramHistory::End end{};
        Waits expected_waits;
    };
    struct Core {
        const void *thread = nullptr;
        std::list<ReservedRead> reads;
        sc_core::sc_event served;
    };

    // The cores' writes that the controller has not accepted yet.
    struct PostedWrites : DramClient {
        void answer(std::uint64_t address, DramCycle cycle) override;

        std::uint64_t tickets = 0, accepted = 0;
        sc_core::sc_event progressed;
    };

    Core &calling_core();
    Time settle_reads(Core &core, Time start, const Attribution &who);
    static Waits lateness_of(const ReservedRead &read, MasterId master);
    Time reserve_write(Time start, std::uint64_t address, std::uint64_t length,
                       const Attribution &who);
    Time duration_of(std::uint64_t beats) const;
    Time send(SharedResource &channel, Time wanted, std::uint64_t beats, const Attribution &who);
    unsigned submit(const DramController::Request &request, DramCycle arrival);
    bool move_data(tlm::tlm_generic_payload &payload);

    const Clock &clock_;
    MemorySystem &memory_;
    DramRoute route_;
    std::uint64_t width_;
    std::uint64_t transaction_cycles_;
    std::uint64_t handover_cycles_;
    Time latency_;
    Time snoop_latency_;
    SharedResource read_addresses_, writes_, read_data_;
    int last_writer_ = 0;
    MasterId last_writing_master_ = masters::nobody;
    std::list<Core> cores_;
    PostedWrites posted_writes_;
};

} // namespace jostle
