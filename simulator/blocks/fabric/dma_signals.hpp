// What the accounting reads from inside the DMA block.
#pragma once

#include <optional>

#include "blocks/fabric/pins.hpp"

namespace jostle {

// The block's state after a rising edge.
struct DmaSignals {
    static DmaSignals of(const DmaPins &pins);

    bool clears;                                // a run begins
    bool streams;                               // a stream is running
    bool device_beat;                           // its device moves a beat
    std::optional<std::uint64_t> sample_cycles; // the stopwatch has just timed this
};

} // namespace jostle
