// The real-time processing unit.
#pragma once

#include "blocks/a53/cluster.hpp"
#include "blocks/peripherals/cadence_ttc.hpp"
#include "blocks/r5/accounted_port.hpp"
#include "blocks/r5/core.hpp"
#include "zynqmp/ipi.hpp"

namespace jostle::zynqmp {

// R5 core 0 with its TCM, cache, GIC and port to DRAM, and the TTC and IPI channels that serve it.
// It also answers the EEMI calls that start it.
class Rpu {
public:
    struct Wiring {
        const Clock &switch_clock;
        MemorySystem &memory;
        RegisterBus &registers;
        A53Cluster &cluster;
        ResetLine ttc_in_reset;
    };

    Rpu(const Config &board, const Wiring &wiring, std::uint64_t seed);

    // Returns the input for a device's interrupt, which reaches both the APU's GIC and the R5's.
    InterruptLine line(unsigned id);

    const R5Core &core() const { return core_; }

private:
    // The system counter's registers (IOU_SCNTRS). They are secure-only, and the R5 is secure.
    struct SystemCounter : RegisterBlock {
        explicit SystemCounter(std::uint64_t hertz) : clock(hertz) {}
        std::optional<std::uint32_t> read(const RegisterAccess &access) override;
        bool write(const RegisterAccess &, std::uint32_t) override { return false; }
        Clock clock;
    };

    void add_power_calls(A53Cluster &cluster);
    std::int64_t configure(std::uint32_t control, std::uint32_t value);
    std::int64_t wake(std::uint32_t address, std::uint32_t acknowledgement);

    Tcm tcm_; // first, since it is aligned to a page
    Gic &cluster_gic_;
    Gic gic_{1};
    RegisterBus private_bus_;
    SystemCounter counter_;
    SwitchPort switch_port_;
    R5AccountedPort port_;
    R5DataCache cache_;
    R5Core core_;
    CadenceTtc ttc_;
    IpiChannel r5_ipi_;
    IpiChannel cluster_ipi_;
    Caches &cluster_caches_;
    bool tcm_is_on_ = false;
    bool is_split_ = false;
};

} // namespace jostle::zynqmp
