// The accelerator cluster. Its registers are described in docs/papers/sva.md.
#pragma once

#include "blocks/riscv/clint.hpp"
#include "blocks/riscv/engine.hpp"
#include "cheshire/cluster_dma.hpp"

namespace jostle::cheshire {

// A timed model of the cluster. One Unicorn engine runs the guest's program in zero time, and
// reaches only the scratchpad and the program itself. Time passes when the program says how long
// its cores work, or waits for the DMA engine.
class Cluster : public RegisterBlock {
public:
    static constexpr std::uint64_t register_space = 0x1000;

    Cluster(const Config &board, Crossbar &crossbar, iommu::Iommu &iommu, Clint &clint);

    const Ram &scratchpad() const { return scratchpad_; }
    bool is_executing() const;
    CoreReport report() const;

    // These are the registers that the host sees.
    std::optional<std::uint32_t> read(const RegisterAccess &access) override;
    bool write(const RegisterAccess &access, std::uint32_t value) override;

private:
    // The level that marks the cluster's code in a stop report.
    static constexpr std::uint8_t level = 4;

    void add_hooks();
    [[noreturn]] void run();
    void write_from_program(std::uint64_t offset, std::uint32_t value);
    void advance(std::uint64_t cycles);
    std::uint64_t cycle() const { return clock_.cycle_at(now()); }

    Clock clock_;
    std::uint64_t cores_;
    Ram scratchpad_;
    ClusterDma dma_;
    Clint &clint_;
    RiscvEngine engine_;
    sc_core::sc_process_handle thread_;
    sc_core::sc_event started_;

    std::uint32_t entry_ = 0;
    bool is_busy_ = false;
    std::uint64_t cycles_ = 0, wait_cycles_ = 0;
    ClusterDma::Transfer transfer_;
    std::uint64_t block_pc_ = 0;
    std::uint64_t untimed_blocks_ = 0;
};

} // namespace jostle::cheshire
