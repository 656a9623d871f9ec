// Arbitration, latency and data movement at a switch port.
#include "blocks/memory/interconnect.hpp"

#include "kernel/bits.hpp"

namespace jostle {
namespace {

constexpr unsigned max_posted_writes = 16; // what a Cortex-A53 cluster can have outstanding
constexpr unsigned cci_stripe_bit = 12;
constexpr unsigned axi_id_bits = 6; // the rest of a stream ID names the master

// Adds `time` to a request's waits, divided among the causes that the DRAM's history gives.
void add_dram_waits(Waits &waits, const Waits &causes, Time time) {
    Waits parts;
    parts.add_like(causes, time);
    for (const Wait &part : parts) {
        waits.add(part.blame, part.time);
    }
}

} // namespace

// A burst whose thread waits for the controller's answers.
class SwitchPort::Transfer : public DramClient {
public:
    Transfer(SwitchPort &port, std::uint64_t address, std::uint64_t length, bool write,
             const Attribution &who, DramCycle arrival)
        : port_(port), address_(address), length_(length), write_(write), who_(who),
          arrival_(arrival) {}

    // Returns when a read's first beat can leave without a gap after it, or a write's response.
    Time wait(unsigned answers) {
        missing_ = answers;
        port_.memory_.dram.wait(complete_, [this] { return missing_ == 0; });
        return time_;
    }

    void answer(std::uint64_t address, DramCycle cycle) override {
        const std::uint64_t beats_before = write_ ? 0 : (address - address_) / port_.width_;
        const Time time = port_.memory_.dram.clock().edge(cycle);
        const Time first_beat = time - std::min(time, port_.clock_.cycles(beats_before));
        if (who_.waits != nullptr && first_beat > time_) {
            end_ = port_.memory_.dram.controller().being_answered(cycle, write_);
        }
        time_ = std::max(time_, first_beat);
        if (--missing_ != 0) {
            return;
        }
        if (who_.waits != nullptr) {
            add_waits();
        }
        if (!write_) {
            time_ = port_.send(port_.read_data_, time_, divide_up(length_, port_.width_), who_);
        }
        complete_.notify();
    }

private:
    void add_waits() const {
        const TimedDram &dram = port_.memory_.dram;
        const DramCycle least = arrival_ + dram.controller().least_latency(length_, write_);
        if (const DramCycle cycle = dram.clock().cycle_at(time_); cycle > least) {
            add_dram_waits(
                *who_.waits,
                dram.controller().history().explain(who_.master, write_, end_, cycle - least),
                time_ - dram.clock().edge(least));
        }
    }

