// The virtual ZynqMP.
#pragma once

#include "blocks/fabric/empty_fabric.hpp"
#include "blocks/fabric/rtl_block.hpp"
#include "blocks/mmu500/mmu500.hpp"
#include "blocks/peripherals/cadence_uart.hpp"
#include "zynqmp/apm.hpp"
#include "zynqmp/apu.hpp"
#include "zynqmp/ddr_controller.hpp"
#include "zynqmp/display_dma.hpp"
#include "zynqmp/qos_regulators.hpp"
#include "zynqmp/rpu.hpp"
#include "zynqmp/slave_port.hpp"
#include "zynqmp/system_control.hpp"
#include "zynqmp/watchdog.hpp"
#include "zynqmp/zdma_channel.hpp"

namespace jostle::zynqmp {

// Every block of the chip, wired as the board file says. The members draw random numbers and start
// their processes in order, so reordering them changes the results.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is only one
class Board {
public:
    explicit Board(const Config &run);

private:
    Board(const Config &run, const Config &board);
    std::vector<CoreReport> report_cores() const;
    void add_zdma(const Config &board, const std::string &name, const Config &master);
    void add_fabric_block(const Config &run, const std::string &name, const Config &master);
    Target &path_from(const std::string &name, const Config &master);

    std::unique_ptr<Accounting> accounting_;
    Random random_;
    Clock switch_clock_;
    MemorySystem memory_;
    RegisterBus registers_;
    SystemControl control_;
    Apu apu_;
    Rpu rpu_;
    Mmu500 smmu_;
    Apm apm_;
    QosRegulators regulators_;
    CadenceUart uart_;
    Watchdog watchdog_;
    DdrController ddr_controller_;
    EmptyFabric empty_fabric_;
    std::deque<ZdmaEngine> dma_engines_;
    std::deque<ZdmaChannel> channels_;
    std::deque<SlavePort> fabric_ports_;
    std::vector<std::unique_ptr<RegisterBlock>> fabric_blocks_;
    std::optional<DisplayDma> display_;
    std::optional<gdb::Server> gdb_;
};

} // namespace jostle::zynqmp
