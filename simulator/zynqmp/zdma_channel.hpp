// A channel of a ZynqMP DMA engine (AMD UG1085, chapter 19; UG1087, ZDMA).
#pragma once

#include "blocks/bus/register_file.hpp"
#include "zynqmp/zdma_account.hpp"
#include "zynqmp/zdma_list.hpp"

namespace jostle::zynqmp {

// One channel. It makes the copy in its registers, or those of a linked list in memory.
class ZdmaChannel : public RegisterBlock {
public:
    static constexpr std::uint64_t register_space = 0x10000;

    // The interrupt falls `posted_write` after the write that clears it, or at the next read.
    ZdmaChannel(Initiator initiator, ZdmaEngine &engine, InterruptLine interrupt,
                Time posted_write);

    std::optional<std::uint32_t> read(const RegisterAccess &access) override;
    bool write(const RegisterAccess &access, std::uint32_t value) override;

private:
    [[noreturn]] void run();
    void start();
    void check_simple_copy() const;
    void follow_lists();
    void issue(const ZdmaDescriptor &source, const ZdmaDescriptor &destination);
    void start_burst(const ZdmaEngine::Copy &copy, std::uint64_t outstanding,
                     std::uint64_t issue_cycles);
    void move(const ZdmaEngine::Copy &copy, Waits *waits);
    Initiator initiator_with(bool is_coherent, std::uint64_t attributes) const;
    void drive_interrupt();

    Initiator initiator_;
    ZdmaEngine &engine_;
    InterruptLine interrupt_;
    Time posted_write_;
    sc_core::sc_event posted_write_done_;
    RegisterFile registers_;
    WorkerPool workers_, fetchers_;
    sc_core::sc_event started_, burst_done_, fetch_done_;
    std::uint32_t flags_ = 0;
    std::uint32_t masked_;
    std::uint32_t state_ = 0;
    std::uint32_t errors_ = 0;
    std::uint32_t total_bytes_ = 0;
    unsigned in_flight_ = 0;
    std::unique_ptr<ZdmaAccount> account_; // only a watched channel has one
};

} // namespace jostle::zynqmp
