// What the L2 would hold if one core had it to itself. It tells the misses that others cause from
// those that the core has anyway.
#pragma once

#include <optional>

#include "blocks/accounting/waits.hpp"
#include "kernel/bits.hpp"
#include "kernel/random.hpp"

namespace jostle {

// Replacement is random, so an independent copy would differ from the L2 even with no other core.
// This one evicts the line that the L2 did if it can, and else one that the L2 has lost. Each line
// is still as likely to go, and every line of the core's in the L2 is here too.
class L2Shadow {
public:
    L2Shadow(MasterId core, std::size_t lines, std::size_t ways)
        : core_(core), ways_(ways), slots_(lines), rivals_(lines / ways, masters::nobody) {}

    MasterId core() const { return core_; }

    // Returns who evicted the line, or nobody if the core would not find it either.
    MasterId evictor_of(std::uint64_t line) {
        const Slot *slot = find(line);
        return slot != nullptr ? slot->evictor : MasterId(masters::nobody);
    }

    // Notes that `core` has put the line in the L2, in place of `dropped`.
    void add(MasterId core, std::uint64_t line, std::optional<std::uint64_t> dropped) {
        MasterId &rival = rivals_[modulo(line, rivals_.size())];
        rival = core != core_ ? core : rival;
        Slot *lost = dropped ? find(*dropped) : nullptr;
        if (lost != nullptr) {
            lost->evictor = rival; // the core evicts its own line early if others fill the set
        }
        if (core == core_) {
            Slot *slot = find(line);
            slot = slot != nullptr ? slot : find(line, empty);
            *(slot != nullptr ? slot : lost != nullptr ? lost : choose_lost(line)) = {line};
        }
    }

    void remove(std::uint64_t line) {
        if (Slot *slot = find(line)) {
            *slot = {};
        }
    }

private:
    static constexpr std::uint64_t empty = ~0ULL;

    struct Slot {
        std::uint64_t line = empty;
        MasterId evictor = masters::nobody;
    };

    Slot *set_of(std::uint64_t line) { return &slots_[modulo(line, rivals_.size()) * ways_]; }
    Slot *find(std::uint64_t line) { return find(line, line); }

    Slot *find(std::uint64_t index, std::uint64_t line) {
        Slot *set = set_of(index);
        Slot *slot = std::find_if(set, set + ways_, [&](Slot &each) { return each.line == line; });
        return slot != set + ways_ ? slot : nullptr;
    }

    Slot *choose_lost(std::uint64_t line) {
        Slot *set = set_of(line);
        Slot *lost_end = std::partition(
            set, set + ways_, [](const Slot &slot) { return slot.evictor != masters::nobody; });
        return set + random_() % (lost_end != set ? lost_end - set : ways_);
    }

    MasterId core_;
    std::size_t ways_;
    std::vector<Slot> slots_;
    std::vector<MasterId> rivals_; // the last other core that added to each set
    Random random_{core_};
};

} // namespace jostle
