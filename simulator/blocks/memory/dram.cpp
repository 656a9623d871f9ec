// The constraints that each DRAM command puts on later ones.
#include "blocks/memory/dram.hpp"

#include "kernel/bits.hpp"

namespace jostle {
namespace {

void delay(DramCycle &earliest, DramCycle cycle) {
    earliest = std::max(earliest, cycle);
}

} // namespace

Dram::Dram(const Geometry &geometry, const Timings &timings, DramCycle first_refresh)
    : geometry_(geometry), timings_(timings), next_refresh_(first_refresh) {}

unsigned Dram::bank_of(std::uint64_t address) const {
    return gather_bits(address, geometry_.bank_bits);
}

bool Dram::issue(unsigned bank, std::uint64_t row, bool write, DramCycle cycle) {
    Bank &state = banks_[bank];
    if (state.row == row) {
        transfer(bank, write, cycle);
        return true;
    }
    if (state.row == closed) {
        activate(bank, row, cycle);
    } else {
        state.row = closed;
        state.next_activate = cycle + timings_.precharge;
    }
    return false;
}

void Dram::activate(unsigned bank, std::uint64_t row, DramCycle cycle) {
    banks_[bank] = {row, cycle + timings_.activate, cycle + timings_.row_open, 0};
    window_ends_[activates_++ % 4] = cycle + timings_.four_activates;
    for (unsigned group = 0; group < groups_.size(); group++) {
        delay(groups_[group].next_activate,
              std::max(cycle + spacing(timings_.activates, bank, group),
                       window_ends_[activates_ % 4]));
    }
}

void Dram::transfer(unsigned bank, bool write, DramCycle cycle) {
    delay(banks_[bank].next_precharge,
          cycle + (write ? timings_.write_to_precharge : timings_.read_to_precharge));
    for (unsigned group = 0; group < groups_.size(); group++) {
        const DramCycle burst = spacing(timings_.burst, bank, group);
        const DramCycle turn_around =
            write ? spacing(timings_.write_to_read, bank, group) : timings_.read_to_write;
        delay(groups_[group].next_column[write], cycle + burst);
        delay(groups_[group].next_column[!write], cycle + std::max(burst, turn_around));
    }
}

DramCycle Dram::earliest_read(unsigned bank, bool is_row_hit, DramCycle cycle) const {
    const Bank &state = banks_[bank];
    if (cycle >= next_refresh_) {
        const DramCycle due = cycle - (cycle - next_refresh_) % timings_.refresh_interval;
        return std::max(cycle, due + timings_.refresh) + (is_row_hit ? 0 : timings_.activate);
    }
    if (state.row == closed) {
        const DramCycle opens =
            is_row_hit ? state.next_activate : std::max(cycle, state.next_activate);
        delay(cycle, opens + timings_.activate);
    } else if (is_row_hit) {
        delay(cycle, state.next_column);
    } else {
        cycle = std::max(cycle, state.next_precharge) + timings_.precharge + timings_.activate;
    }
    return std::max(cycle, groups_[group_of(bank)].next_column[0]);
}

std::pair<DramCycle, DramCycle> Dram::refresh(DramCycle cycle) {
    const DramCycle due = cycle - (cycle - next_refresh_) % timings_.refresh_interval;
    DramCycle start = due;
    for (const Bank &bank : banks_) {
        const DramCycle closes = std::max(next_refresh_, bank.next_precharge) + timings_.precharge;
        delay(start, bank.row == closed ? bank.next_activate : closes);
    }
    banks_.fill({closed, 0, 0, start + timings_.refresh});
    // A refresh that leaves no time to open a row and use it would stop all traffic for ever.
    next_refresh_ =
        std::max(due + timings_.refresh_interval, start + timings_.refresh + timings_.activate + 1);
    return {due, start + timings_.refresh};
}

} // namespace jostle
