// One Cortex-A53 core.
#pragma once

#include "blocks/a53/cache_ids.hpp"
#include "blocks/a53/core_account.hpp"
#include "blocks/a53/exceptions.hpp"
#include "blocks/a53/gdb_thread.hpp"
#include "blocks/a53/pipeline.hpp"
#include "blocks/a53/timers.hpp"
#include "blocks/gic/virtual_gic.hpp"
#include "blocks/spin/endless_loops.hpp"
#include "blocks/spin/spin_detector.hpp"

namespace jostle {

class A53Cluster;

// The core's time, sleep and interrupts, around a Unicorn engine that executes its instructions. A
// core runs ahead of the simulation by at most `quantum`.
class A53Core {
public:
    struct Wiring {
        A53Cluster &cluster;
        MemorySystem &memory;
        SharedL2 &l2;
        RegisterBus &registers;
        Gic &gic;
        VirtualGic &virtual_gic;
        const Clock &counter;
    };

    A53Core(const Config &board, unsigned number, const Wiring &wiring);

    bool is_on() const { return state_ != State::off; }
    void power_on(std::uint64_t entry, std::uint64_t context);
    void power_off() { state_ = State::off; }

    void send_event();

    // Unicorn's memory hooks give only the physical address, so call this before each of them.
    void note_virtual_address(std::uint64_t address) { virtual_address_ = address; }

    // Records a load or a store. Returns its bytes, or null if they are not in RAM.
    std::uint8_t *access_ram(std::uint64_t pc, std::uint64_t address, unsigned size, bool write) {
        const Ram &ram = wiring_.memory.ram;
        if (!ram.contains(address, 1)) {
            return nullptr;
        }
        data_.translate({pc, number_, level_}, virtual_address_);
        if (cached_) {
            data_.access({pc, number_, level_}, address, size, write);
        } else {
            data_.access_uncached({pc, number_, level_}, address, size, write);
        }
        if (write) {
            spin_.note_store(ram.at(address, 1), size);
        }
        return ram.at(address, 1);
    }

    // Makes the core one of the server's threads. Call it before the core runs.
    void attach(gdb::Server &server, const Config &config) {
        gdb_ = std::make_unique<A53GdbThread>(config, server, *this, engine_, wiring_.memory.ram);
    }

    bool is_executing() const;
    CoreReport report() const;

private:
    static constexpr Time quantum = 250'000;
    static constexpr std::uint64_t no_loop = 1; // no block starts there

    enum class State { off, running, waiting_for_interrupt, waiting_for_event };

    // A basic block, with the facts about it that Unicorn does not report.
    struct Block : TimedBlock {
        bool sends_event = false;
        bool sets_own_event = false;
        bool waits_for_event = false;
        bool changes_context = false;
        bool has_effects = false; // any of the above
        bool is_in_endless_loop = false;
    };

    void add_hooks();
    [[noreturn]] void run();
    void execute();

    // Most blocks of a busy core are one more turn of a loop, and need only their time added.
    void begin_block(std::uint64_t pc, std::uint32_t size) {
        if (pc == loop_ && size == current_->size && time_ < next_yield_ && !irq_ &&
            !virtual_irq_ && pipeline_.is_steady()) {
            time_ = pipeline_.repeat_block(time_);
        } else {
            change_block(pc, size);
        }
    }

    void change_block(std::uint64_t pc, std::uint32_t size);
    void end_block();
    void apply_effects(const Block &ended);
    bool skip_spinning(const Block &block);
    void doze(Time duration);
    ControlFlow control_flow(std::uint64_t pc) const;
    Block &find_block(std::uint64_t pc, std::uint32_t size);
    void decode(Block &block, std::uint64_t pc, std::uint32_t size);
    void read_context();
    void stop_engine();
    void wait_for_event();
    template <typename Condition>
    void sleep(State state, Condition awake);
    void synchronise();
    void catch_up();
    Time begin_register_access();
    void end_register_access();
    void yield();
    void count_cycles();
    std::optional<unsigned> due_interrupt() const;

    bool begin_pmu_access();
    bool read_system(uc_arm64_reg into, SystemId id);
    bool write_system(SystemId id, std::uint64_t value);
    bool system_operation(SystemId id, std::uint64_t operand);
    void invalidate_code(bool is_broadcast, std::optional<std::uint64_t> physical);
    void invalidate_tlb(bool is_broadcast);
    std::uint64_t read_register(std::uint64_t address, unsigned size);
    void write_register(std::uint64_t address, unsigned size, std::uint64_t value);

    std::uint8_t number_;
    Wiring wiring_;
    Time cycle_;
    A53Engine engine_;
    GenericTimers timers_;
    CpuPmu pmu_;
    L2Port l2_;
    Mmu mmu_;
    FetchPort fetch_;
    DataPort data_;
    A53Pipeline pipeline_;
    CacheIds cache_ids_;
    SpinDetector spin_{[this] { return engine_.all_registers(); }};
    EndlessLoops endless_loops_{[this](std::uint64_t pc) { return control_flow(pc); }};
    sc_core::sc_process_handle thread_;
    sc_core::sc_event wake_;
    std::unique_ptr<A53GdbThread> gdb_;
    std::unique_ptr<CoreAccount> account_; // only a watched core has one

    State state_ = State::off;
    Time time_ = 0; // within a block, that of the last instruction that has been timed
    Time next_yield_ = 0;
    Time counted_until_ = 0; // the PMU has counted the cycles up to this time
    std::uint8_t level_ = 2;
    bool cached_ = false;
    bool irq_ = false;
    bool virtual_irq_ = false;
    bool event_ = false;
    bool stale_code_ = false;
    bool stale_translations_ = false;
    bool stale_context_ = false;
    bool stop_requested_ = false;
    std::optional<Trap> trap_;
    std::uint64_t virtual_address_ = 0;
    const Block *current_ = nullptr;
    std::uint64_t loop_ = no_loop; // its address, if nothing here needs to see each of its turns
    std::vector<Block> blocks_;
};

} // namespace jostle
