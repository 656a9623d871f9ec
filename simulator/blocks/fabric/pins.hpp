// The fabric's RTL blocks as Verilator builds them, and the port that connects them to an SoC.
#pragma once

#include <functional>

#include <systemc>

using sc_core::sc_time_stamp; // Verilator's headers expect it here once they have seen SystemC's

#include "Vjostle_dma.h"
#include "Vjostle_pcie.h"

#include "kernel/time.hpp"

namespace jostle {

using DmaPins = Vjostle_dma;
using PciePins = Vjostle_pcie;
constexpr unsigned beat_bytes = 16;
constexpr Time no_response = ~Time(0);

// The SoC's port that a block's AXI master is connected to. `period` is that of the block's clock.
template <typename Pins>
class AxiSlave {
public:
    virtual ~AxiSlave() = default;
    // Sets the block's inputs before a rising edge.
    virtual void drive(Pins &pins, Time period) = 0;
    // Reads the block's outputs at that edge.
    virtual void sample(const Pins &pins, Time period) = 0;
    // Lets the accounting see the block's state after that edge.
    virtual void observe(const Pins & /*pins*/, Time /*period*/) {}
    // Returns the time from which drive() offers a response, or `no_response` if none is known yet.
    virtual Time next_response(Time period) const = 0;
    // Has `callback` called whenever a response's time becomes known.
    virtual void on_response(std::function<void()> callback) = 0;
};

} // namespace jostle
