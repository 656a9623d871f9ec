// The video timing of U-Boot's zynqmp_dpsub driver: 1024 by 768 at 60 Hz, with 32 bits to a pixel.
#include "zynqmp/display_dma.hpp"

namespace jostle::zynqmp {
namespace {

constexpr unsigned ddr_port = 3; // which it shares with HP0
constexpr unsigned line_bytes = 1024 * 4;
constexpr unsigned visible_lines = 768;
constexpr unsigned lines = 806; // with the vertical blanking
constexpr Time line_time = second / 60 / lines;
constexpr unsigned burst_bytes = 256; // assumed

} // namespace

DisplayDma::DisplayDma(const Config &board, const Clock &clock, MemorySystem &memory, Apm &apm,
                       Random &random)
    : port_(board["interconnect"], clock, memory, {ddr_port, false}),
      memory_(apm.monitor(ddr_port, port_)),
      frame_buffer_(board["memory"].number("base") + board["memory"].number("size") -
                    std::uint64_t(visible_lines) * line_bytes) {
    spawn_thread([this, first_line = random() % lines] { scan_out(first_line); });
}

void DisplayDma::scan_out(unsigned first_line) {
    for (std::uint64_t count = 0;; count++) {
        sleep_until(count * line_time);
        const std::uint64_t line = (first_line + count) % lines;
        for (unsigned offset = 0; line < visible_lines && offset < line_bytes;
             offset += burst_bytes) {
            const Burst burst{frame_buffer_ + line * line_bytes + offset,
                              nullptr,
                              burst_bytes,
                              false,
                              {masters::display}};
            sleep_until(transport(memory_, burst, now(), nullptr).time);
        }
    }
}

} // namespace jostle::zynqmp
