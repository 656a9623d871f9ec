// Unicorn's hooks into a core: for basic blocks, memory, devices and system instructions.
#include "blocks/a53/cluster.hpp"
#include "blocks/a53/core.hpp"
#include "blocks/a53/fast_path.hpp"
#include "kernel/bits.hpp"

namespace jostle {
namespace {

constexpr std::uint64_t physical_space = 1ULL << 40;

// The values of CRm in the system instructions that have CRn = 7.
enum : unsigned { IC_IALLUIS = 1, IC_VA_OR_ALL = 5 };
enum : unsigned { DC_Z = 4, DC_I = 6, DC_C = 10, DC_CU = 11, DC_CI = 14 };
enum : unsigned { cache_operations = 7, tlb_operations = 8, by_address = 1 };
constexpr unsigned first_local_tlbi = 4; // a lower CRm is inner shareable

A53Core &core_of(void *context) {
    return *static_cast<A53Core *>(context);
}

SystemId id_of(const uc_arm64_cp_reg *encoded) {
    return system_id(encoded->op0, encoded->op1, encoded->crn, encoded->crm, encoded->op2);
}

} // namespace

void A53Core::add_hooks() {
    const Ram &ram = wiring_.memory.ram;
    const auto hook = [this](int type, auto *callback, std::uint64_t first, std::uint64_t last,
                             int instruction = 0) {
        uc_hook handle = 0;
        check_unicorn(uc_hook_add(engine_.handle(), &handle, type,
                                  reinterpret_cast<void *>(callback), this, first, last,
                                  instruction));
    };
    const auto hook_everywhere = [&](int type, auto *callback, int instruction = 0) {
        hook(type, callback, 1, 0, instruction);
    };

    hook_everywhere(
        UC_HOOK_BLOCK, +[](uc_engine *, std::uint64_t pc, std::uint32_t size, void *self) {
            core_of(self).begin_block(pc, size);
        });
    hook_everywhere(
        UC_HOOK_INTR, +[](uc_engine *, std::uint32_t number, void *self) {
            core_of(self).trap_ = Trap(number);
            core_of(self).stop_engine();
        });
    hook_everywhere(
        UC_HOOK_MEM_UNMAPPED,
        +[](uc_engine *, uc_mem_type, std::uint64_t address, int, std::int64_t, void *) -> bool {
            stop("nothing answers at " + hex(address));
        });
    hook(
        UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE,
        +[](uc_engine *, uc_mem_type type, std::uint64_t address, int size, std::int64_t,
            void *self) {
            A53Core &core = core_of(self);
            core.access_ram(core.engine_.pc(), address, size, type == UC_MEM_WRITE);
        },
        ram.base(), ram.base() + ram.size() - 1);
    enable_fast_path(*this);

    using Operand = const uc_arm64_cp_reg *;
    hook_everywhere(
        UC_HOOK_INSN,
        +[](uc_engine *, uc_arm64_reg into, Operand operand, void *self) {
            return std::uint32_t(core_of(self).read_system(into, id_of(operand)));
        },
        UC_ARM64_INS_MRS);
    hook_everywhere(
        UC_HOOK_INSN,
        +[](uc_engine *, uc_arm64_reg, Operand operand, void *self) {
            return std::uint32_t(core_of(self).write_system(id_of(operand), operand->val));
        },
        UC_ARM64_INS_MSR);
    hook_everywhere(
        UC_HOOK_INSN,
        +[](uc_engine *, uc_arm64_reg, Operand operand, void *self) {
            return std::uint32_t(core_of(self).system_operation(id_of(operand), operand->val));
        },
        UC_ARM64_INS_SYS);

    const std::uint64_t devices = ram.base() + ram.size();
    check_unicorn(uc_mmio_map(
        engine_.handle(), devices, physical_space - devices,
        [](uc_engine *, std::uint64_t offset, unsigned size, void *self) {
            const Ram &ram = core_of(self).wiring_.memory.ram;
            return core_of(self).read_register(ram.base() + ram.size() + offset, size);
        },
        this,
        [](uc_engine *, std::uint64_t offset, unsigned size, std::uint64_t value, void *self) {
            const Ram &ram = core_of(self).wiring_.memory.ram;
            core_of(self).write_register(ram.base() + ram.size() + offset, size, value);
        },
        this));
}

// Returns whether the model answers. An access from below EL2 is left to Unicorn, which traps it.
bool A53Core::begin_pmu_access() {
    if (level_ < 2 && !traps_pmu(engine_)) {
        stop("a guest's direct use of the PMU is not modelled; trap it with MDCR_EL2.TPM");
    }
    synchronise();
    count_cycles();
    return level_ == 2;
}

// Every core's Unicorn drops its translated code, but only the caches that are meant lose lines.
void A53Core::invalidate_code(bool is_broadcast, std::optional<std::uint64_t> physical) {
    catch_up();
    wiring_.cluster.for_each_core([&](A53Core &core) {
        core.stale_code_ = true;
        if (is_broadcast || &core == this) {
            core.fetch_.invalidate(physical);
        }
    });
}

// Any TLBI empties the TLBs that it reaches.
void A53Core::invalidate_tlb(bool is_broadcast) {
    catch_up();
    wiring_.cluster.for_each_core([&](A53Core &core) {
        core.stale_translations_ = true;
        if (is_broadcast || &core == this) {
            core.mmu_.invalidate();
            core.fetch_.note_tlb_invalidation();
        }
    });
}

// These three return true if they have executed the instruction, so that Unicorn skips it.

bool A53Core::read_system(uc_arm64_reg into, SystemId id) {
    spin_.note_side_effect(); // a loop that waits for a time must not be late
    if (GenericTimers::has_register(id)) {
        synchronise();
        engine_.write(into, timers_.read(id));
        if (account_ && GenericTimers::is_count(id)) {
            account_->note_counter_read(time_);
        }
        return true;
    }
    if (CpuPmu::has_register(id) && begin_pmu_access()) {
        engine_.write(into, pmu_.read(id));
        return true;
    }
    if (id == sysreg::ccsidr) {
        const auto geometry = cache_ids_.selected_by(engine_.system(sysreg::csselr));
        engine_.write(into, geometry.value_or(0));
        return geometry.has_value();
    }
    if (id == sysreg::mpidr && level_ == 2) {
        engine_.write(into, 1U << 31 | number_);
        return true;
    }
    return false;
}

bool A53Core::write_system(SystemId id, std::uint64_t value) {
    spin_.note_side_effect();
    if (GenericTimers::has_register(id)) {
        synchronise();
        timers_.write(id, value);
        return true;
    }
    if (CpuPmu::has_register(id) && begin_pmu_access()) {
        pmu_.write(id, value);
        pmu_.check_not_partitioned(engine_.system(sysreg::mdcr_el2));
        return true;
    }
    if (id == banked(sysreg::sctlr, level_)) {
        catch_up();
        stale_context_ = true;
        mmu_.invalidate(); // it has entries even while the MMU is off
        fetch_.note_tlb_invalidation();
    }
    return false;
}

bool A53Core::system_operation(SystemId id, std::uint64_t operand) {
    spin_.note_side_effect();
    const unsigned group = bits(id, 10, 7);
    const unsigned operation = bits(id, 6, 3);
    if (group == tlb_operations) {
        invalidate_tlb(operation < first_local_tlbi);
        return true;
    }
    if (group != cache_operations) {
        return false;
    }
    if (operation == IC_IALLUIS || operation == IC_VA_OR_ALL) {
        const bool is_by_address = bits(id, 2, 0) == by_address;
        invalidate_code(is_by_address || operation == IC_IALLUIS,
                        is_by_address ? engine_.translate(operand, UC_PROT_READ) : std::nullopt);
        return true;
    }
    if (operation == DC_Z) {
        if (const auto physical = engine_.translate(operand, UC_PROT_WRITE)) {
            data_.note_zeroing(*physical);
        }
        return false; // Unicorn makes the stores
    }
    if (operation != DC_I && operation != DC_C && operation != DC_CI) {
        return operation == DC_CU; // it ends at the L2, where no master sees it
    }
    if (bits(id, 2, 0) != by_address) {
        if (level_ == 2 && !cached_) {
            return true; // this is start-up code, and a cache is empty after reset
        }
        stop("cache maintenance by set and way is not modelled; do it by address");
    }
    const auto physical = engine_.translate(operand, UC_PROT_READ);
    if (!physical) {
        stop("cache maintenance on " + hex(operand) + ", which is not mapped");
    }
    data_.clean({engine_.pc(), number_, level_}, *physical, operation != DC_C);
    return true;
}

} // namespace jostle
