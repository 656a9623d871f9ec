// The TCU's look-ups, prefetches and table walks.
#include "blocks/mmu500/tcu.hpp"

#include "kernel/bits.hpp"

namespace jostle {
namespace {

// The TCU's other caches are built like its macro-TLB.
SharedTlb cache_of(const Config &config, const std::string &entries, Random &random) {
    return SharedTlb({config.number(entries), config.number("macro_tlb_ways"),
                      parse_policy(config.text("macro_tlb_policy")), random()});
}

} // namespace

Tcu::Tcu(const Config &config, const Clock &clock, Target &memory, Random &random)
    : clock_(clock), memory_(memory), round_trip_(config.number("macro_tlb_latency")),
      lookup_cycles_(config.number("tcu_cycles")), prefetch_depth_(config.number("prefetch_depth")),
      macro_tlb_(cache_of(config, "macro_tlb_entries", random)),
      prefetch_buffer_(cache_of(config, "prefetch_entries", random)),
      walk_cache_(cache_of(config, "walk_cache_entries", random)),
      prefetchers_(config.number("pending_walks")) {}

Translation Tcu::translate(const Route &route, std::uint64_t address, const Attribution &who) {
    sleep_until(
        lookups_.claim(clock_.align(now()), clock_.cycles(lookup_cycles_), who, Resource::tcu) +
        round_trip_);
    if (const Translation *cached = macro_tlb_.find(who, route.requester, address)) {
        return *cached;
    }
    const std::uint64_t epoch = epoch_;
    const Translation *fetched = prefetch_buffer_.find(who, route.requester, address);
    const MasterId evictor = macro_tlb_.evictor_of(who, route.requester, address);
    const InducedMiss miss(who.waits,
                           {evictor != masters::nobody
                                ? evictor
                                : prefetch_buffer_.evictor_of(who, route.requester, address),
                            Resource::tcu},
                           now());
    const Translation translation =
        fetched != nullptr ? *fetched : walk_tables(route, address, who);
    miss.end(now());
    if (translation.fault != Translation::none || epoch != epoch_) {
        return translation;
    }
    if (route.cache_in_macro_tlb) {
        macro_tlb_.insert(who.master, route.requester, address, translation);
    }
    if (route.prefetch && translation.level == last_level) {
        for (std::uint64_t ahead = 1; ahead <= prefetch_depth_; ahead++) {
            const std::uint64_t page = address + (ahead << page_shift);
            prefetchers_.submit(
                [this, route, page, master = who.master] { prefetch(route, page, master); });
        }
    }
    return translation;
}

void Tcu::prefetch(const Route &route, std::uint64_t address, MasterId master) {
    const std::uint64_t epoch = epoch_;
    const Translation translation = walk_tables(route, address, {master});
    if (translation.fault == Translation::none && epoch == epoch_) {
        prefetch_buffer_.insert(master, route.requester, address, translation);
    }
}

Translation Tcu::walk_tables(const Route &route, std::uint64_t address, const Attribution &who) {
    const std::uint64_t epoch = epoch_;
    return walk(route.tables, address, [&](std::uint64_t where, unsigned level) -> std::uint64_t {
        if (const Translation *cached = walk_cache_.find(who, route.requester, address, level)) {
            return cached->output;
        }
        const InducedMiss miss(
            who.waits,
            {walk_cache_.evictor_of(who, route.requester, address, level), Resource::tcu}, now());
        std::uint64_t descriptor = 0;
        const Burst burst{where, reinterpret_cast<std::uint8_t *>(&descriptor), 8, false, who};
        const Response response = transport(memory_, burst, now(), &initiator_);
        if (!response.ok()) {
            stop("the SMMU walks a table at " + hex(where) + ", where there is no RAM");
        }
        sleep_until(response.time);
        miss.end(now());
        if (level != last_level && bits(descriptor, 1, 0) == 3 && epoch == epoch_) {
            walk_cache_.insert(who.master, route.requester, address,
                               {Translation::none, level, descriptor});
        }
        return descriptor;
    });
}

void Tcu::invalidate(const Invalidation &which) {
    epoch_++;
    for (SharedTlb *cache : {&macro_tlb_, &prefetch_buffer_, &walk_cache_}) {
        cache->invalidate(which);
    }
}

} // namespace jostle
