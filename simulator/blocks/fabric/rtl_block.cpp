// Clocks a block's RTL, and drives its AXI-Lite port.
#include "blocks/fabric/rtl_block.hpp"

#include <cerrno>
#include <utility>

#include <verilated_vcd_c.h>

#include "blocks/accounting/accounting.hpp"
#include "blocks/fabric/empty_fabric.hpp"
#include "kernel/bits.hpp"
#include "kernel/stop.hpp"

namespace jostle {
namespace {

// A VCD file that stops the run at an error. Verilator says nothing if it cannot open the file, and
// deadlocks if it cannot write to it.
class WaveformFile : public VerilatedVcdFile {
public:
    bool open(const std::string &path) override {
        path_ = path;
        if (!VerilatedVcdFile::open(path)) {
            stop_on_write_error(path_);
        }
        return true;
    }

    ssize_t write(const char *bytes, ssize_t length) override {
        const ssize_t written = VerilatedVcdFile::write(bytes, length);
        if (written < 0 && errno != EINTR && errno != EAGAIN) {
            stop_on_write_error(path_);
        }
        return written;
    }

private:
    std::string path_;
};

} // namespace

template <typename Pins>
RtlBlock<Pins>::RtlBlock(std::string name, std::uint32_t base, ClockSource source,
                         AxiSlave<Pins> &port, std::vector<InterruptLine> interrupts,
                         BlockOutputs outputs)
    : name_(std::move(name)), base_(base), rate_(std::move(source.rate)),
      never_stops_(source.never_stops), port_(port), interrupts_(std::move(interrupts)),
      outputs_(std::move(outputs)) {
    spawn_method(edge_, [this] { tick(); });
    spawn_method(source.changed, [this] { wake_at(now()); });
    port_.on_response([this] { wake_at(port_.next_response(period_)); });
    before_exit([this] {
        if (outputs_.ila) {
            outputs_.ila->write();
        }
        if (waveform_) {
            waveform_->close();
        }
    });
}

template <typename Pins>
RtlBlock<Pins>::~RtlBlock() = default;

template <typename Pins>
std::optional<std::uint32_t> RtlBlock<Pins>::read(const RegisterAccess &access) {
    LiteAccess lite{access.offset, std::nullopt, false};
    perform(lite);
    return lite.refused ? std::nullopt : lite.data;
}

template <typename Pins>
bool RtlBlock<Pins>::write(const RegisterAccess &access, std::uint32_t value) {
    LiteAccess lite{access.offset, value, true};
    perform(lite);
    return !lite.refused;
}

template <typename Pins>
void RtlBlock<Pins>::perform(LiteAccess &access) {
    const std::uint64_t hertz = rate_();
    if (hertz == 0) {
        hang_bus(name_ + " has no clock; enable the fabric clock");
    }
    if (!pins_) {
        power_up();
    }
    if (!clock_) {
        edge_.notify(sc_core::SC_ZERO_TIME);
    }
    if (clock_ && clock_->align(now()) == now()) {
        sleep_until(now() +
                    1); // an access that meets an edge misses it, whichever process ran first
    }
    while (lite_ != nullptr) {
        sc_core::wait(lite_changed_);
    }
    wake_at(now());
    catch_up();
    lite_ = &access;
    pins_->s_axil_araddr = pins_->s_axil_awaddr = access.offset;
    pins_->s_axil_wdata = access.data.value_or(0);
    pins_->s_axil_arvalid = !access.write;
    pins_->s_axil_awvalid = pins_->s_axil_wvalid = access.write;
    while (!access.answered) {
        sc_core::wait(lite_changed_);
    }
}

// Creates and resets the RTL. This waits for the first access, because software cannot tell when
// the fabric left reset.
template <typename Pins>
void RtlBlock<Pins>::power_up() {
    context_.traceEverOn(!outputs_.waveform.empty());
    pins_ = std::make_unique<Pins>(&context_, name_.c_str());
    if constexpr (std::is_same_v<Pins, PciePins>) {
        pins_->base = base_;
    }
    for (int cycle = 0; cycle < 8; cycle++) {
        set_clock(false, 0);
        set_clock(true, 0);
    }
    pins_->aresetn = pins_->s_axil_rready = pins_->s_axil_bready = true;
    pins_->s_axil_wstrb = 0xF;
    if (!outputs_.waveform.empty()) {
        waveform_file_ = std::make_unique<WaveformFile>();
        waveform_ = std::make_unique<VerilatedVcdC>(waveform_file_.get());
        pins_->trace(waveform_.get(), 1);
        waveform_->open(outputs_.waveform.c_str());
    }
}

template <typename Pins>
void RtlBlock<Pins>::tick() {
    catch_up();
    const std::uint64_t hertz = rate_();
    if (hertz == 0) {
        clock_.reset();
        return;
    }
    if (!clock_ || clock_->hertz() != hertz) {
        clock_.emplace(hertz, now());
        cycle_ = wake_cycle_ = 0;
        period_ = clock_->cycles(1);
    }
    if (lite_ != nullptr) {
        idle_.note_register_access();
    }
    clock_edge();
    cycle_++;
    const std::uint64_t idle = idle_.after_edge(*pins_);
    const bool is_watched = never_stops_ || (outputs_.ila && outputs_.ila->is_filling());
    wake_cycle_ = UINT64_MAX;
    if (idle == 0 || lite_ != nullptr || is_watched) {
        wake_in_cycle(cycle_);
        return;
    }
    wake_at(port_.next_response(period_));
    if (idle != IdleCycles::unlimited) {
        wake_in_cycle(cycle_ + idle);
    }
}

// Brings the RTL to the cycle in which it wakes. A waveform shows the idle cycles too, but they are
// evaluated only here, so that recording it does not change the order of the simulation's events.
template <typename Pins>
void RtlBlock<Pins>::catch_up() {
    for (; waveform_ && cycle_ < wake_cycle_; cycle_++) {
        set_clock(false, clock_->edge(cycle_));
        set_clock(true, clock_->edge(cycle_));
    }
    if (cycle_ < wake_cycle_) {
        IdleCycles::skip(*pins_, wake_cycle_ - cycle_);
        cycle_ = wake_cycle_;
    }
}

// Makes sure that the first edge at or after `time` is evaluated, or an earlier one.
template <typename Pins>
void RtlBlock<Pins>::wake_at(Time time) {
    if (clock_ && wake_cycle_ > cycle_ && time != no_response) {
        wake_in_cycle(std::max(cycle_, clock_->cycle_at(std::max(time, now()))));
    }
}

template <typename Pins>
void RtlBlock<Pins>::wake_in_cycle(std::uint64_t cycle) {
    if (cycle < wake_cycle_) {
        wake_cycle_ = cycle;
        edge_.notify(to_sc_time(clock_->edge(cycle) - now()));
    }
}

// Evaluates the rising edge at the time `edge`, or the falling one before it.
template <typename Pins>
void RtlBlock<Pins>::set_clock(bool level, Time edge) {
    pins_->aclk = level;
    pins_->eval();
    if (waveform_) {
        waveform_->dump(level ? edge : edge - std::min(edge, period_ / 2));
    }
}

template <typename Pins>
void RtlBlock<Pins>::clock_edge() {
    Pins &pins = *pins_;
    port_.drive(pins, period_);
    set_clock(false, now());

    port_.sample(pins, period_);
    if constexpr (std::is_same_v<Pins, DmaPins>) {
        if (outputs_.ila) {
            outputs_.ila->sample(pins);
        }
    }
    const bool read_taken = pins.s_axil_arvalid && pins.s_axil_arready;
    const bool write_taken = pins.s_axil_awvalid && pins.s_axil_awready;
    const bool data_taken = pins.s_axil_wvalid && pins.s_axil_wready;
    collect_lite_response();

    set_clock(true, now());
    if (accounting != nullptr) {
        port_.observe(pins, period_);
    }
    pins.s_axil_arvalid &= !read_taken;
    pins.s_axil_awvalid &= !write_taken;
    pins.s_axil_wvalid &= !data_taken;
    if (std::exchange(irq_, pins.irq) != pins.irq) {
        for (unsigned line = 0; line < interrupts_.size(); line++) {
            interrupts_[line](bit(pins.irq, line));
        }
    }
}

template <typename Pins>
void RtlBlock<Pins>::collect_lite_response() {
    const Pins &pins = *pins_;
    if (lite_ != nullptr && (pins.s_axil_rvalid || pins.s_axil_bvalid)) {
        lite_->answered = true;
        lite_->refused = (lite_->write ? pins.s_axil_bresp : pins.s_axil_rresp) != 0;
        lite_->data = pins.s_axil_rdata;
        lite_ = nullptr;
        lite_changed_.notify();
    }
}

template class RtlBlock<DmaPins>;
template class RtlBlock<PciePins>;

} // namespace jostle
