// The DRAM controller's read and write queues, and the order in which it serves them (AMD UG1085,
// chapter 17; UG1087, DDRC's SCHED, PERFHPR1, PERFLPR1 and PERFWR1).
#pragma once

#include <memory>

#include "blocks/memory/dram_history.hpp"

namespace jostle {

// Whatever sends bursts to the DRAM controller.
class DramClient {
public:
    // Says when the answer for one DRAM burst leaves the controller's port.
    virtual void answer(std::uint64_t address, DramCycle cycle) = 0;

protected:
    ~DramClient() = default;
};

// A read or a write of one DRAM burst, or of a part of one.
struct DramCommand {
    enum Queue : std::uint8_t { low_priority_reads, high_priority_reads, writes };

    DramClient *client;
    std::uint64_t address;
    DramCycle arrival;
    DramCycle deadline; // when a command of variable priority goes before all others, or `never`
    std::uint16_t bytes;
    std::uint8_t bank, qos;
    Queue queue;
    MasterId master = masters::nobody;

    bool is_write() const { return queue == writes; }
};

// The scheduler serves either reads or writes, and stays with them until none is left or the others
// are more urgent. Writes that interrupt reads go on only while they are urgent. In each bank it
// takes the highest priority, then a row hit, then the oldest.
class DramScheduler {
public:
    // A queue that has not been served for `starvation` is critical for its next `run` commands.
    struct QueueLimits {
        std::uint64_t entries;
        DramCycle starvation;
        std::uint64_t run;
    };
    struct Parameters {
        std::array<QueueLimits, 3> queues; // in the order of DramCommand::Queue
        DramCycle idle_gap;                // from the last read command, before it turns to writes
        DramCycle read_latency;            // from a read command to its answer
    };

    DramScheduler(Dram dram, const Parameters &parameters);

    bool has_room(const DramCommand &command) const {
        return queues_[command.queue].size < parameters_.queues[command.queue].entries;
    }
    void add(const DramCommand &command, DramCycle cycle);

    // Returns the cycle of the next step, which is `never` while the queues are empty.
    DramCycle next_cycle() const { return next_.cycle; }

    // Takes that step. Returns whether it freed an entry.
    bool step();

    const Dram &dram() const { return dram_; }
    const Parameters &parameters() const { return parameters_; }
    // Only a run with accounting has one.
    const DramHistory &history() const { return *history_; }

private:
    struct Queue {
        std::uint64_t size = 0;
        std::uint64_t critical_run = 0; // how many more commands it is critical for
        DramCycle waiting_since = 0;
    };
    // One bank's reads, or its writes, from the oldest on.
    struct BankQueue {
        std::vector<DramCommand> commands;
        std::size_t chosen = 0;
    };
    // The reads, or the writes.
    struct Direction {
        std::array<BankQueue, Dram::max_banks> banks;
        unsigned busy_banks = 0;  // a bit for each bank that has commands
        unsigned expired = 0;     // how many commands are past their deadline
        unsigned prioritised = 0; // how many have a deadline or a high priority
    };
    struct Step {
        enum Kind : std::uint8_t { refresh, promote, turn, command };
        DramCycle cycle;
        Kind kind;
        unsigned bank;
    };

    void plan();
    DramCycle next_promotion() const;
    DramCycle next_turn() const;
    unsigned urgency(bool writes) const;
    unsigned priority(const DramCommand &command) const;
    void choose(BankQueue &bank) const;
    void choose_in_all_banks();
    void promote();
    void refresh();
    bool issue(unsigned bank);
    void note_command(const DramCommand &command);
    bool combines(const DramCommand &write) const;

    Dram dram_;
    Parameters parameters_;
    std::unique_ptr<DramHistory> history_;
    std::array<Queue, 3> queues_;
    std::array<Direction, 2> directions_; // the reads, then the writes
    bool writing_ = false;
    bool has_interrupted_reads_ = false; // reads were queued when it turned to writes
    bool last_was_write_ = false;
    DramCycle now_ = 0;
    DramCycle last_read_ = 0;
    DramCycle next_deadline_ = never;
    Step next_{never, Step::command, 0};
};

} // namespace jostle
