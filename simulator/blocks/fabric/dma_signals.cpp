// Reads the signals that public_signals.vlt lists for the accounting.
#include "blocks/fabric/dma_signals.hpp"

#include "Vjostle_dma___024root.h"

#define DMA(signal) pins.rootp->jostle_dma__DOT__##signal

namespace jostle {

DmaSignals DmaSignals::of(const DmaPins &pins) {
    const std::uint64_t cycles = DMA(stopwatch__DOT__closed_at) - DMA(stopwatch__DOT__opened_at);
    return {bool(DMA(clearing)), bool(DMA(live)), bool(DMA(device_beat)),
            DMA(stopwatch__DOT__closed) ? std::optional(cycles) : std::nullopt};
}

} // namespace jostle
