// A high-performance port from the fabric into the processing system (AMD UG1085, chapter 35).
#pragma once

#include <deque>

#include "blocks/bus/register_file.hpp"
#include "blocks/bus/transaction.hpp"
#include "blocks/fabric/pins.hpp"
#include "kernel/random.hpp"
#include "zynqmp/port_account.hpp"

namespace jostle::zynqmp {

// A port that crosses the clock boundary, splits bursts to AXI3's length and answers in order. Reads
// and writes each have a command queue, a data FIFO and a limit on what is outstanding beyond it.
class SlavePort : public AxiSlave<DmaPins>, public AxiSlave<PciePins> {
public:
    struct Wiring {
        std::string name;
        std::uint16_t first_stream;
        Target &memory;
        const Clock &switch_clock;
        ResetLine in_reset;
        bool is_behind_cci;
        std::string no_snoop_reason; // empty if its bursts can snoop the cores' caches
    };

    SlavePort(const Config &fabric, Wiring wiring, Random &random);

    RegisterBlock &registers() { return registers_; }

    void drive(DmaPins &pins, Time period) override;
    void drive(PciePins &pins, Time period) override;
    void sample(const DmaPins &pins, Time period) override;
    void sample(const PciePins &pins, Time period) override;
    using AxiSlave<PciePins>::observe;
    void observe(const DmaPins &pins, Time period) override;
    Time next_response(Time period) const override;
    void on_response(std::function<void()> callback) override { responded_ = std::move(callback); }

private:
    // A part of a burst that goes to memory as one transaction.
    struct Segment {
        unsigned offset;
        unsigned length;
        unsigned leading_gap = 0; // the bytes at each end for which a write has no strobes
        unsigned trailing_gap = 0;
        Response response{~Time(0) / 2, tlm::TLM_INCOMPLETE_RESPONSE};
        PortAccount::Segment account{};
    };

    // A burst from the fabric.
    struct Request {
        std::uint64_t address;
        std::uint8_t id;
        Initiator initiator;
        std::vector<std::uint8_t> data;
        std::vector<Segment> segments;
        unsigned transferred = 0; // bytes that have crossed the fabric's data channel
        unsigned segment = 0;     // the segment that the next beat belongs to
        PortAccount::Transaction account{};
    };

    // What the fabric gives with a burst's address.
    struct Command {
        std::uint64_t address;
        unsigned last_beat;
        std::uint8_t id, protection, cache, qos;
    };

    // A segment in the command queue, which can leave it from `arrival` on.
    struct Queued {
        Request *request;
        Segment *segment;
        Time arrival;
    };

    // The reads or the writes.
    struct Channel {
        Channel(bool write, std::size_t outstanding) : write(write), workers(outstanding) {}

        bool write;
        WorkerPool workers;
        std::deque<Request> requests;
        std::size_t queued_requests = 0; // those with a segment that has not been issued
        std::deque<Queued> queue;
        std::deque<std::optional<Time>> issued; // when each of the last segments ended
        unsigned fifo_bytes = 0;                // a read takes its room when it is issued
        Time next_crossing = 0;
        Time next_issue = 0;
    };

    template <typename Pins>
    void drive_pins(Pins &pins, Time period);
    template <typename Pins>
    void sample_pins(const Pins &pins, Time period);
    Request &accept(Channel &channel, const Command &command, Time period);
    void enqueue(Channel &channel, Request &request, Segment &segment, Time period);
    void issue(Channel &channel, Time earliest);
    void transfer(Channel &channel, Queued queued, std::optional<Time> &end);
    void take_read_beat(Time period);
    void take_write_response(Time period);
    void account_for(const Request &request, const Segment &segment, bool write, Time period);
    void take_write_beat(const void *data, std::uint16_t strobes, Time period);
    static bool finish_beat(Request &request);

    Wiring wiring_;
    Time latency_;
    Time path_latency_; // to the switch, in each direction
    Time jitter_;       // without it, a run would see only one phase between its clocks
    Random random_;
    std::uint64_t crossing_cycles_;
    unsigned segment_bytes_;
    unsigned fifo_size_;
    std::size_t queue_depth_;
    std::size_t outstanding_;
    std::function<void()> responded_;
    RegisterFile registers_;
    Channel reads_, writes_;
    std::size_t filled_writes_ = 0;
    std::unique_ptr<PortAccount> account_; // only a watched port has one
};

} // namespace jostle::zynqmp
