// A Cortex-A53's execution loop, with its timing and sleep. The hooks are in core_hooks.cpp.
#include "blocks/a53/core.hpp"

#include <utility>

#include "blocks/a53/cluster.hpp"
#include "kernel/bits.hpp"

namespace jostle {
namespace {

constexpr unsigned block_index_bits = 13;
constexpr std::uint32_t WFE = 0xD503205F, SEV = 0xD503209F, SEVL = 0xD50320BF, ERET = 0xD69F03E0;
constexpr std::uint64_t mmu_and_cache_on = 0x5;

} // namespace

A53Core::A53Core(const Config &board, unsigned number, const Wiring &wiring)
    : number_(number), wiring_(wiring), cycle_(Clock(board["cpu"].number("clock")).cycles(1)),
      engine_(wiring.memory.ram), timers_(wiring.counter, wiring.gic, number),
      pmu_(wiring.gic.line(board["cpu"].number("pmu_interrupt") + number)),
      l2_(board["cache"], number, wiring.memory.caches, wiring.l2, pmu_),
      mmu_(board["cpu"], engine_, wiring.memory.ram, l2_, pmu_),
      fetch_(board["cache"], mmu_, l2_, pmu_, wiring.memory.caches.seed_for_code(number)),
      data_(board["cache"], number, {wiring.memory.caches, mmu_, l2_, pmu_, virtual_address_}),
      pipeline_(board["cpu"], {engine_, wiring.memory.ram, fetch_, data_, pmu_}),
      cache_ids_(board["cache"]), thread_(spawn_thread([this] { run(); })),
      blocks_(1U << block_index_bits) {
    const auto line = [this](bool &level) {
        return [this, &level](bool asserted) {
            level = asserted;
            if (asserted) {
                wake_.notify();
            }
        };
    };
    wiring.gic.connect(number, line(irq_));
    wiring.virtual_gic.connect(number, line(virtual_irq_));
    if (StallAccount *stalls = calls_of(number)) {
        account_ = std::make_unique<CoreAccount>(*stalls, engine_);
    }
    add_hooks();
}

// Starts the core as TF-A does: in non-secure EL2, with the MMU and the caches off.
void A53Core::power_on(std::uint64_t entry, std::uint64_t context) {
    engine_.enter(2, entry);
    engine_.set_system(banked(sysreg::sctlr, 2), 0x30C50830);
    engine_.write(UC_ARM64_REG_X0, context);
    state_ = State::running;
    if (sc_core::sc_is_running()) {
        wake_.notify();
    }
}

void A53Core::send_event() {
    event_ = true;
    wake_.notify();
}

bool A53Core::is_executing() const {
    return sc_core::sc_is_running() && sc_core::sc_get_current_process_handle() == thread_;
}

CoreReport A53Core::report() const {
    const bool asleep = state_ != State::running;
    const char *activity = is_executing()                           ? "did it"
                           : state_ == State::waiting_for_interrupt ? "waits for an interrupt"
                           : state_ == State::waiting_for_event     ? "waits for an event"
                                                                    : "is running";
    return {activity, {engine_.pc() - (asleep ? 4 : 0), number_, level_}};
}

void A53Core::run() {
    for (;;) {
        sleep(state_, [this] { return is_on(); });
        execute();
    }
}

// Runs Unicorn until the next event, because its state may be changed only between its runs.
void A53Core::execute() {
    if (stale_code_ || stale_translations_) {
        for (Block &block : blocks_) {
            block.size = 0;
        }
    }
    if (std::exchange(stale_code_, false)) {
        check_unicorn(uc_ctl_flush_tb(engine_.handle()));
        endless_loops_.forget();
    }
    if (std::exchange(stale_translations_, false)) {
        check_unicorn(uc_ctl_flush_tlb(engine_.handle()));
    }
    if (const auto target = due_interrupt()) {
        pipeline_.note_interrupt(engine_.pc());
        take_interrupt(engine_, *target);
    }
    read_context();
    stop_requested_ = false;
    spin_.note_side_effect();
    check_unicorn(uc_emu_start(engine_.handle(), engine_.pc(), 0, 0, 0));
    if (gdb_ && trap_) {
        gdb_->before_trap(*trap_);
    } else if (gdb_ && !stop_requested_) {
        gdb_->between_instructions(engine_.pc());
    }
    end_block();

    if (trap_) {
        pipeline_.note_trap();
    }
    if (const auto trap = std::exchange(trap_, std::nullopt); trap == Trap::smc) {
        synchronise();
        wiring_.cluster.secure_call(*this, engine_);
    } else if (trap) {
        take_trap(engine_, wiring_.memory.ram, *trap);
    } else if (!stop_requested_) { // only WFI ends a run without a request
        synchronise();
        const Time asleep_since = time_;
        sleep(State::waiting_for_interrupt, [this] { return irq_ || virtual_irq_; });
        if (account_) {
            account_->note_sleep(asleep_since, time_);
        }
    }
}

void A53Core::stop_engine() {
    stop_requested_ = true;
    uc_emu_stop(engine_.handle());
}

std::optional<unsigned> A53Core::due_interrupt() const {
    return irq_ || virtual_irq_ ? interrupt_target(engine_, irq_, virtual_irq_) : std::nullopt;
}

[[gnu::flatten]] void A53Core::change_block(std::uint64_t pc, std::uint32_t size) {
    if (gdb_) {
        gdb_->between_instructions(pc);
    }
    end_block();
    if (time_ >= next_yield_) {
        yield();
    }
    const auto must_stop = [this] { return stale_code_ || stale_translations_ || due_interrupt(); };
    if (must_stop()) {
        stop_engine();
        return;
    }
    Block &block = find_block(pc, size);
    const bool may_spin = block.is_in_endless_loop || spin_.is_due(time_);
    if (__builtin_expect(may_spin, false) && skip_spinning(block) && must_stop()) {
        stop_engine();
        return;
    }
    if (account_) {
        account_->begin_block(pc, level_, time_);
    }
    current_ = &block;
    const bool is_watched =
        may_spin || gdb_ || block.has_effects || pmu_.is_counting(CpuPmu::cycles);
    loop_ = is_watched ? no_loop : pc;
    pipeline_.begin_block(block, time_);
}

// Lets time pass if the core only spins, and returns whether it did.
[[gnu::noinline]] bool A53Core::skip_spinning(const Block &block) {
    // Under gdb, a breakpoint in an endless loop must still be reached.
    if (block.is_in_endless_loop && !gdb_ && spin_.may_stop_in_endless_loop(time_)) {
        while (!due_interrupt()) {
            doze(SpinDetector::longest_doze);
        }
        return true;
    }
    const Time duration = spin_.time_to_skip(block.pc, time_);
    if (duration != 0) {
        doze(duration);
    }
    return duration != 0;
}

// Waits for that long, or until an interrupt. Unlike in a sleep, the core's clock runs on.
void A53Core::doze(Time duration) {
    synchronise();
    if (!due_interrupt()) {
        sc_core::wait(to_sc_time(duration), wake_);
    }
    time_ = now();
    count_cycles();
}

// An address that has no code counts as an undefined instruction.
ControlFlow A53Core::control_flow(std::uint64_t pc) const {
    const auto physical = engine_.translate(pc, UC_PROT_EXEC);
    const bool is_code = physical && wiring_.memory.ram.contains(*physical, 4);
    return a64_control_flow(is_code ? wiring_.memory.ram.read<std::uint32_t>(*physical) : 0, pc);
}

void A53Core::end_block() {
    if (current_ == nullptr) {
        return;
    }
    const Block &ended = *std::exchange(current_, nullptr);
    loop_ = no_loop;
    time_ = pipeline_.end_block(time_);
    count_cycles();
    if (ended.has_effects || stale_context_) {
        apply_effects(ended);
    }
}

[[gnu::noinline]] void A53Core::apply_effects(const Block &ended) {
    if (ended.changes_context || stale_context_) {
        read_context();
    }
    if (ended.sends_event) {
        synchronise();
        wiring_.cluster.for_each_core([](A53Core &core) { core.send_event(); });
    }
    event_ |= ended.sets_own_event;
    if (ended.waits_for_event && !trap_) {
        wait_for_event();
    }
}

A53Core::Block &A53Core::find_block(std::uint64_t pc, std::uint32_t size) {
    Block &block = blocks_[hash_of(pc, block_index_bits)];
    if (block.pc != pc || block.size != size || block.level != level_) {
        decode(block, pc, size);
    }
    return block;
}

[[gnu::noinline]] void A53Core::decode(Block &block, std::uint64_t pc, std::uint32_t size) {
    block = {};
    block.pc = pc;
    block.size = size;
    block.level = level_;
    block.is_in_endless_loop = level_ == 1 && endless_loops_.contain(pc);
    block.physical = engine_.translate_code(pc);
    pipeline_.decode(block);
    for (std::uint64_t at = block.physical; at < block.physical + size; at += 4) {
        const auto instruction = wiring_.memory.ram.read<std::uint32_t>(at);
        block.sends_event |= instruction == SEV;
        block.sets_own_event |= instruction == SEVL || instruction == ERET;
        block.waits_for_event |= instruction == WFE;
        block.changes_context |= instruction == ERET;
    }
    block.has_effects = block.sends_event || block.sets_own_event || block.waits_for_event;
}

// Unicorn does not give a page's attributes, so all RAM is cached once the MMU and cache are on.
void A53Core::read_context() {
    stale_context_ = false;
    level_ = engine_.level();
    cached_ =
        (engine_.system(banked(sysreg::sctlr, level_)) & mmu_and_cache_on) == mmu_and_cache_on;
    pipeline_.set_cached(cached_);
}

void A53Core::wait_for_event() {
    synchronise();
    sleep(State::waiting_for_event, [this] { return event_ || due_interrupt(); });
    event_ = false;
}

template <typename Condition>
void A53Core::sleep(State state, Condition awake) {
    count_cycles();
    spin_.note_side_effect();
    state_ = state;
    while (!awake()) {
        sc_core::wait(wake_);
    }
    state_ = State::running;
    counted_until_ = time_ = std::max(time_, now()); // a sleeping core's clock is off
}

void A53Core::count_cycles() {
    if (pmu_.is_counting(CpuPmu::cycles)) {
        pmu_.count(CpuPmu::cycles, level_, time_ / cycle_ - counted_until_ / cycle_);
    }
    counted_until_ = time_;
}

// Inside a block, brings the time up to that of the instruction which is executing.
void A53Core::catch_up() {
    if (current_ != nullptr) {
        time_ = pipeline_.advance_to(engine_.pc(), time_);
    }
}

void A53Core::synchronise() {
    catch_up();
    time_ = data_.wait_for_loads(time_);
    yield();
}

[[gnu::noinline]] void A53Core::yield() {
    sleep_until(time_);
    next_yield_ = time_ + quantum;
}

// Returns when the access leaves the core.
Time A53Core::begin_register_access() {
    data_.translate({engine_.pc(), number_, level_}, virtual_address_);
    catch_up();
    return data_.wait_for_loads(time_);
}

void A53Core::end_register_access() {
    pmu_.count(CpuPmu::bus_access, level_, 1);
    time_ = now();
    next_yield_ = time_ + quantum;
}

std::uint64_t A53Core::read_register(std::uint64_t address, unsigned size) {
    if (wiring_.registers.aborts_read(address)) {
        trap_ = Trap::external_abort;
        stop_engine(); // this leaves the PC on the load
        return 0;
    }
    const std::uint32_t value =
        wiring_.registers.read(number_, address, size, begin_register_access());
    end_register_access();
    return value;
}

void A53Core::write_register(std::uint64_t address, unsigned size, std::uint64_t value) {
    spin_.note_side_effect();
    wiring_.registers.write(number_, address, size, value, begin_register_access());
    end_register_access();
}

} // namespace jostle
