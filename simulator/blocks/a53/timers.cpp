// The registers and interrupts of a core's generic timers.
#include "blocks/a53/timers.hpp"

#include "kernel/bits.hpp"
#include "kernel/stop.hpp"

namespace jostle {
namespace {

constexpr SystemId CNTFRQ = system_id(3, 3, 14, 0, 0);
constexpr SystemId CNTPCT = system_id(3, 3, 14, 0, 1);
constexpr SystemId CNTVCT = system_id(3, 3, 14, 0, 2);
constexpr SystemId CNTVOFF = system_id(3, 4, 14, 0, 3);
constexpr SystemId CNTKCTL = system_id(3, 0, 14, 1, 0);
constexpr SystemId CNTHCTL = system_id(3, 4, 14, 1, 0);
constexpr SystemId CNTP_TVAL = system_id(3, 3, 14, 2, 0);
constexpr SystemId CNTV_TVAL = system_id(3, 3, 14, 3, 0);
constexpr SystemId CNTHP_TVAL = system_id(3, 4, 14, 2, 0);

enum : unsigned { tval = 0, ctl = 1, cval = 2 };
enum : std::uint64_t { enabled = 1, masked = 2, due = 4 };
constexpr std::uint64_t longest_wait = 1ULL << 40; // in ticks; keeps picoseconds within 64 bits

} // namespace

GenericTimers::GenericTimers(const Clock &counter, Gic &gic, unsigned core)
    : counter_(counter), timers_{{{CNTP_TVAL, gic.line(30, core)},
                                  {CNTV_TVAL, gic.line(27, core)},
                                  {CNTHP_TVAL, gic.line(26, core)}}} {
    spawn_method(next_due_, [this] { update(); });
}

bool GenericTimers::has_register(SystemId id) {
    return bits(id, 15, 14) == 3 && bits(id, 10, 7) == 14 && bits(id, 6, 3) <= 3;
}

bool GenericTimers::is_count(SystemId id) {
    return id == CNTPCT || id == CNTVCT;
}

GenericTimers::Timer &GenericTimers::timer_with(SystemId id) {
    for (Timer &timer : timers_) {
        if (id >= timer.tval && id <= timer.tval + cval) {
            return timer;
        }
    }
    stop("the timer register " + hex(id) + " (op0:op1:CRn:CRm:op2) cannot be used this way");
}

std::uint64_t GenericTimers::read(SystemId id) {
    switch (id) {
    case CNTFRQ:
        return counter_.hertz();
    case CNTPCT:
        return count();
    case CNTVCT:
        return count() - timer_with(CNTV_TVAL).offset;
    case CNTVOFF:
        return timer_with(CNTV_TVAL).offset;
    case CNTKCTL:
        return kernel_control_;
    case CNTHCTL:
        return hypervisor_control_;
    default:
        break;
    }
    const Timer &timer = timer_with(id);
    if (id == timer.tval + ctl) {
        return timer.control |
               ((timer.control & enabled) != 0 && is_due(timer) ? std::uint64_t(due) : 0);
    }
    return id == timer.tval ? std::uint32_t(timer.compare - count() + timer.offset) : timer.compare;
}

void GenericTimers::write(SystemId id, std::uint64_t value) {
    if (id == CNTVOFF) {
        timer_with(CNTV_TVAL).offset = value;
    } else if (id == CNTKCTL) {
        kernel_control_ = value;
    } else if (id == CNTHCTL) {
        hypervisor_control_ = value;
    } else if (Timer &timer = timer_with(id); id == timer.tval + ctl) {
        timer.control = value & (enabled | masked);
    } else {
        timer.compare =
            id == timer.tval ? count() - timer.offset + signed_bits(value, 31, 0) : value;
    }
    update();
}

void GenericTimers::update() {
    next_due_.cancel();
    for (const Timer &timer : timers_) {
        const bool armed = timer.control == enabled;
        timer.interrupt(armed && is_due(timer));
        if (armed && !is_due(timer)) {
            const std::uint64_t ticks = timer.compare - (count() - timer.offset);
            // Of several notifications, SystemC keeps the earliest.
            next_due_.notify(
                to_sc_time(counter_.edge(count() + std::min(ticks, longest_wait)) - now()));
        }
    }
}

} // namespace jostle
