// Chooses the DRAM controller's next command. It skips the cycles in which nothing can happen.
#include "blocks/memory/dram_scheduler.hpp"

#include <utility>

#include "blocks/accounting/accounting.hpp"

namespace jostle {
namespace {

constexpr DramCycle expired = 0; // replaces a deadline that has passed

bool is_prioritised(const DramCommand &command) {
    return command.deadline != never || command.queue == DramCommand::high_priority_reads;
}

} // namespace

DramScheduler::DramScheduler(Dram dram, const Parameters &parameters)
    : dram_(std::move(dram)), parameters_(parameters),
      history_(accounting != nullptr ? std::make_unique<DramHistory>(dram_.timings()) : nullptr) {}

void DramScheduler::add(const DramCommand &command, DramCycle cycle) {
    now_ = std::max(now_, cycle);
    if (next_.cycle == never && dram_.next_refresh() <= now_) {
        refresh();
    }
    if (command.is_write() && combines(command)) {
        return;
    }
    Queue &queue = queues_[command.queue];
    if (queue.size++ == 0) {
        queue.waiting_since = now_;
    }
    Direction &direction = directions_[command.is_write()];
    BankQueue &bank = direction.banks[command.bank];
    bank.commands.push_back(command);
    if (command.deadline != never) {
        bank.commands.back().deadline = std::max(command.deadline, expired + 1);
        next_deadline_ = std::min(next_deadline_, command.deadline);
    }
    direction.busy_banks |= 1U << command.bank;
    direction.prioritised += is_prioritised(command) ? 1 : 0;
    choose(bank);
    plan();
}

// Returns whether a write of a part of a burst joins a queued write of the same burst.
bool DramScheduler::combines(const DramCommand &write) const {
    const std::uint64_t burst = dram_.geometry().burst_bytes;
    const auto &queued = directions_[1].banks[write.bank].commands;
    return write.bytes < burst &&
           std::any_of(queued.rbegin(), queued.rend(), [&](const DramCommand &other) {
               return (other.address ^ write.address) < burst;
           });
}

bool DramScheduler::step() {
    now_ = next_.cycle;
    bool freed = false;
    switch (next_.kind) {
    case Step::refresh:
        refresh();
        choose_in_all_banks();
        break;
    case Step::promote:
        promote();
        break;
    case Step::turn:
        writing_ = !writing_;
        has_interrupted_reads_ = directions_[0].busy_banks != 0;
        break;
    case Step::command:
        freed = issue(next_.bank);
    }
    plan();
    return freed;
}

// Finds the next step. Of commands that can go in one cycle, the highest priority goes first, and
// then the oldest.
void DramScheduler::plan() {
    if ((directions_[0].busy_banks | directions_[1].busy_banks) == 0) {
        writing_ = false;
        next_.cycle = never;
        return;
    }
    next_ = {std::max(now_, dram_.next_refresh()), Step::refresh, 0};
    if (const DramCycle cycle = std::max(now_, next_promotion()); cycle < next_.cycle) {
        next_ = {cycle, Step::promote, 0};
    }
    if (const DramCycle cycle = std::max(now_, next_turn()); cycle < next_.cycle) {
        next_ = {cycle, Step::turn, 0};
    }
    const Direction &direction = directions_[writing_];
    const DramCommand *best = nullptr;
    for (unsigned banks = direction.busy_banks; banks != 0; banks &= banks - 1) {
        const unsigned bank = __builtin_ctz(banks);
        const DramCommand &command = direction.banks[bank].commands[direction.banks[bank].chosen];
        const DramCycle cycle =
            std::max(now_, dram_.earliest(bank, dram_.row_of(command.address), writing_));
        if (cycle < next_.cycle || (cycle == next_.cycle && best != nullptr &&
                                    std::pair(priority(command), best->arrival) >
                                        std::pair(priority(*best), command.arrival))) {
            next_ = {cycle, Step::command, bank};
            best = &command;
        }
    }
}

// Returns when a queue next becomes critical, or a command reaches its deadline.
DramCycle DramScheduler::next_promotion() const {
    DramCycle cycle = next_deadline_;
    for (std::size_t index = 0; index < queues_.size(); index++) {
        if (const Queue &queue = queues_[index]; queue.size != 0 && queue.critical_run == 0) {
            cycle = std::min(cycle, queue.waiting_since + parameters_.queues[index].starvation);
        }
    }
    return cycle;
}

void DramScheduler::promote() {
    for (std::size_t index = 0; index < queues_.size(); index++) {
        Queue &queue = queues_[index];
        if (queue.size != 0 && queue.critical_run == 0 &&
            queue.waiting_since + parameters_.queues[index].starvation <= now_) {
            queue.critical_run = parameters_.queues[index].run;
        }
    }
    if (next_deadline_ <= now_) {
        next_deadline_ = never;
        for (Direction &direction : directions_) {
            direction.expired = 0;
            for (BankQueue &bank : direction.banks) {
                for (DramCommand &command : bank.commands) {
                    if (command.deadline <= now_) {
                        command.deadline = expired;
                        direction.expired++;
                    } else {
                        next_deadline_ = std::min(next_deadline_, command.deadline);
                    }
                }
            }
        }
    }
    if (directions_[0].prioritised + directions_[1].prioritised != 0) {
        choose_in_all_banks();
    }
}

DramCycle DramScheduler::next_turn() const {
    if (directions_[!writing_].busy_banks == 0) {
        return never;
    }
    if (directions_[writing_].busy_banks == 0) {
        return writing_ ? now_ : last_read_ + parameters_.idle_gap;
    }
    if (writing_ && has_interrupted_reads_ && urgency(true) == 0) {
        return now_;
    }
    return urgency(!writing_) > urgency(writing_) ? now_ : never;
}

unsigned DramScheduler::urgency(bool writes) const {
    if (directions_[writes].expired != 0) {
        return 2;
    }
    const std::uint64_t run = writes ? queues_[DramCommand::writes].critical_run
                                     : queues_[DramCommand::low_priority_reads].critical_run +
                                           queues_[DramCommand::high_priority_reads].critical_run;
    return run != 0 ? 1 : 0;
}

// High-priority reads go before the other reads, unless those are critical.
unsigned DramScheduler::priority(const DramCommand &command) const {
    if (command.deadline == expired) {
        return 3;
    }
    if (command.queue == DramCommand::high_priority_reads) {
        return 1;
    }
    return queues_[command.queue].critical_run != 0 ? 2 : 0;
}

void DramScheduler::choose(BankQueue &bank) const {
    bank.chosen = 0;
    unsigned best = 0;
    for (std::size_t index = 0; index < bank.commands.size(); index++) {
        const DramCommand &command = bank.commands[index];
        const bool is_hit = dram_.is_open(command.bank, dram_.row_of(command.address));
        if (directions_[command.is_write()].prioritised == 0) {
            if (is_hit) {
                bank.chosen = index;
                return;
            }
        } else if (const unsigned rank = 2 * priority(command) + is_hit; rank > best) {
            bank.chosen = index;
            best = rank;
        }
    }
}

void DramScheduler::choose_in_all_banks() {
    for (Direction &direction : directions_) {
        for (BankQueue &bank : direction.banks) {
            choose(bank);
        }
    }
}

void DramScheduler::refresh() {
    const auto [due, end] = dram_.refresh(now_);
    if (history_) {
        history_->note_refresh(due, end);
    }
}

void DramScheduler::note_command(const DramCommand &command) {
    using Kind = DramHistory::Kind;
    const std::uint64_t row = dram_.row_of(command.address);
    const Kind kind = dram_.is_open(command.bank, row) ? (writing_ ? Kind::write : Kind::read)
                      : dram_.is_closed(command.bank)  ? Kind::activate
                                                       : Kind::precharge;
    history_->note(kind, command.master, command.bank, row, now_);
}

// Issues the next command for a bank's chosen entry. Returns whether that completed the entry.
bool DramScheduler::issue(unsigned bank) {
    Direction &direction = directions_[writing_];
    BankQueue &queued = direction.banks[bank];
    const DramCommand command = queued.commands[queued.chosen];
    if (history_) {
        note_command(command);
    }
    if (!dram_.issue(bank, dram_.row_of(command.address), writing_, now_)) {
        choose(directions_[0].banks[bank]);
        choose(directions_[1].banks[bank]);
        return false;
    }
    queued.commands.erase(queued.commands.begin() + std::ptrdiff_t(queued.chosen));
    if (queued.commands.empty()) {
        direction.busy_banks &= ~(1U << bank);
    }
    direction.expired -= command.deadline == expired ? 1 : 0;
    direction.prioritised -= is_prioritised(command) ? 1 : 0;

    Queue &queue = queues_[command.queue];
    const bool was_critical = queue.critical_run != 0;
    queue.waiting_since = now_;
    queue.critical_run = --queue.size != 0 && was_critical ? queue.critical_run - 1 : 0;
    if (was_critical && queue.critical_run == 0 && direction.prioritised != 0) {
        choose_in_all_banks();
    } else {
        choose(queued);
    }
    if (std::exchange(last_was_write_, writing_) && !writing_) {
        queues_[DramCommand::writes].waiting_since =
            now_; // a turn-around does not count as starvation
    }
    if (!writing_) {
        last_read_ = now_;
        command.client->answer(command.address, now_ + parameters_.read_latency);
    }
    return true;
}

} // namespace jostle
