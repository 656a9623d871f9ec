// The DRAM's latest commands, from which a wait is traced back to those that held it up.
#pragma once

#include "blocks/accounting/waits.hpp"
#include "blocks/memory/dram.hpp"

namespace jostle {

// Each command names the one that kept it from going earlier. A wait is the chain of those, and each
// link is charged to the master of its earlier command. So a master whose commands merely fall
// within the wait, on other banks, is not charged. Waits are given in cycles.
class DramHistory {
public:
    enum class Kind : std::uint8_t { precharge, activate, read, write, refresh };

    explicit DramHistory(const Dram::Timings &timings);

    void note(Kind kind, MasterId master, unsigned bank, std::uint64_t row, DramCycle cycle);
    void note_refresh(DramCycle from, DramCycle to);

    // The number of the latest command.
    std::uint64_t latest() const { return count_; }

    // A wait that ended in `cycle`, when `command` was the latest.
    struct End {
        std::uint64_t command;
        DramCycle cycle;
    };
    Waits explain(MasterId master, bool write, const End &end, DramCycle wait) const;

    // A read that the state of the chips will delay, even if it goes before all that is queued.
    struct Forecast {
        unsigned bank;
        std::uint64_t row;
        bool is_row_hit, is_refresh_due;
    };
    Waits explain(MasterId master, const Forecast &read, DramCycle wait) const;

private:
    struct Command {
        DramCycle cycle = 0;
        std::uint64_t blocker = 0; // the number of the command that held it up
        MasterId master = masters::refresh;
        MasterId row_loser = masters::refresh; // who made its precharge or activate necessary
        Kind kind = Kind::refresh;
    };
    // The row that one master used last in a bank, which would still be open if it were alone.
    struct OwnRow {
        MasterId master;
        MasterId closed_by;
        std::uint64_t row;
    };

    const Command &command(std::uint64_t number) const;
    std::uint64_t blocker_of(Kind kind, unsigned bank, DramCycle cycle) const;
    MasterId row_loser(MasterId master, unsigned bank, std::uint64_t row) const;
    MasterId precharge_loser(MasterId row_loser, unsigned bank) const;
    static Blame blame(const Command &earlier, const Command &later, MasterId master, bool write);

    Dram::Timings timings_;
    std::vector<Command> commands_;
    std::uint64_t count_ = 0;
    std::array<std::uint64_t, Dram::max_banks> last_in_bank_{};
    std::array<std::vector<OwnRow>, Dram::max_banks> own_rows_;
    std::uint64_t last_transfer_ = 0; // or the last refresh, if that is later
    std::uint64_t last_activate_ = 0;
    DramCycle refresh_end_ = 0;
};

} // namespace jostle
