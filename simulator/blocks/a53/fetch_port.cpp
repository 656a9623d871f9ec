// Fills the instruction cache from the L2.
#include "blocks/a53/fetch_port.hpp"

namespace jostle {

FetchPort::FetchPort(const Config &cache, Mmu &mmu, L2Port &l2, CpuPmu &pmu, std::uint64_t seed)
    : mmu_(mmu), l2_(l2), pmu_(pmu), line_(cache.number("line")),
      lines_(cache.number("l1i_size") / line_, cache.number("l1i_ways"), ReplacementPolicy::random,
             seed) {}

Time FetchPort::fetch(const CodeLocation &location, std::uint64_t physical, bool cached,
                      Time time) {
    if (!mmu_.hits(Mmu::code, location.pc, location.level)) {
        version_++;
        time = mmu_.translate(Mmu::code, {location.pc, location.pc, location.level}, time);
    }
    const std::uint64_t line = physical / line_;
    Time arrives = 0;
    if (Line *held = lines_.peek(line, line)) {
        if (held->is_used) {
            return time;
        }
        held->is_used = true;
        arrives = held->arrives;
    } else {
        const L2Port::Times times = refill(line, true, location, cached, time);
        time = times.sent;
        arrives = times.answered;
    }
    const std::uint64_t next = line + 1;
    if ((next * line_ & low_mask(page_shift)) != 0 && lines_.peek(next, next) == nullptr) {
        time = refill(next, false, location, cached, time).sent;
    }
    return l2_.await(time, arrives);
}

L2Port::Times FetchPort::refill(std::uint64_t line, bool is_used, const CodeLocation &location,
                                bool cached, Time time) {
    const L2Port::Times times =
        l2_.read(line * line_, {location.pc, location.pc, location.level}, cached, time);
    if (lines_.add(line, line, {times.answered, is_used})) {
        version_++;
    }
    pmu_.count(CpuPmu::code_refill, location.level, 1);
    return times;
}

// Invalidates the line at that address, or else all.
void FetchPort::invalidate(std::optional<std::uint64_t> physical) {
    version_++;
    if (physical) {
        lines_.remove(*physical / line_, *physical / line_);
    } else {
        lines_.remove_if([](const Line &) { return true; });
    }
}

} // namespace jostle
