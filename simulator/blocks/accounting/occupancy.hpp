// Who has held a resource that serves one master at a time.
#pragma once

#include "blocks/accounting/waits.hpp"

namespace jostle {

class Occupancy {
public:
    // Notes a turn from `start` to `end`. The wait for it since `wanted` is charged to the masters
    // whose turns filled that time. A turn that was booked ahead also blocks the idle time before
    // it, and that is charged to the resource that it is `held_up_at`.
    void note(Time wanted, Time start, Time end, const Attribution &who, Resource resource,
              Resource held_up_at) {
        turns_.resize(remembered);
        const std::size_t known = std::min(count_, remembered);
        Time until = start;
        for (std::size_t age = 1; who.waits != nullptr && until > wanted && age <= known; age++) {
            const Time from = age == known ? wanted : std::max(wanted, turn(age + 1).end);
            const Time began = std::max(from, turn(age).start);
            who.waits->add({turn(age).master, resource}, until - began);
            who.waits->add({turn(age).master, turn(age).held_up_at}, began - from);
            until = from;
        }
        turns_[count_++ % remembered] = {start, end, who.master, held_up_at};
    }

private:
    static constexpr std::size_t remembered = 128;

    struct Turn {
        Time start, end;
        MasterId master;
        Resource held_up_at;
    };

    const Turn &turn(std::size_t age) const { return turns_[(count_ - age) % remembered]; }

    std::vector<Turn> turns_;
    std::size_t count_ = 0;
};

} // namespace jostle
