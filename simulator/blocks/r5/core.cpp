// A Cortex-R5F's execution loop and hooks. Encodings and exception entry are from Arm DDI 0406
// (ARMv7-R), A8 and B1.9.
#include "blocks/r5/core.hpp"

#include <utility>

#include "blocks/r5/data_fault.hpp"
#include "blocks/r5/it_blocks.hpp"
#include "kernel/bits.hpp"

namespace jostle {
namespace {

constexpr std::uint32_t WFE = 0xE320F002, WFI = 0xE320F003, SEV = 0xE320F004;
constexpr std::uint32_t IT = 0xBF00;           // in Thumb state, without its conditions
constexpr std::uint32_t longest_it_block = 14; // from the IT to its last instruction, in bytes

// The encodings of MCR p15, 0, Rt, CRn, CRm, op2, without Rt.
constexpr std::uint32_t any_rt = 0xFFFF0FFF;
constexpr std::uint32_t mcr(unsigned crn, unsigned crm, unsigned op2) {
    return 0xEE000F10 | crn << 16 | op2 << 5 | crm;
}
constexpr std::uint32_t SCTLR = mcr(1, 0, 0), DCIMVAC = mcr(7, 6, 1), DCCMVAC = mcr(7, 10, 1),
                        DCCIMVAC = mcr(7, 14, 1), DCIALL = mcr(15, 5, 0), DCISW = mcr(7, 6, 2),
                        DCCSW = mcr(7, 10, 2), DCCISW = mcr(7, 14, 2), ICIALLU = mcr(7, 5, 0),
                        ICIMVAU = mcr(7, 5, 1);

enum : std::uint32_t { undefined_vector = 0x04, call_vector = 0x08, irq_vector = 0x18 };
enum : std::uint32_t { prefetch_abort_vector = 0x0C, data_abort_vector = 0x10 };
enum : std::uint32_t { irq_mode = 0x12, supervisor_mode = 0x13, undefined_mode = 0x1B };
enum : std::uint32_t { abort_mode = 0x17 };
enum : unsigned { cpsr_thumb = 5, cpsr_irq_mask = 7, sctlr_code_cache = 12 };
enum : std::uint32_t { unicorn_call = 2, unicorn_prefetch_abort = 3, unicorn_data_abort = 4 };

constexpr std::uint32_t mode_and_thumb_state = 0x0600FC3F;
constexpr std::uint32_t mpu_and_cache_on = 0x5;
constexpr std::uint64_t tcm_window = 0x40000; // the TCM hides the DRAM below this address
constexpr std::uint64_t address_space = 1ULL << 32;
constexpr std::uint32_t code_buffer_size = 8U << 20;

R5Core &core_of(void *context) {
    return *static_cast<R5Core *>(context);
}

int general_register(unsigned number) {
    return number == 14 ? UC_ARM_REG_LR : UC_ARM_REG_R0 + int(number);
}

} // namespace

R5Core::R5Core(const Config &r5, Wiring wiring, std::uint64_t seed)
    : wiring_(std::move(wiring)),
      pipeline_(
          r5, wiring_.port, [this] { return bit(read(UC_ARM_REG_CPSR), cpsr_thumb); }, seed),
      thread_(spawn_thread([this] { run(); })) {}

R5Core::~R5Core() {
    if (is_on()) {
        uc_close(engine_);
    }
}

InterruptLine R5Core::irq() {
    return [this](bool asserted) {
        irq_ = asserted;
        if (asserted) {
            wake_.notify();
        }
    };
}

// Unicorn starts as a reset leaves the core: at address zero, in supervisor mode, all masked.
void R5Core::power_on() {
    check_unicorn(uc_open(UC_ARCH_ARM, UC_MODE_ARM, &engine_));
    check_unicorn(uc_ctl_set_cpu_model(engine_, UC_CPU_ARM_CORTEX_R5F));
    check_unicorn(uc_ctl_set_tcg_buffer_size(engine_, code_buffer_size));
    check_unicorn(uc_ctl_exits_enable(engine_)); // with no exits, no address ends the run
    check_unicorn(uc_mem_map_ptr(engine_, 0, Tcm::size, UC_PROT_ALL, wiring_.tcm.bytes()));
    add_hooks();
    wake_.notify();
}

void R5Core::add_hooks() {
    const auto hook = [this](int type, auto *callback, std::uint64_t first = 1,
                             std::uint64_t last = 0) {
        uc_hook handle = 0;
        check_unicorn(uc_hook_add(engine_, &handle, type, reinterpret_cast<void *>(callback), this,
                                  first, last));
    };
    hook(
        UC_HOOK_CODE, +[](uc_engine *, std::uint64_t pc, std::uint32_t size, void *self) {
            core_of(self).begin_instruction(pc, size);
        });
    hook(
        UC_HOOK_INTR, +[](uc_engine *, std::uint32_t number, void *self) {
            if (number == unicorn_data_abort || number == unicorn_prefetch_abort) {
                core_of(self).note_abort(number == unicorn_data_abort);
                return;
            }
            if (number != unicorn_call) {
                stop("the R5's exception " + std::to_string(number) + " is not modelled");
            }
            core_of(self).stop_engine(Exit::supervisor_call);
        });
    hook(
        UC_HOOK_MEM_UNMAPPED,
        +[](uc_engine *, uc_mem_type, std::uint64_t address, int, std::int64_t, void *) -> bool {
            stop("nothing answers the R5 at " + hex(address));
        });

    const Ram &ram = wiring_.ram;
    const std::uint64_t start = std::max(ram.base(), tcm_window);
    const std::uint64_t end = ram.base() + ram.size();
    check_unicorn(
        uc_mem_map_ptr(engine_, start, end - start, UC_PROT_ALL, ram.at(start, end - start)));
    hook(
        UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE,
        +[](uc_engine *, uc_mem_type type, std::uint64_t address, int size, std::int64_t,
            void *self) {
            R5Core &core = core_of(self);
            if (type == UC_MEM_WRITE) {
                core.spin_.note_store(core.wiring_.ram.at(address, size), size);
            }
            core.wiring_.cache.access({core.pc_, 0, level}, address, size, type == UC_MEM_WRITE,
                                      core.cached_);
        },
        start, end - 1);

    check_unicorn(uc_mmio_map(
        engine_, end, address_space - end,
        [](uc_engine *, std::uint64_t offset, unsigned size, void *self) -> std::uint64_t {
            R5Core &core = core_of(self);
            const auto address = core.wiring_.ram.base() + core.wiring_.ram.size() + offset;
            const auto value = core.wiring_.bus_for(address).read(0, address, size, core.time_);
            core.time_ = now();
            return value;
        },
        this,
        [](uc_engine *, std::uint64_t offset, unsigned size, std::uint64_t value, void *self) {
            R5Core &core = core_of(self);
            const auto address = core.wiring_.ram.base() + core.wiring_.ram.size() + offset;
            core.spin_.note_side_effect();
            core.wiring_.bus_for(address).write(0, address, size, value, core.time_);
            core.time_ = now();
        },
        this));
}

bool R5Core::is_executing() const {
    return sc_core::sc_is_running() && sc_core::sc_get_current_process_handle() == thread_;
}

CoreReport R5Core::report() const {
    const char *activity = is_executing()                      ? "did it"
                           : exit_ == Exit::wait_for_interrupt ? "waits for an interrupt"
                           : exit_ == Exit::wait_for_event     ? "waits for an event"
                                                               : "is running";
    return {activity, {pc_, 0, level}};
}

void R5Core::run() {
    sleep([this] { return is_on(); });
    for (;;) {
        execute();
    }
}

// Runs Unicorn until the next event, because its state may be changed only between its runs.
void R5Core::execute() {
    exit_ = Exit::none;
    spin_.note_side_effect();
    const std::uint32_t start = read(UC_ARM_REG_PC) | bit(read(UC_ARM_REG_CPSR), cpsr_thumb);
    const uc_err status = uc_emu_start(engine_, start, 0, 0, 0);
    if (status == UC_ERR_INSN_INVALID) {
        const bool thumb = bit(read(UC_ARM_REG_CPSR), cpsr_thumb);
        take_exception(undefined_vector, undefined_mode, pc_ + (thumb ? 2 : 4));
        return;
    }
    check_unicorn(status);
    switch (exit_) {
    case Exit::interrupt:
        take_exception(irq_vector, irq_mode, pc_ + 4);
        break;
    case Exit::supervisor_call: // the PC is past it already
        take_exception(call_vector, supervisor_mode, read(UC_ARM_REG_PC));
        break;
    case Exit::prefetch_abort:
        take_exception(prefetch_abort_vector, abort_mode, read(UC_ARM_REG_PC) + 4);
        break;
    case Exit::data_abort:
        take_exception(data_abort_vector, abort_mode, pc_ + 8);
        break;
    case Exit::wait_for_interrupt:
        sleep([this] { return irq_; });
        write(UC_ARM_REG_PC, pc_ + 4);
        break;
    case Exit::wait_for_event:
        sleep([this] { return event_ || interrupt_is_due(); });
        event_ = false;
        write(UC_ARM_REG_PC, pc_ + 4);
        break;
    case Exit::none:
        stop("the R5 waits in Thumb state, which is not modelled");
    }
}

void R5Core::begin_instruction(std::uint32_t pc, std::uint32_t size) {
    const bool went_back = pc <= pc_; // every turn of a loop does so
    last_pc_ = std::exchange(pc_, pc);
    allow_stops(engine_);
    const std::uint32_t instruction =
        pc < Tcm::size ? wiring_.tcm.word(pc) : wiring_.ram.read<std::uint32_t>(pc);
    time_ = pipeline_.issue({pc, size, instruction}, wiring_.cache.issue_pending(time_));
    if (time_ >= next_yield_) {
        synchronise();
    }
    if (account_ != nullptr && account_->watches(pc) && !interrupt_is_due()) {
        account_->note_call(pc, {read(UC_ARM_REG_R0), read(UC_ARM_REG_R1), read(UC_ARM_REG_R2)});
    }
    if (went_back) {
        skip_spinning();
    }
    const bool is_mcr = (instruction & 0xFFF00F10) == mcr(0, 0, 0);
    const bool is_hint = instruction >= WFE && instruction <= SEV;
    // Unicorn cannot stop inside a Thumb IT block, so an interrupt waits until it is surely over.
    const bool may_be_conditional = pc - last_it_ - 1 < longest_it_block;
    if ((instruction & 0xFF00) == IT) {
        last_it_ = pc;
    }
    if (!(irq_ || is_mcr || is_hint)) {
        return;
    }
    if (bit(read(UC_ARM_REG_CPSR), cpsr_thumb)) {
        if (interrupt_is_due() && !may_be_conditional) {
            stop_engine(Exit::interrupt);
        }
    } else if (interrupt_is_due()) {
        stop_engine(Exit::interrupt);
    } else if (is_mcr) {
        system_operation(instruction);
    } else if (instruction == SEV) {
        event_ = true;
    } else if (is_hint) {
        stop_engine(instruction == WFI ? Exit::wait_for_interrupt : Exit::wait_for_event);
    }
}

void R5Core::skip_spinning() {
    if (endless_loops_.contain(pc_) && !bit(read(UC_ARM_REG_CPSR), cpsr_thumb) &&
        spin_.may_stop_in_endless_loop(time_)) {
        while (!interrupt_is_due()) {
            doze(SpinDetector::longest_doze);
        }
    } else if (const Time duration = spin_.time_to_skip(pc_, time_); duration != 0) {
        doze(duration);
    }
}

// Waits for that long, or until an interrupt.
void R5Core::doze(Time duration) {
    synchronise();
    if (!interrupt_is_due()) {
        sc_core::wait(to_sc_time(duration), wake_);
    }
    time_ = now();
}

ControlFlow R5Core::control_flow(std::uint64_t pc) const {
    constexpr std::uint32_t undefined = 0xE7F000F0;
    const bool is_code = pc >= tcm_window && pc % 4 == 0 && wiring_.ram.contains(pc, 4);
    return a32_control_flow(is_code ? wiring_.ram.read<std::uint32_t>(pc) : undefined, pc);
}

SpinDetector::Registers R5Core::all_registers() const {
    SpinDetector::Registers values{read(UC_ARM_REG_CPSR), read(UC_ARM_REG_SP), read(UC_ARM_REG_LR)};
    for (int id = UC_ARM_REG_R0; id <= UC_ARM_REG_R12; id++) {
        values.push_back(read(id));
    }
    for (int id = UC_ARM_REG_D0; id <= UC_ARM_REG_D15; id++) {
        uc_reg_read(engine_, id, &values.emplace_back());
    }
    return values;
}

// Unicorn does not give a region's attributes, so all DRAM is cached once the MPU and cache are on.
void R5Core::system_operation(std::uint32_t instruction) {
    spin_.note_side_effect();
    const std::uint32_t operand = read(general_register(bits(instruction, 15, 12)));
    switch (instruction & any_rt) {
    case SCTLR:
        cached_ = (operand & mpu_and_cache_on) == mpu_and_cache_on;
        pipeline_.set_cached(bit(operand, sctlr_code_cache));
        break;
    case ICIALLU:
        pipeline_.invalidate(std::nullopt);
        break;
    case ICIMVAU:
        pipeline_.invalidate(operand);
        break;
    case DCCMVAC:
        wiring_.cache.clean(operand, false);
        break;
    case DCIMVAC:
    case DCCIMVAC:
        wiring_.cache.clean(operand, true);
        break;
    case DCIALL:
        wiring_.cache.invalidate_all();
        break;
    case DCISW:
    case DCCSW:
    case DCCISW:
        stop("cache maintenance by set and way is not modelled; do it by address");
    default:
        break;
    }
}

void R5Core::note_abort(bool is_data) {
    if (is_data) {
        set_data_fault_registers(engine_);
    }
    stop_engine(is_data ? Exit::data_abort : Exit::prefetch_abort);
}

void R5Core::stop_engine(Exit reason) {
    exit_ = reason;
    uc_emu_stop(engine_);
}

// A write to the CPSR switches to the new mode's banked registers.
void R5Core::take_exception(std::uint32_t vector, std::uint32_t mode, std::uint32_t link) {
    pipeline_.note_exception();
    const std::uint32_t status = read(UC_ARM_REG_CPSR);
    write(UC_ARM_REG_CPSR, (status & ~mode_and_thumb_state) | 1U << cpsr_irq_mask | mode);
    write(UC_ARM_REG_SPSR, status);
    write(UC_ARM_REG_LR, link);
    write(UC_ARM_REG_PC, vector);
}

bool R5Core::interrupt_is_due() const {
    return irq_ && !bit(read(UC_ARM_REG_CPSR), cpsr_irq_mask);
}

template <typename Condition>
void R5Core::sleep(Condition awake) {
    synchronise();
    while (!awake()) {
        sc_core::wait(wake_);
    }
    time_ = now();
}

void R5Core::synchronise() {
    sleep_until(time_);
    next_yield_ = time_ + quantum;
}

std::uint32_t R5Core::read(int id) const {
    std::uint32_t value = 0;
    uc_reg_read(engine_, id, &value);
    return value;
}

void R5Core::write(int id, std::uint32_t value) {
    uc_reg_write(engine_, id, &value);
}

} // namespace jostle
