// The DRAM controller's AXI ports and their arbiter (AMD UG1085, 'Port Arbiter').
#pragma once

#include <deque>

#include "blocks/memory/dram_scheduler.hpp"

namespace jostle {

// Each port cuts its bursts into DRAM commands. In each cycle the arbiter moves one command from a
// port to the scheduler, if its queue there has room. A write is answered at that moment, and a read
// when its data is back.
class DramController {
public:
    // The lowest AxQOS of each priority class on one port. No burst reaches 16.
    struct Classes {
        std::uint64_t variable = 16, high = 16;
    };
    struct Parameters {
        std::vector<Classes> ports;
        std::uint64_t port_width;   // the bytes of a write that a port takes in one cycle
        DramCycle port_latency;     // in each direction
        DramCycle variable_timeout; // after which a command of variable priority expires
    };
    struct Request {
        DramClient &client;
        std::uint64_t address, length;
        bool write;
        unsigned qos;
        MasterId master = masters::nobody;
    };

    DramController(DramScheduler scheduler, const Parameters &parameters);

    // Adds a burst that reaches `port` at `cycle`. Returns how many answers its client will get.
    unsigned submit(unsigned port, const Request &request, DramCycle cycle);

    // Returns when the read that was submitted at `cycle` will be answered, unless it has to wait
    // for other commands. Call it before submit().
    DramCycle expected_answer(std::uint64_t address, DramCycle cycle) const;

    // Returns the cycles by which that answer is later than with an open row in an idle DRAM.
    Waits expected_waits(MasterId master, std::uint64_t address, DramCycle cycle) const;

    // Returns the cycles from a burst's arrival to its answer, in an idle DRAM with an open row.
    DramCycle least_latency(std::uint64_t length, bool write) const;

    // Returns where in the history the command stands that is being answered at `cycle`.
    DramHistory::End being_answered(DramCycle cycle, bool write) const;
    const DramHistory &history() const { return scheduler_.history(); }

    // Returns the next cycle in which something happens, or `never`.
    DramCycle next_cycle() const { return std::min(grant_.cycle, scheduler_.next_cycle()); }

    // Runs as far as it can, given that no more bursts will be submitted before `cycle`.
    void advance(DramCycle cycle);

private:
    struct Port {
        std::array<std::deque<DramCommand>, 2> commands; // the reads, then the writes
        DramCycle last_write = 0;
    };
    struct Grant {
        DramCycle cycle;
        unsigned port;
        bool write;
    };

    bool may_hit(unsigned bank, std::uint64_t row) const;
    void plan();
    DramCycle earliest_grant(unsigned port, bool write) const;
    unsigned rank(const Grant &grant) const;
    void grant();

    DramScheduler scheduler_;
    Parameters parameters_;
    std::vector<Port> ports_;
    unsigned requests_ = 0; // bit 2 * port + write is set while that port has such commands
    std::array<unsigned, 2> last_port_{};
    std::array<std::uint64_t, Dram::max_banks> last_rows_{}; // those of the last reads submitted
    bool writing_ = false;
    DramCycle free_ = 0;
    Grant grant_{never, 0, false};
};

} // namespace jostle
