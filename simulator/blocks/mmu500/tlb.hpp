// The MMU-500's TLBs.
#pragma once

#include "blocks/memory/arm_page_walk.hpp"
#include "blocks/memory/set_associative.hpp"

namespace jostle {

// The owner of a translation. Where entries are not tagged by stream, `stream` is zero.
struct Requester {
    std::uint16_t stream;
    std::uint8_t bank;
    std::uint8_t vmid;

    bool operator==(const Requester &other) const {
        return stream == other.stream && bank == other.bank && vmid == other.vmid;
    }
};

// The entries that an invalidation removes. An absent field matches all.
struct Invalidation {
    std::optional<std::uint8_t> vmid;
    std::optional<std::uint64_t> address;
};

// A cache of translations, or of table descriptors, of any block size.
class Tlb {
public:
    Tlb(std::size_t entries, std::size_t ways, ReplacementPolicy policy, std::uint64_t seed)
        : entries_(entries, ways, policy, seed) {}

    const Translation *find(const Requester &requester, std::uint64_t address, unsigned level) {
        const Entry *entry =
            entries_.use(address >> level_shift(level), tag(requester, address, level));
        return entry != nullptr && entry->vmid == requester.vmid ? &entry->translation : nullptr;
    }

    const Translation *find(const Requester &requester, std::uint64_t address) {
        for (unsigned level = last_level; level >= coarsest_level_; level--) {
            if (const Translation *translation = find(requester, address, level)) {
                return translation;
            }
        }
        return nullptr;
    }

    // Where an entry lies.
    struct Key {
        std::uint64_t block, tag;
    };

    bool holds(const Key &key) { return entries_.peek(key.block, key.tag) != nullptr; }

    // Returns the entry that it evicts, if any.
    std::optional<Key> insert(const Requester &requester, std::uint64_t address,
                              const Translation &translation) {
        const unsigned level = translation.level;
        const std::uint64_t block = address >> level_shift(level);
        coarsest_level_ = std::min(coarsest_level_, std::max(level, 1U));
        const auto evicted = entries_.insert(block, tag(requester, address, level),
                                             {requester.vmid, block, translation});
        return evicted ? std::optional(Key{evicted->value.block, evicted->tag}) : std::nullopt;
    }

    void invalidate(const Invalidation &which) {
        entries_.remove_if([&](const Entry &entry) {
            const unsigned shift = level_shift(entry.translation.level);
            return which.vmid.value_or(entry.vmid) == entry.vmid &&
                   (!which.address || *which.address >> shift == entry.block);
        });
    }

    // A tag has 36 bits of block number, 15 of stream, 8 of bank and 2 of level.
    static std::uint64_t tag(const Requester &requester, std::uint64_t address, unsigned level) {
        return (address >> level_shift(level)) << 25 | std::uint64_t(requester.stream) << 10 |
               std::uint64_t(requester.bank) << 2 | level;
    }

private:
    struct Entry {
        std::uint8_t vmid;
        std::uint64_t block;
        Translation translation;
    };

    SetAssociative<Entry> entries_;
    unsigned coarsest_level_ = last_level;
};

} // namespace jostle
