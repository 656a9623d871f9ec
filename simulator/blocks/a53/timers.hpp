// Arm's generic timer (Arm DDI 0487, D11).
#pragma once

#include <array>

#include "blocks/a53/engine.hpp"
#include "blocks/gic/gic.hpp"
#include "kernel/process.hpp"

namespace jostle {

// One core's view of the system counter, and its three non-secure timers.
class GenericTimers {
public:
    GenericTimers(const Clock &counter, Gic &gic, unsigned core);

    static bool has_register(SystemId id);
    static bool is_count(SystemId id);

    // The core must have synchronised its time with the simulation's.
    std::uint64_t read(SystemId id);
    void write(SystemId id, std::uint64_t value);

private:
    struct Timer {
        SystemId tval; // CTL and CVAL follow it
        InterruptLine interrupt;
        std::uint64_t offset = 0;
        std::uint64_t control = 0;
        std::uint64_t compare = 0;
    };

    std::uint64_t count() const { return counter_.cycle_at(now() + 1) - 1; }
    bool is_due(const Timer &timer) const { return count() - timer.offset >= timer.compare; }
    Timer &timer_with(SystemId id);
    void update();

    const Clock &counter_;
    std::array<Timer, 3> timers_;
    std::uint64_t hypervisor_control_ = 0;
    std::uint64_t kernel_control_ = 0;
    sc_core::sc_event next_due_;
};

} // namespace jostle
