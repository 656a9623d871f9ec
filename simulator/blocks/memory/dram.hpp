// The DRAM chips' timing: banks with open rows, bank groups, a shared data bus and refresh.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace jostle {

// A number of an edge of the DRAM controller's clock, or a count of its cycles.
using DramCycle = std::uint64_t;
constexpr DramCycle never = ~DramCycle(0);

// Says when the chips can take each command. It has no queue: DramScheduler chooses the commands.
class Dram {
public:
    static constexpr unsigned max_banks = 16;

    // The two highest of `bank_bits` are the bank, and any below them the bank group.
    struct Geometry {
        std::vector<std::uint64_t> bank_bits;
        std::uint64_t row_shift, burst_bytes;
    };

    // The least time between two commands, in one bank group and in different ones.
    struct Spacing {
        DramCycle same_group, other_group;
    };

    struct Timings {
        Spacing burst, write_to_read, activates;
        DramCycle four_activates, read_to_write, activate, precharge, row_open, read_to_precharge,
            write_to_precharge, refresh_interval, refresh;
    };

    Dram(const Geometry &geometry, const Timings &timings, DramCycle first_refresh);

    unsigned bank_of(std::uint64_t address) const;
    std::uint64_t row_of(std::uint64_t address) const { return address >> geometry_.row_shift; }
    bool is_open(unsigned bank, std::uint64_t row) const { return banks_[bank].row == row; }
    bool is_closed(unsigned bank) const { return banks_[bank].row == closed; }

    // Returns the first cycle for the next command that an access needs: a precharge if another row
    // is open, an activate if none is, and otherwise the read or the write itself.
    DramCycle earliest(unsigned bank, std::uint64_t row, bool write) const {
        const Bank &state = banks_[bank];
        const Group &group = groups_[group_of(bank)];
        if (state.row == row) {
            return std::max(state.next_column, group.next_column[write]);
        }
        return state.row == closed ? std::max(state.next_activate, group.next_activate)
                                   : state.next_precharge;
    }

    // Issues that command. Returns whether it was the read or the write itself.
    bool issue(unsigned bank, std::uint64_t row, bool write, DramCycle cycle);

    // Returns the first cycle for a read that arrives at `cycle`, if nothing else comes first.
    DramCycle earliest_read(unsigned bank, bool is_row_hit, DramCycle cycle) const;

    DramCycle next_refresh() const { return next_refresh_; }

    // Closes every row and refreshes all banks, for the last refresh that is due at `cycle`. Returns
    // when that was due, and when it is over.
    std::pair<DramCycle, DramCycle> refresh(DramCycle cycle);

    const Geometry &geometry() const { return geometry_; }
    const Timings &timings() const { return timings_; }

private:
    static constexpr std::uint64_t closed = ~std::uint64_t(0);

    struct Bank {
        std::uint64_t row = closed;
        DramCycle next_column = 0, next_precharge = 0, next_activate = 0;
    };
    struct Group {
        std::array<DramCycle, 2> next_column{}; // for a read and for a write
        DramCycle next_activate = 0;
    };

    void activate(unsigned bank, std::uint64_t row, DramCycle cycle);
    void transfer(unsigned bank, bool write, DramCycle cycle);
    static unsigned group_of(unsigned bank) { return bank / 4; }
    static DramCycle spacing(const Spacing &spacing, unsigned bank, unsigned group) {
        return group_of(bank) == group ? spacing.same_group : spacing.other_group;
    }

    Geometry geometry_;
    Timings timings_;
    DramCycle next_refresh_;
    std::array<Bank, max_banks> banks_{};
    std::array<Group, max_banks / 4> groups_{};
    std::array<DramCycle, 4> window_ends_{}; // when each of the last four activates leaves tFAW
    std::uint64_t activates_ = 0;
};

} // namespace jostle
