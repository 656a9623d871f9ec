// One Cortex-R5F core.
#pragma once

#include "blocks/bus/signals.hpp"
#include "blocks/r5/data_cache.hpp"
#include "blocks/r5/pipeline.hpp"
#include "blocks/r5/tcm.hpp"
#include "blocks/spin/endless_loops.hpp"
#include "blocks/spin/spin_detector.hpp"
#include "blocks/unicorn.hpp"

namespace jostle {

// The core's time, sleep and exceptions, around a Unicorn engine that executes its instructions.
// The core runs ahead of the simulation by at most `quantum`.
class R5Core {
public:
    // The level that marks this core's code in a stop report. The core has no exception levels.
    static constexpr std::uint8_t level = 0;

    struct Wiring {
        Ram &ram;
        Tcm &tcm;
        R5DataCache &cache;
        Target &port;
        std::function<RegisterBus &(std::uint64_t address)> bus_for;
    };

    R5Core(const Config &r5, Wiring wiring, std::uint64_t seed);
    ~R5Core();
    R5Core(const R5Core &) = delete;
    R5Core &operator=(const R5Core &) = delete;

    InterruptLine irq();
    bool is_on() const { return engine_ != nullptr; }
    void power_on();

    bool is_executing() const;
    CoreReport report() const;
    // The instruction before the one that is beginning. Its accesses are being timed.
    std::uint32_t last_pc() const { return last_pc_; }

private:
    static constexpr Time quantum = 250'000;

    // Why Unicorn was asked to stop.
    enum class Exit {
        none,
        interrupt,
        wait_for_interrupt,
        wait_for_event,
        supervisor_call,
        prefetch_abort,
        data_abort
    };

    void add_hooks();
    [[noreturn]] void run();
    void execute();
    void begin_instruction(std::uint32_t pc, std::uint32_t size);
    void skip_spinning();
    void doze(Time duration);
    ControlFlow control_flow(std::uint64_t pc) const;
    SpinDetector::Registers all_registers() const;
    void system_operation(std::uint32_t instruction);
    void note_abort(bool is_data);
    void stop_engine(Exit reason);
    void take_exception(std::uint32_t vector, std::uint32_t mode, std::uint32_t link);
    bool interrupt_is_due() const;
    template <typename Condition>
    void sleep(Condition awake);
    void synchronise();
    std::uint32_t read(int id) const;
    void write(int id, std::uint32_t value);

    Wiring wiring_;
    R5Pipeline pipeline_;
    uc_engine *engine_ = nullptr;
    SpinDetector spin_{[this] { return all_registers(); }};
    EndlessLoops endless_loops_{[this](std::uint64_t pc) { return control_flow(pc); }};
    sc_core::sc_process_handle thread_;
    sc_core::sc_event wake_;
    StallAccount *account_ = calls_of(masters::r5);

    Time time_ = 0;
    Time next_yield_ = 0;
    std::uint32_t pc_ = 0, last_pc_ = 0;
    std::uint32_t last_it_ = 0; // the address of the last instruction that may have been an IT
    Exit exit_ = Exit::none;
    bool cached_ = false;
    bool irq_ = false;
    bool event_ = false;
};

} // namespace jostle
