// Finds what held each DRAM command up, and follows those links back through a wait.
#include "blocks/memory/dram_history.hpp"

namespace jostle {
namespace {

constexpr std::size_t remembered = 1 << 13;

using Kind = DramHistory::Kind;

bool is_transfer(Kind kind) {
    return kind == Kind::read || kind == Kind::write;
}

Blame lost_row(MasterId loser) {
    return {loser,
            loser == masters::refresh ? Resource::dram_refresh : Resource::dram_row_conflict};
}

} // namespace

DramHistory::DramHistory(const Dram::Timings &timings) : timings_(timings), commands_(remembered) {}

const DramHistory::Command &DramHistory::command(std::uint64_t number) const {
    return commands_[number % remembered];
}

void DramHistory::note(Kind kind, MasterId master, unsigned bank, std::uint64_t row,
                       DramCycle cycle) {
    const MasterId loser = row_loser(master, bank, row);
    const Command next{cycle, blocker_of(kind, bank, cycle), master,
                       kind == Kind::precharge ? precharge_loser(loser, bank) : loser, kind};
    commands_[++count_ % remembered] = next;
    last_in_bank_[bank] = count_;
    last_activate_ = kind == Kind::activate ? count_ : last_activate_;
    std::vector<OwnRow> &rows = own_rows_[bank];
    if (kind == Kind::precharge) {
        for (OwnRow &own : rows) {
            const bool closes =
                own.closed_by == masters::nobody || (own.master == master && own.row != row);
            own.closed_by = closes ? master : own.closed_by;
        }
    } else if (is_transfer(kind)) {
        last_transfer_ = count_;
        const auto own = std::find_if(rows.begin(), rows.end(),
                                      [&](const OwnRow &each) { return each.master == master; });
        (own != rows.end() ? *own : rows.emplace_back()) = {master, masters::nobody, row};
    }
}

void DramHistory::note_refresh(DramCycle from, DramCycle to) {
    const Command next{std::max(from, command(count_).cycle), last_transfer_};
    commands_[++count_ % remembered] = next;
    last_transfer_ = count_;
    last_in_bank_.fill(count_);
    refresh_end_ = to;
    for (std::vector<OwnRow> &rows : own_rows_) {
        for (OwnRow &own : rows) {
            own.closed_by = masters::refresh;
        }
    }
}

// A command that goes as soon as its bank allows was held up there. Otherwise it waited for the data
// bus, or for the scheduler to turn to its direction.
std::uint64_t DramHistory::blocker_of(Kind kind, unsigned bank, DramCycle cycle) const {
    const Command &before = command(last_in_bank_[bank]);
    DramCycle allowed = before.cycle;
    if (before.kind == Kind::refresh) {
        allowed = refresh_end_;
    } else if (before.kind == Kind::precharge) {
        allowed += timings_.precharge;
    } else if (before.kind == Kind::activate) {
        allowed += is_transfer(kind) ? timings_.activate : timings_.row_open;
    } else if (kind == Kind::precharge) {
        allowed +=
            before.kind == Kind::write
                ? timings_.write_to_precharge
                : std::max(timings_.read_to_precharge,
                           timings_.row_open - std::min(timings_.row_open, timings_.activate));
    }
    if (cycle <= allowed) {
        return last_in_bank_[bank];
    }
    const bool follows_activate =
        kind == Kind::activate && cycle <= command(last_activate_).cycle + timings_.four_activates;
    return follows_activate ? std::max(last_activate_, last_transfer_) : last_transfer_;
}

MasterId DramHistory::row_loser(MasterId master, unsigned bank, std::uint64_t row) const {
    for (const OwnRow &own : own_rows_[bank]) {
        if (own.master == master && own.row == row && own.closed_by != masters::nobody) {
            return own.closed_by;
        }
    }
    return master;
}

// After a refresh a bank needs no precharge, unless somebody has opened a row in it since.
MasterId DramHistory::precharge_loser(MasterId row_loser, unsigned bank) const {
    return row_loser == masters::refresh ? command(last_in_bank_[bank]).master : row_loser;
}

// The time between two commands, as one who waits for `master` sees it.
Blame DramHistory::blame(const Command &earlier, const Command &later, MasterId master,
                         bool write) {
    if (!is_transfer(earlier.kind)) {
        return lost_row(earlier.master == master ? earlier.row_loser : earlier.master);
    }
    if (later.kind == Kind::precharge) {
        return lost_row(earlier.master);
    }
    if (is_transfer(later.kind) && later.kind != earlier.kind) {
        const Command &opposite = (earlier.kind == Kind::write) != write ? earlier : later;
        return {opposite.master != master ? opposite.master
                : &opposite == &earlier   ? later.master
                                          : earlier.master,
                Resource::dram_turnaround};
    }
    return {earlier.master, Resource::dram_queue};
}

Waits DramHistory::explain(MasterId master, bool write, const End &end, DramCycle wait) const {
    Waits waits;
    const DramCycle start = end.cycle - std::min(end.cycle, wait);
    Command later{end.cycle, end.command, master, master, write ? Kind::write : Kind::read};
    while (later.cycle > start && later.blocker != 0 && count_ - later.blocker < remembered) {
        const Command &earlier = command(later.blocker);
        const DramCycle from = std::clamp(earlier.cycle, start, later.cycle);
        waits.add(blame(earlier, later, master, write), later.cycle - from);
        later = earlier;
        later.cycle = from;
    }
    if (waits.total() == 0) {
        waits.add({master, Resource::dram_queue}, wait);
    }
    return waits;
}

Waits DramHistory::explain(MasterId master, const Forecast &read, DramCycle wait) const {
    const Command &in_bank = command(last_in_bank_[read.bank]);
    const bool is_refreshing = read.is_refresh_due || in_bank.kind == Kind::refresh;
    const DramCycle opening = timings_.activate + (is_refreshing ? 0 : timings_.precharge);
    const DramCycle own_row = read.is_row_hit ? 0 : std::min(wait, opening);
    const bool is_bank_busy = !read.is_row_hit || !is_transfer(in_bank.kind);
    const Command own{0, 0, master, master, read.is_row_hit ? Kind::read : Kind::precharge};
    Waits waits;
    const MasterId loser = row_loser(master, read.bank, read.row);
    const DramCycle activating = std::min(own_row, timings_.activate);
    waits.add(lost_row(loser), activating);
    waits.add(lost_row(precharge_loser(loser, read.bank)), own_row - activating);
    waits.add(is_refreshing
                  ? lost_row(masters::refresh)
                  : blame(is_bank_busy ? in_bank : command(last_transfer_), own, master, false),
              wait - own_row);
    return waits;
}

} // namespace jostle
