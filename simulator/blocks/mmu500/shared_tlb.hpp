// A TLB that several masters use, with what it would hold if a watched one had it to itself.
#pragma once

#include <map>
#include <unordered_map>
#include <utility>

#include "blocks/accounting/accounting.hpp"
#include "blocks/mmu500/tlb.hpp"

namespace jostle {

// A TLB that can say whose fault a miss is. Without accounting it is only the TLB.
class SharedTlb {
public:
    explicit SharedTlb(Tlb tlb) : tlb_(std::move(tlb)) {
        if (accounting != nullptr) {
            empty_ = tlb_;
        }
    }

    // With a `level`, it finds only a descriptor of that level.
    template <typename... Level>
    const Translation *find(const Attribution &who, const Requester &requester,
                            std::uint64_t address, Level... level) {
        const Translation *found = tlb_.find(requester, address, level...);
        if (who.waits != nullptr && found != nullptr) {
            Tlb &shadow = shadow_of(who.master);
            if (shadow.find(requester, address, level...) == nullptr) {
                shadow.insert(requester, address, *found);
            }
        }
        return found;
    }

    // After a miss, returns who caused it, or nobody if the master would have missed alone too.
    template <typename... Level>
    MasterId evictor_of(const Attribution &who, const Requester &requester, std::uint64_t address,
                        Level... level) {
        const Translation *alone = who.waits != nullptr
                                       ? shadow_of(who.master).find(requester, address, level...)
                                       : nullptr;
        if (alone == nullptr) {
            return masters::nobody;
        }
        const auto found = evictors_.find(Tlb::tag(requester, address, alone->level));
        return found != evictors_.end() ? found->second : invalidator_;
    }

    void insert(MasterId master, const Requester &requester, std::uint64_t address,
                const Translation &translation) {
        const auto evicted = tlb_.insert(requester, address, translation);
        if (!empty_) {
            return;
        }
        const bool is_watched = accounting->watches(master);
        if (master != latest_) {
            rival_ = std::exchange(latest_, master);
        }
        if (evicted) { // a master evicts its own entry early if others have filled the TLB
            const bool is_own = is_watched && shadow_of(master).holds(*evicted);
            evictors_[evicted->tag] = is_own ? rival_ : master;
        }
        if (is_watched) {
            evictors_.erase(Tlb::tag(requester, address, translation.level));
            shadow_of(master).insert(requester, address, translation);
        }
    }

    void invalidate(const Invalidation &which) {
        tlb_.invalidate(which);
        invalidator_ = empty_ ? accounting->register_writer : invalidator_;
    }

private:
    Tlb &shadow_of(MasterId master) {
        // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a watched master implies accounting
        return shadows_.try_emplace(master, *empty_).first->second;
    }

    Tlb tlb_;
    std::optional<Tlb> empty_;
    std::map<MasterId, Tlb> shadows_;
    std::unordered_map<std::uint64_t, MasterId> evictors_;        // by tag
    MasterId latest_ = masters::nobody, rival_ = masters::nobody; // the last two that inserted
    MasterId invalidator_ = masters::nobody;
};

} // namespace jostle
