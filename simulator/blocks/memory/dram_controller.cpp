// Cuts bursts into DRAM commands, and arbitrates among the ports.
#include "blocks/memory/dram_controller.hpp"

#include <utility>

#include "kernel/bits.hpp"

namespace jostle {

DramController::DramController(DramScheduler scheduler, const Parameters &parameters)
    : scheduler_(std::move(scheduler)), parameters_(parameters), ports_(parameters.ports.size()) {}

unsigned DramController::submit(unsigned port, const Request &request, DramCycle cycle) {
    const Dram &dram = scheduler_.dram();
    const Classes &classes = parameters_.ports[port];
    const DramCycle arrival = cycle + parameters_.port_latency;
    DramCommand command{&request.client,
                        request.address,
                        arrival,
                        request.qos >= classes.variable ? arrival + parameters_.variable_timeout
                                                        : never,
                        0,
                        0,
                        std::uint8_t(request.qos),
                        request.qos >= classes.high ? DramCommand::high_priority_reads
                                                    : DramCommand::low_priority_reads,
                        request.master};
    if (request.write) {
        command.queue = DramCommand::writes;
    }

    std::deque<DramCommand> &commands = ports_[port].commands[request.write];
    std::size_t position = commands.size();
    while (position != 0 && commands[position - 1].arrival > arrival) {
        position--;
    }
    const std::size_t first = position;
    for (const std::uint64_t end = request.address + request.length; command.address < end;) {
        const std::uint64_t next = (command.address | (dram.geometry().burst_bytes - 1)) + 1;
        command.bytes = std::min(next, end) - command.address;
        command.bank = dram.bank_of(command.address);
        if (!request.write) {
            last_rows_[command.bank] = dram.row_of(command.address);
        }
        if (position++ == commands.size()) {
            commands.push_back(command);
        } else {
            commands.insert(commands.begin() + std::ptrdiff_t(position - 1), command);
        }
        command.address = next;
    }
    if (first == 0 && position != 0) {
        requests_ |= 1U << (2 * port + request.write);
        plan();
    }
    return position - first;
}

DramCycle DramController::expected_answer(std::uint64_t address, DramCycle cycle) const {
    const Dram &dram = scheduler_.dram();
    const unsigned bank = dram.bank_of(address);
    return dram.earliest_read(bank, may_hit(bank, dram.row_of(address)),
                              cycle + parameters_.port_latency) +
           scheduler_.parameters().read_latency;
}

bool DramController::may_hit(unsigned bank, std::uint64_t row) const {
    return scheduler_.dram().is_open(bank, row) ||
           (last_rows_[bank] == row && next_cycle() != never);
}

Waits DramController::expected_waits(MasterId master, std::uint64_t address,
                                     DramCycle cycle) const {
    const Dram &dram = scheduler_.dram();
    const unsigned bank = dram.bank_of(address);
    const std::uint64_t row = dram.row_of(address);
    const bool is_refresh_due = cycle + parameters_.port_latency >= dram.next_refresh();
    return history().explain(master, {bank, row, may_hit(bank, row), is_refresh_due},
                             expected_answer(address, cycle) - cycle - least_latency(0, false));
}

DramCycle DramController::least_latency(std::uint64_t length, bool write) const {
    return parameters_.port_latency +
           (write ? divide_up(length, parameters_.port_width) + parameters_.port_latency
                  : scheduler_.parameters().read_latency);
}

DramHistory::End DramController::being_answered(DramCycle cycle, bool write) const {
    return {history().latest(),
            cycle - (write ? parameters_.port_latency : scheduler_.parameters().read_latency)};
}

void DramController::advance(DramCycle cycle) {
    while (next_cycle() < cycle + parameters_.port_latency) {
        if (grant_.cycle <= scheduler_.next_cycle()) {
            grant();
        } else {
            free_ = std::max(free_, scheduler_.next_cycle() + 1);
            if (scheduler_.step() && requests_ != 0) {
                plan();
            }
        }
    }
}

void DramController::plan() {
    grant_.cycle = never;
    for (unsigned requests = requests_; requests != 0; requests &= requests - 1) {
        const unsigned index = __builtin_ctz(requests);
        const bool write = index % 2 != 0;
        const Grant grant{earliest_grant(index / 2, write), index / 2, write};
        if (grant.cycle < grant_.cycle ||
            (grant.cycle == grant_.cycle && grant.cycle != never && rank(grant) > rank(grant_))) {
            grant_ = grant;
        }
    }
}

// A write waits for its data, and until it expires, for its port's reads.
DramCycle DramController::earliest_grant(unsigned port, bool write) const {
    const auto &[commands, last_write] = ports_[port];
    const DramCommand &command = commands[write].front();
    if (!scheduler_.has_room(command)) {
        return never;
    }
    if (!write) {
        return std::max(free_, command.arrival);
    }
    const DramCycle cycle = std::max(free_, std::max(command.arrival, last_write) +
                                                divide_up(command.bytes, parameters_.port_width));
    const bool read_waits = !commands[0].empty() && commands[0].front().arrival <= cycle;
    return read_waits ? std::max(cycle, command.deadline) : cycle;
}

// The arbiter's tiers, from the first: an expired command, a high-priority read, the direction of
// the last grant, AxQOS, and round robin.
unsigned DramController::rank(const Grant &grant) const {
    const DramCommand &command = ports_[grant.port].commands[grant.write].front();
    const unsigned ports = ports_.size();
    const unsigned turn = (last_port_[grant.write] + ports - grant.port) % ports;
    const bool has_expired = command.deadline <= grant.cycle;
    return unsigned(has_expired) << 10 |
           unsigned(command.queue == DramCommand::high_priority_reads) << 9 |
           unsigned(grant.write == writing_) << 8 | (has_expired ? 0U : command.qos) << 4 | turn;
}

void DramController::grant() {
    const auto [cycle, port, write] = grant_;
    std::deque<DramCommand> &commands = ports_[port].commands[write];
    const DramCommand command = commands.front();
    commands.pop_front();
    if (commands.empty()) {
        requests_ &= ~(1U << (2 * port + write));
    }
    scheduler_.add(command, cycle);
    free_ = cycle + 1;
    writing_ = write;
    last_port_[write] = port;
    if (write) {
        ports_[port].last_write = cycle;
        command.client->answer(command.address, cycle + parameters_.port_latency);
    }
    plan();
}

} // namespace jostle
