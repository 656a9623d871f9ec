// Arm's QoS-400 (Arm DSU 0026; AMD UG1087, FPD_GPV and LPD_GPV).
#pragma once

#include "blocks/bus/register_file.hpp"
#include "blocks/bus/transaction.hpp"
#include "blocks/qos400/rate_limit.hpp"

namespace jostle {

// A rate regulator in one master's path. It delays addresses, so it counts transactions whatever
// their length.
class Qos400 : public Target, public RegisterBlock {
public:
    Qos400(std::string name, const Clock &clock, Target &memory);

    void b_transport(tlm::tlm_generic_payload &payload, sc_core::sc_time &delay) override;
    std::optional<std::uint32_t> read(const RegisterAccess &access) override;
    bool write(const RegisterAccess &access, std::uint32_t value) override;

private:
    void program(TrafficSpecification &channel, bool enabled, std::uint64_t first_register);

    std::string name_;
    Clock clock_;
    Target &memory_;
    RegisterFile registers_;
    TrafficSpecification writes_, reads_;
    std::array<MasterId, 2> last_admitted_{masters::hypervisor, masters::hypervisor};
};

} // namespace jostle
