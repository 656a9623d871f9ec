// The time that a watched core's guest loses to the hypervisor, and its calls of watched functions.
#pragma once

#include "blocks/a53/engine.hpp"
#include "blocks/accounting/stall_account.hpp"

namespace jostle {

// All time at EL2 is lost to the guest. What the hypervisor spends in waits for memory has its own
// cause, and the rest is the hypervisor's. A sleep there is how a budget stalls a core.
class CoreAccount {
public:
    CoreAccount(StallAccount &stalls, const A53Engine &engine) : stalls_(stalls), engine_(engine) {}

    void begin_block(std::uint64_t pc, std::uint8_t level, Time time) {
        if (level == 2 && level_ != 2) {
            since_ = time;
            lag_ = stalls_.lag();
            vector_ = pc;
        } else if (level != 2 && level_ == 2) {
            charge_hypervisor(time);
        }
        level_ = level;
        if (level != 2 && stalls_.watches(pc)) {
            stalls_.note_call(pc, {engine_.general(0), engine_.general(1), engine_.general(2)});
        }
    }

    void note_sleep(Time from, Time to) {
        if (level_ == 2) {
            charge_hypervisor(from);
            charge(to, to - from, Resource::throttling);
        }
    }

    void note_counter_read(Time time) {
        if (level_ != 2) {
            stalls_.note_counter_read(time);
        }
    }

private:
    void charge_hypervisor(Time time) {
        const Time waited = stalls_.lag() - std::min(stalls_.lag(), lag_);
        charge(time, time - std::min(time, since_ + waited), Resource::core);
    }

    void charge(Time time, Time stall, Resource resource) {
        Waits cause;
        cause.add({masters::hypervisor, resource}, stall);
        stalls_.charge(time, stall, cause, {vector_, 0, 2});
        since_ = time;
        lag_ = stalls_.lag();
    }

    StallAccount &stalls_;
    const A53Engine &engine_;
    std::uint8_t level_ = 2;
    std::uint64_t vector_ = 0; // where the hypervisor was entered
    Time since_ = 0;           // its time has been charged up to here
    Time lag_ = 0;             // at that time
};

} // namespace jostle
