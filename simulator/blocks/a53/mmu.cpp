// Times TLB misses, whose walks read the guest's own tables through the L2.
#include "blocks/a53/mmu.hpp"

namespace jostle {
namespace {

constexpr unsigned main_tlb_cycles = 2; // assumed

} // namespace

Mmu::Mmu(const Config &cpu, const A53Engine &engine, const Ram &ram, L2Port &l2, CpuPmu &pmu)
    : engine_(engine), ram_(ram), l2_(l2), pmu_(pmu),
      main_tlb_latency_(Clock(cpu.number("clock")).cycles(main_tlb_cycles)),
      walk_latency_(Clock(cpu.number("clock")).cycles(cpu.number("walk_cycles"))) {}

Time Mmu::translate(Side side, const Site &site, Time time) {
    const std::uint64_t address = site.address;
    const std::uint8_t level = site.level;
    if (hits(side, address, level)) {
        return time;
    }
    time += main_tlb_latency_;
    const std::uint64_t tagged = TlbRange::tagged(address, level);
    std::optional<TlbRange> range = main_.find(tagged);
    if (!range) {
        pmu_.count(side == code ? CpuPmu::code_tlb_refill : CpuPmu::data_tlb_refill, level, 1);
        time += walk_latency_;
        range = main_.refill(tagged, regime(address, level), [&](std::uint64_t at) {
            if (!ram_.contains(at, sizeof at)) {
                return std::uint64_t{0};
            }
            const L2Port::Times times = l2_.read(at, site, true, time);
            time = l2_.await(std::min(times.sent, times.answered), times.answered);
            return ram_.read<std::uint64_t>(at);
        });
    }
    micro_[side].add(*range);
    return time;
}

void Mmu::invalidate() {
    micro_[code].clear();
    micro_[data].clear();
    main_.clear();
}

// A stage is left out if it has another granule than 4 KiB, or lies under TTBR1.
TranslationRegime Mmu::regime(std::uint64_t address, unsigned level) const {
    const auto has_small_granule = [](std::uint64_t tcr) { return bits(tcr, 15, 14) == 0; };
    const std::uint64_t tcr = engine_.system(banked(sysreg::tcr, level));
    const std::uint64_t vtcr = engine_.system(sysreg::vtcr_el2);
    TranslationRegime regime;
    if (bit(engine_.system(banked(sysreg::sctlr, level)), 0) && has_small_granule(tcr) &&
        !bit(address, 55)) {
        regime.stage1 = PageTables::stage1(engine_.system(banked(sysreg::ttbr0, level)), tcr);
    }
    if (level < 2 && bit(engine_.system(sysreg::hcr_el2), 0) && has_small_granule(vtcr)) {
        regime.stage2 = PageTables::stage2(engine_.system(sysreg::vttbr_el2), vtcr);
    }
    return regime;
}

} // namespace jostle
