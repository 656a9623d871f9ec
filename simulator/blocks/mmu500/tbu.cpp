// A TBU's look-ups, and its handling of misses and faults.
#include "blocks/mmu500/tbu.hpp"

namespace jostle {

Tbu::Tbu(const Config &config, unsigned number, Shared shared, Target &memory, Random &random)
    : number_(number), smmu_(shared), memory_(memory),
      latency_(shared.clock.cycles(config.number("tbu_cycles"))),
      max_misses_(config.number("pending_walks")), count_bypassed_(config.flag("count_bypassed")),
      micro_tlb_({config.number("micro_tlb_entries"), config.number("micro_tlb_entries"),
                  parse_policy(config.text("micro_tlb_policy")), random()}) {}

void Tbu::b_transport(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) {
    sleep_until(smmu_.clock.align(now() + delay.value()) + latency_);
    delay = sc_core::SC_ZERO_TIME;
    // Secure traffic obeys the secure copy of sCR0, which the boot firmware leaves in bypass.
    const Initiator &initiator = *payload.get_extension<Initiator>();
    if (initiator.secure || translate(payload, initiator.stream)) {
        memory_.b_transport(payload, delay);
    } else {
        payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    }
}

bool Tbu::translate(tlm::tlm_generic_payload &payload, std::uint16_t stream) {
    const std::uint64_t address = payload.get_address();
    const bool write = payload.is_write();
    const Route route = smmu_.registers.route(stream, address);
    if (route.kind == Route::translate || (route.kind == Route::bypass && count_bypassed_)) {
        smmu_.pmu.count(number_, SmmuPmu::access, write, stream);
    }
    if (route.kind != Route::translate) {
        return route.kind == Route::bypass;
    }
    const Translation translation = look_up(route, address, write, stream, attribution_of(payload));
    if (translation.check(write) != Translation::none) {
        smmu_.registers.record_fault(route.requester.bank, stream, address, write, translation);
        return false;
    }
    if (!translation.cacheable) {
        payload.get_extension<Initiator>()->disable_snooping(
            "the SMMU maps the page as not cacheable");
    }
    payload.set_address(translation.apply(address));
    return true;
}

Translation Tbu::look_up(const Route &route, std::uint64_t address, bool write,
                         std::uint16_t stream, const Attribution &who) {
    if (const Translation *cached = micro_tlb_.find(who, route.requester, address)) {
        return *cached;
    }
    const InducedMiss miss(
        who.waits, {micro_tlb_.evictor_of(who, route.requester, address), Resource::tbu}, now());
    const Translation translation = serve_miss(route, address, write, stream, who);
    miss.end(now());
    return translation;
}

// The wait is for a miss on the same page if there is one, and otherwise for any to end.
void Tbu::wait_for_an_answer(const Miss &miss, const Attribution &who) {
    if (who.waits == nullptr) {
        return sc_core::wait(answered_);
    }
    const bool is_shared = std::find(misses_.begin(), misses_.end(), miss) != misses_.end();
    Waits holders;
    holders.eviction = who.waits->eviction;
    for (const Miss &each : misses_) {
        holders.add({each.master, Resource::tbu}, !is_shared || each == miss ? 1 : 0);
    }
    const Time since = now();
    sc_core::wait(answered_);
    who.waits->add_like(holders, now() - since);
}

Translation Tbu::serve_miss(const Route &route, std::uint64_t address, bool write,
                            std::uint16_t stream, const Attribution &who) {
    const Miss miss{route.requester, address >> page_shift, who.master};
    while (misses_.size() >= max_misses_ ||
           std::find(misses_.begin(), misses_.end(), miss) != misses_.end()) {
        wait_for_an_answer(miss, who);
        if (const Translation *cached = micro_tlb_.find(who, route.requester, address)) {
            return *cached;
        }
    }
    misses_.push_back(miss);
    const std::uint64_t epoch = smmu_.tcu.epoch();
    const Translation translation = smmu_.tcu.translate(route, address, who);
    if (translation.fault == Translation::none && epoch == smmu_.tcu.epoch()) {
        micro_tlb_.insert(who.master, route.requester, address, translation);
        smmu_.pmu.count(number_, SmmuPmu::tlb_allocation, write, stream);
    }
    misses_.remove(miss);
    answered_.notify();
    return translation;
}

} // namespace jostle
