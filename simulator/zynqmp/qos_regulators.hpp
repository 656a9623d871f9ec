// The ZynqMP's QoS regulators (docs/guides/qos.md).
#pragma once

#include <map>

#include "blocks/a53/cluster.hpp"
#include "blocks/qos400/qos400.hpp"

namespace jostle::zynqmp {

// A QoS-400 for each master, and the two calls through which a patched BL31 lets the normal world
// reach their secure-only registers.
class QosRegulators {
public:
    QosRegulators(const Config &boot, A53Cluster &cluster);

    // Puts a regulator in front of `memory`, and returns it as the target for the master's bursts.
    Target &add(const std::string &master, const Config &regulator, Target &memory);

private:
    std::int64_t read(std::uint64_t address);
    std::int64_t write(std::uint64_t address, std::uint32_t value);

    std::map<std::uint64_t, Qos400> by_base_;
};

} // namespace jostle::zynqmp
