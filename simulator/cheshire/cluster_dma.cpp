#include "cheshire/cluster_dma.hpp"

namespace jostle::cheshire {
namespace {

constexpr std::uint64_t axi_boundary = 4096;
const std::string the_engine = "the cluster's DMA engine";

} // namespace

ClusterDma::ClusterDma(const Config &board, const Ram &scratchpad, Crossbar &crossbar,
                       iommu::Iommu &iommu)
    : scratchpad_(scratchpad), crossbar_(crossbar), iommu_(iommu),
      device_(board["cluster"].number("device_id")),
      lookup_(crossbar.clock.cycles(board["iommu"].number("lookup_cycles"))),
      longest_burst_(board["cluster"].number("burst")),
      most_bursts_(board["cluster"].number("bursts_in_flight")) {
    const Clock clock(board["cluster"].number("clock"));
    const std::uint64_t crossing = board["cluster"].number("crossing_cycles");
    beat_time_ = clock.cycles(1);
    crossing_ = clock.cycles(crossing) + crossbar.clock.cycles(crossing);
    spawn_thread([this] { run(); });
}

void ClusterDma::start(const Transfer &transfer) {
    if (!scratchpad_.contains(transfer.near, std::uint64_t(transfer.bytes) * transfer.rows)) {
        stop("a DMA transfer at " + hex(transfer.near) + " does not fit the cluster's scratchpad");
    }
    transfers_.push_back(transfer);
    started_.notify();
}

void ClusterDma::wait_until_idle() {
    while (!transfers_.empty()) {
        sc_core::wait(idle_);
    }
}

void ClusterDma::run() {
    for (;;) {
        while (transfers_.empty()) {
            idle_.notify();
            sc_core::wait(started_);
        }
        const Transfer transfer = transfers_.front();
        std::uint64_t near = transfer.near;
        for (std::uint64_t row = 0; row < transfer.rows && transfer.bytes != 0; row++) {
            const std::uint64_t start = transfer.far + row * transfer.stride;
            for (std::uint64_t far = start; far < start + transfer.bytes && !failed;) {
                const unsigned bytes = std::min({start + transfer.bytes - far, longest_burst_,
                                                 axi_boundary - far % axi_boundary});
                send_burst(far, near, bytes, transfer.write);
                far += bytes;
                near += bytes;
            }
        }
        await_bursts(0);
        transfers_.pop_front();
    }
}

// The IOMMU takes one request at a time, so a walk holds up the bursts behind it.
void ClusterDma::send_burst(std::uint64_t far, std::uint64_t near, unsigned bytes, bool write) {
    await_bursts(most_bursts_ - 1);
    sleep_until(now() + lookup_);
    const auto address = iommu_.translate({device_, far, write});
    const auto place = address ? crossbar_.locate(*address, bytes) : std::nullopt;
    if (!address || !place) {
        failed = true;
        return;
    }
    const auto move = [this, near, bytes, write, at = *place](Time way_back) {
        std::uint8_t *inside = scratchpad_.at(near, bytes), *outside = crossbar_.ram.at(at, bytes);
        std::memcpy(write ? outside : inside, write ? inside : outside, bytes);
        if (write) {
            crossbar_.l1.note_write_behind(at, bytes);
        }
        answered_at_.push_back(now() + way_back);
        burst_ended_.notify();
    };
    bursts_++;
    if (crossbar_.goes_through_llc(*address)) {
        const Time paced = now() + divide_up(bytes, DelayedDram::beat_bytes) * beat_time_;
        crossbar_.perform(the_engine, *address, bytes, write ? &device_writer : nullptr);
        sleep_until(paced);
        move(crossing_);
    } else {
        crossbar_.llc.passed_by(the_engine, *place, bytes, write);
        crossbar_.dram.submit(
            {bytes, write, beat_time_, [this, move] { move(crossbar_.round_trip + crossing_); }});
    }
}

void ClusterDma::await_bursts(std::uint64_t most) {
    for (; bursts_ > most; bursts_--) {
        while (answered_at_.empty()) {
            sc_core::wait(burst_ended_);
        }
        sleep_until(answered_at_.front());
        answered_at_.pop_front();
    }
}

} // namespace jostle::cheshire
