// A set-associative array, which every cache and TLB of the board is made from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel/random.hpp"

namespace jostle {

enum class Policy { lru, round_robin, random };

inline Policy policy_named(const std::string &name) {
    if (name == "lru") {
        return Policy::lru;
    }
    if (name == "round-robin") {
        return Policy::round_robin;
    }
    if (name == "random") {
        return Policy::random;
    }
    throw std::invalid_argument("unknown replacement policy " + name);
}

// `index` chooses the set and `tag` names the entry within the whole array.
template <typename Value>
class SetAssociative {
public:
    struct Entry {
        std::uint64_t tag;
        Value value;
    };

    SetAssociative(std::size_t entries, std::size_t ways, Policy policy, std::uint64_t seed)
        : ways_(ways), sets_(entries / ways), policy_(policy), random_(seed), tags_(entries, empty),
          values_(entries), ages_(entries) {}

    // Looks without counting as a use, as a snoop does.
    Value *peek(std::uint64_t index, std::uint64_t tag) {
        const auto slot = slot_of(index, tag);
        return slot ? &values_[*slot] : nullptr;
    }

    Value *use(std::uint64_t index, std::uint64_t tag) {
        const auto slot = slot_of(index, tag);
        if (slot && policy_ == Policy::lru) {
            ages_[*slot] = ++clock_;
        }
        return slot ? &values_[*slot] : nullptr;
    }

    // Returns the entry that had to go, if the set was full.
    std::optional<Entry> insert(std::uint64_t index, std::uint64_t tag, const Value &value) {
        std::optional<Entry> evicted;
        auto slot = slot_of(index, tag);
        if (!slot) {
            slot = slot_of(index, empty);
        }
        if (!slot) {
            slot = victim(index);
            evicted = Entry{tags_[*slot], values_[*slot]};
        }
        tags_[*slot] = tag;
        values_[*slot] = value;
        if (policy_ != Policy::random) {
            ages_[*slot] = ++clock_;
        }
        return evicted;
    }

    std::optional<Value> remove(std::uint64_t index, std::uint64_t tag) {
        const auto slot = slot_of(index, tag);
        if (!slot) {
            return std::nullopt;
        }
        tags_[*slot] = empty;
        return values_[*slot];
    }

    template <typename Predicate>
    void remove_if(Predicate matches) {
        for (std::size_t slot = 0; slot < tags_.size(); slot++) {
            if (tags_[slot] != empty && matches(values_[slot])) {
                tags_[slot] = empty;
            }
        }
    }

private:
    static constexpr std::uint64_t empty = ~0ULL;

    std::size_t first_slot(std::uint64_t index) const {
        const bool is_power_of_two = (sets_ & (sets_ - 1)) == 0; // a division is slow
        return (is_power_of_two ? index & (sets_ - 1) : index % sets_) * ways_;
    }

    std::optional<std::size_t> slot_of(std::uint64_t index, std::uint64_t tag) const {
        const std::size_t first = first_slot(index);
        for (std::size_t slot = first; slot < first + ways_; slot++) {
            if (tags_[slot] == tag) {
                return slot;
            }
        }
        return std::nullopt;
    }

    // An age is the last use under LRU and the insertion under round-robin.
    std::size_t victim(std::uint64_t index) {
        if (policy_ == Policy::random) {
            return first_slot(index) + random_() % ways_;
        }
        const std::uint64_t *first = &ages_[first_slot(index)];
        return std::min_element(first, first + ways_) - ages_.data();
    }

    std::size_t ways_;
    std::size_t sets_;
    Policy policy_;
    Random random_;
    std::vector<std::uint64_t> tags_;
    std::vector<Value> values_;
    std::vector<std::uint64_t> ages_;
    std::uint64_t clock_ = 0;
};

} // namespace jostle
