// Who has held a resource that serves one master at a time.
#pragma once

#include "blocks/accounting/waits.hpp"

namespace jostle {

class Occupancy {
public:
    // Notes a turn from `start` to `end`. The wait for it since `wanted` is charged to the masters
    // whose turns filled that time.
    void note(Time wanted, Time start, Time end, const Attribution &who, Resource resource) {
        turns_.resize(remembered);
        const std::size_t known = std::min(count_, remembered);
        Time until = start;
        for (std::size_t age = 1; who.waits != nullptr && until > wanted && age <= known; age++) {
            const Time from = age == known ? wanted : std::max(wanted, turn(age + 1).end);
            who.waits->add({turn(age).master, resource}, until - from);
            until = from;
        }
        turns_[count_++ % remembered] = {end, who.master};
    }

private:
    static constexpr std::size_t remembered = 128;

    struct Turn {
        Time end;
        MasterId master;
    };

    const Turn &turn(std::size_t age) const { return turns_[(count_ - age) % remembered]; }

    std::vector<Turn> turns_;
    std::size_t count_ = 0;
};

} // namespace jostle