    SwitchPort &port_;
    std::uint64_t address_, length_;
    bool write_;
    Attribution who_;
    DramCycle arrival_;
    DramHistory::End end_{}; // of the answer that sets its time
    unsigned missing_ = 0;
    Time time_ = 0;
    sc_core::sc_event complete_;
};

SwitchPort::SwitchPort(const Config &config, const Clock &clock, MemorySystem &memory,
                       DramRoute route)
    : clock_(clock), memory_(memory), route_(route), width_(config.number("width")),
      transaction_cycles_(config.number("transaction_cycles")),
      handover_cycles_(config.number("write_handover_cycles")), latency_(config.number("latency")),
      snoop_latency_(config.number("snoop_latency")) {}

void SwitchPort::b_transport(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) {
    const std::uint64_t address = payload.get_address();
    const std::uint64_t length = payload.get_data_length();
    if (!memory_.ram.contains(address, length)) {
        payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
        delay += to_sc_time(latency_);
        return;
    }
    const bool write = payload.is_write();
    const std::uint64_t beats = divide_up(length, width_);
    const Initiator *initiator = payload.get_extension<Initiator>();
    const Attribution who = attribution_of(payload);

    sleep_until(now() + delay.value()); // not to an edge, so that requests keep their order
    Time sent = clock_.align(now());
    if (write && initiator != nullptr && last_writer_ != initiator->stream >> axi_id_bits) {
        last_writer_ = initiator->stream >> axi_id_bits;
        writes_.claim(0, clock_.cycles(handover_cycles_), {last_writing_master_});
    }
    last_writing_master_ = write ? who.master : last_writing_master_;
    sent = write ? send(writes_, sent, beats, who) : send(read_addresses_, sent, 1, who);
    if (initiator != nullptr && initiator->snoops) {
        sent += snoop_latency_;
        sleep_until(sent);
    }

    Time answered = 0;
    if (move_data(payload)) {
        answered = send(read_data_, sent + latency_, beats, who);
    } else {
        const DramCycle arrival = memory_.dram.clock().cycle_at(sent + latency_);
        Transfer transfer(*this, address, length, write, who, arrival);
        const DramController::Request request{
            transfer,  address, length, write, initiator != nullptr ? initiator->qos : 0U,
            who.master};
        answered = transfer.wait(submit(request, arrival));
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    delay = to_sc_time(std::max(answered + latency_, now()) - now());
}

// A read is charged its beats on the address channel, because answers come in any order and so
// cannot queue.
Time SwitchPort::reserve(Time start, std::uint64_t address, std::uint64_t length, bool write,
                         const Attribution &who) {
    TimedDram &dram = memory_.dram;
    dram.catch_up();
    if (write) {
        return reserve_write(start, address, length, who);
    }
    Core &core = calling_core();
    const Time sent = read_addresses_.claim(settle_reads(core, start, who),
                                            duration_of(divide_up(length, width_)), who,
                                            Resource::interconnect, Resource::dram_queue);
    const DramCycle arrival = dram.clock().cycle_at(sent + latency_);
    const DramCycle expected = dram.controller().expected_answer(address, arrival);
    ReservedRead &read =
        core.reads.emplace_back(core.served, expected, dram.clock().edge(expected) + latency_);
    if (who.waits != nullptr) {
        read.controller = &dram.controller();
        read.expected_waits = dram.controller().expected_waits(who.master, address, arrival);
        read.expected_waits.eviction = who.waits->eviction;
        add_dram_waits(*who.waits, read.expected_waits,
                       dram.clock().cycles(read.expected_waits.total()));
    }
    read.missing = submit({read, address, length, false, 0, who.master}, arrival);
    return read.time;
}

SwitchPort::Core &SwitchPort::calling_core() {
    const void *thread = sc_core::sc_get_current_process_b();
    for (Core &core : cores_) {
        if (core.thread == thread) {
            return core;
        }
    }
    cores_.emplace_back().thread = thread;
    return cores_.back();
}

// Waits for the reads that the core takes to be over. Returns `start`, delayed by as much as the
// latest of them was late.
Time SwitchPort::settle_reads(Core &core, Time start, const Attribution &who) {
    const Time due = std::min(start, now());
    DramCycle lateness = 0;
    Waits causes;
    for (auto read = core.reads.begin(); read != core.reads.end();) {
        if (read->time > due) {
            ++read;
            continue;
        }
        memory_.dram.wait_as_core(core.served, [&read] { return read->missing == 0; });
        if (who.waits != nullptr && read->actual - read->expected > lateness) {
            causes = lateness_of(*read, who.master);
        }
        lateness = std::max(lateness, read->actual - read->expected);
        read = core.reads.erase(read);
    }
    const Time settled =
        std::max(now(), lateness == 0 ? start : start + memory_.dram.clock().cycles(lateness));
    if (who.waits != nullptr) {
        who.waits->add_like(causes, settled - start);
    }
    return settled;
}

// Returns the causes of the read's whole wait, less those that were foreseen when it was sent.
Waits SwitchPort::lateness_of(const ReservedRead &read, MasterId master) {
    const DramCycle wait = read.actual - read.expected + read.expected_waits.total();
    const Waits whole = read.controller->history().explain(master, false, read.end, wait);
    Waits causes;
    causes.eviction = read.expected_waits.eviction;
    const Waits rest = whole.without(read.expected_waits);
    add_dram_waits(causes, rest.total() != 0 ? rest : whole, wait);
    return causes;
}

void SwitchPort::ReservedRead::answer(std::uint64_t /*address*/, DramCycle cycle) {
    actual = std::max(actual, cycle);
    if (controller != nullptr) {
        end = controller->being_answered(cycle, false);
    }
    missing--;
    served.notify();
}

// The core waits here while the cluster has as many writes outstanding as it can have.
Time SwitchPort::reserve_write(Time start, std::uint64_t address, std::uint64_t length,
                               const Attribution &who) {
    PostedWrites &posted = posted_writes_;
    const std::uint64_t ticket = posted.tickets++;
    const Time asked = now();
    memory_.dram.wait_as_core(posted.progressed,
                              [&] { return ticket < posted.accepted + max_posted_writes; });
    if (who.waits != nullptr && now() > asked) {
        const DramHistory &history = memory_.dram.controller().history();
        const DramCycle cycle = memory_.dram.clock().cycle_at(now());
        const DramCycle wait = cycle + 1 - memory_.dram.clock().cycle_at(asked);
        add_dram_waits(*who.waits,
                       history.explain(who.master, true, {history.latest(), cycle}, wait),
                       now() - asked);
    }
    const Time sent = send(writes_, std::max(start, now()), divide_up(length, width_), who);
    posted.tickets += submit({posted, address, length, true, 0, who.master},
                             memory_.dram.clock().cycle_at(sent + latency_)) -
                      1;
    return sent;
}

void SwitchPort::PostedWrites::answer(std::uint64_t /*address*/, DramCycle /*cycle*/) {
    accepted++;
    progressed.notify();
}

// A channel is held for the burst's beats, but never for less than one transaction's time.
Time SwitchPort::duration_of(std::uint64_t beats) const {
    return clock_.cycles(std::max(beats, transaction_cycles_));
}

Time SwitchPort::send(SharedResource &channel, Time wanted, std::uint64_t beats,
                      const Attribution &who) {
    return channel.claim(wanted, duration_of(beats), who);
}

unsigned SwitchPort::submit(const DramController::Request &request, DramCycle arrival) {
    const bool is_odd_page = route_.through_cci && bit(request.address, cci_stripe_bit);
    return memory_.dram.submit(route_.port + (is_odd_page ? 1 : 0), request, arrival);
}

// Copies the data. Returns whether it was a read that the caches answered.
bool SwitchPort::move_data(tlm::tlm_generic_payload &payload) {
    std::uint8_t *data = payload.get_data_ptr();
    if (data == nullptr) {
        return false;
    }
    const std::uint64_t address = payload.get_address();
    const std::uint64_t length = payload.get_data_length();
    const bool write = payload.is_write();
    std::uint8_t *bytes = memory_.ram.at(address, length);
    std::memcpy(write ? bytes : data, write ? data : bytes, length);

    const Initiator &initiator = *payload.get_extension<Initiator>();
    if (initiator.snoops) {
        return memory_.caches.snoop(address, length, write) && !write;
    }
    if (!initiator.races_with_cores) {
        memory_.caches.bypass(initiator.name, address, length, write);
    }
    return false;
}

} // namespace jostle
