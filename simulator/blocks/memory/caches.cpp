// Refills, evictions, coherence and maintenance of a cluster's data caches.
#include "blocks/memory/caches.hpp"

#include "blocks/accounting/accounting.hpp"

namespace jostle {

Caches::Caches(const Geometry &geometry, Random &random)
    : line_shift_(__builtin_ctzll(geometry.line)) {
    for (unsigned core = 0; core < geometry.cores; core++) {
        caches_.emplace_back(geometry.l1_size / geometry.line, geometry.l1_ways,
                             ReplacementPolicy::random, random());
        if (account_of(core) != nullptr) {
            shadows_.emplace_back(core, geometry.l2_size / geometry.line, geometry.l2_ways);
        }
    }
    seed_ = random();
    caches_.emplace_back(geometry.l2_size / geometry.line, geometry.l2_ways,
                         ReplacementPolicy::random, seed_);
}

Caches::Traffic Caches::access(const CodeLocation &location, std::uint64_t address, bool write) {
    const std::uint64_t line = address >> line_shift_;
    Cache &l1 = caches_[location.core];
    Traffic traffic;
    Line *state = l1.peek(line, line);
    if (state == nullptr) {
        traffic = refill(location.core, line);
        state = l1.peek(line, line);
    }
    if (state->stale) {
        stop("the cached copy of " + hex(address) +
             " is older than what a DMA master wrote there; invalidate it after the transfer");
    }
    traffic.was_prefetched = state->prefetched;
    state->prefetched = false;
    if (write) {
        if (!traffic.fill && (!state->dirty || state->shared)) {
            for (Cache &other : caches_) {
                traffic.reached_l2 |= &other != &l1 && other.remove(line, line).has_value();
            }
        }
        *state = Line::stored_at(location);
    }
    return traffic;
}

// Brings a line into a core's L1. At most one copy of a line is dirty, and that is the newest.
Caches::Traffic Caches::refill(unsigned core, std::uint64_t line) {
    Traffic traffic{true, true, true, std::nullopt, std::nullopt};
    Line state{};
    for (Cache &holder : caches_) {
        if (Line *copy = holder.peek(line, line)) {
            traffic.fill = false;
            state = state.dirty ? state : *copy;
            copy->dirty = false;
        }
    }
    state.shared = !traffic.fill;
    state.prefetched = false;
    if (state.shared) {
        l2().remove(line, line);
    }
    if (L2Shadow *shadow = shadow_of(core)) {
        traffic.evictor = shadow->evictor_of(line);
        shadow->remove(line);
    }
    if (const auto evicted = caches_[core].add(line, line, state)) {
        if (evicted->value.dirty) {
            traffic.dirty_eviction = evicted->tag << line_shift_;
        }
        if (Line *l2_copy = l2().peek(evicted->tag, evicted->tag)) {
            *l2_copy = l2_copy->dirty ? *l2_copy : evicted->value;
        } else {
            add_to_l2(core, evicted->tag, evicted->value, traffic);
        }
    }
    return traffic;
}

// Sets the traffic's write-back if a dirty line has to leave. That write is the work of the core that
// dirtied the line, unless it is a watched one, which would have kept the line if it were alone.
void Caches::add_to_l2(unsigned core, std::uint64_t line, const Line &state, Traffic &traffic) {
    const auto dropped = l2().add(line, line, state);
    if (dropped && dropped->value.dirty) {
        traffic.write_back = dropped->tag << line_shift_;
        traffic.writer = shadow_of(dropped->value.core) != nullptr ? core : dropped->value.core;
    }
    for (L2Shadow &shadow : shadows_) {
        shadow.add(core, line, dropped ? std::optional(dropped->tag) : std::nullopt);
    }
}

L2Shadow *Caches::shadow_of(unsigned core) {
    for (L2Shadow &shadow : shadows_) {
        if (shadow.core() == core) {
            return &shadow;
        }
    }
    return nullptr;
}

void Caches::remove_from_shadows(std::uint64_t line) {
    for (L2Shadow &shadow : shadows_) {
        shadow.remove(line);
    }
}

Caches::Traffic Caches::prefetch(unsigned core, std::uint64_t address) {
    if (is_in_l1(core, address)) {
        return {};
    }
    const std::uint64_t line = address >> line_shift_;
    const Traffic traffic = refill(core, line);
    caches_[core].peek(line, line)->prefetched = true;
    return traffic;
}

Caches::Traffic Caches::read_into_l2(unsigned core, std::uint64_t address) {
    const std::uint64_t line = address >> line_shift_;
    Traffic traffic;
    traffic.reached_l2 = traffic.is_read_into_l2 = true;
    traffic.fill = std::none_of(caches_.rbegin(), caches_.rend(),
                                [&](Cache &cache) { return cache.peek(line, line) != nullptr; });
    if (traffic.fill) {
        if (L2Shadow *shadow = shadow_of(core)) {
            traffic.evictor = shadow->evictor_of(line);
        }
        add_to_l2(core, line, {}, traffic);
    }
    return traffic;
}

Caches::Traffic Caches::overwrite(const CodeLocation &location, std::uint64_t address,
                                  bool allocates) {
    const std::uint64_t line = address >> line_shift_;
    Traffic traffic;
    traffic.reached_l2 = traffic.is_streamed = true;
    traffic.is_written_around = !allocates && l2().peek(line, line) == nullptr;
    for (Cache &cache : caches_) {
        cache.remove(line, line);
    }
    if (traffic.is_written_around) {
        traffic.write_back = line << line_shift_;
    } else {
        add_to_l2(location.core, line, Line::stored_at(location), traffic);
    }
    return traffic;
}

Caches::Traffic Caches::clean(std::uint64_t address, bool invalidate) {
    const std::uint64_t line = address >> line_shift_;
    Traffic traffic;
    if (invalidate) {
        remove_from_shadows(line);
    }
    for (Cache &cache : caches_) {
        if (Line *state = cache.peek(line, line)) {
            traffic.reached_l2 = true;
            if (state->dirty) {
                traffic.write_back = line << line_shift_;
            }
            state->dirty = false;
            if (invalidate) {
                cache.remove(line, line);
            }
        }
    }
    return traffic;
}

void Caches::bypass(const std::string &master, std::uint64_t address, std::uint64_t length,
                    bool write) {
    if (external_cache_) {
        external_cache_(master, address, length, write);
    }
    const std::uint64_t last = (address + length - 1) >> line_shift_;
    for (std::uint64_t line = address >> line_shift_; line <= last; line++) {
        for (Cache &cache : caches_) {
            Line *state = cache.peek(line, line);
            if (state != nullptr && state->dirty) {
                stop(master + (write ? " writes " : " reads ") + hex(line << line_shift_) +
                         " past the caches, where it is dirty; clean it to memory first",
                     {{"last stored to it", state->last_store()}});
            }
            if (state != nullptr && write) {
                state->stale = true;
            }
        }
    }
}

bool Caches::snoop(std::uint64_t address, std::uint64_t length, bool write) {
    bool held_all = true;
    const std::uint64_t last = (address + length - 1) >> line_shift_;
    for (std::uint64_t line = address >> line_shift_; line <= last; line++) {
        bool held = false;
        if (write) {
            remove_from_shadows(line);
        }
        for (Cache &cache : caches_) {
            held |=
                write ? cache.remove(line, line).has_value() : cache.peek(line, line) != nullptr;
        }
        held_all &= held;
    }
    return held_all;
}

} // namespace jostle
