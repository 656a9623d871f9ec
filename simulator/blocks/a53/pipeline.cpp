// Decodes a block for timing, and adds the stalls of its misses.
#include "blocks/a53/pipeline.hpp"

#include "blocks/a53/operations.hpp"

namespace jostle {
namespace {

// Arm DDI 0500, "Instruction Fetch Unit". The history's length is assumed.
constexpr BranchPredictor::Sizes predictor_sizes{3072, 8, 256, 8};
constexpr unsigned taken_branch_cycles = 2, instruction_queue = 8; // assumed

} // namespace

A53Pipeline::A53Pipeline(const Config &cpu, const Wiring &wiring)
    : engine_(wiring.engine), ram_(wiring.ram), fetch_(wiring.fetch), data_(wiring.data),
      pmu_(wiring.pmu), cycle_(Clock(cpu.number("clock")).cycles(1)), predictor_(predictor_sizes),
      schedules_({cpu.number("misprediction_cycles"), taken_branch_cycles, instruction_queue}) {}

void A53Pipeline::decode(TimedBlock &block) {
    block.id = ++last_id_;
    for (std::uint64_t offset = 0; offset < block.size; offset += 4) {
        const Operation &operation = block.operations.emplace_back(
            a64::operation_of(ram_.read<std::uint32_t>(block.physical + offset)));
        block.registers |= operation.registers();
        block.is_plain &= !operation.is_barrier;
        block.branch = operation.branch;
    }
    block.preloads = Preload::find(ram_, block.physical, block.operations);
    block.is_plain &= block.preloads.empty();
}

void A53Pipeline::resolve_preloads(Preload::Known known) {
    for (Preload &preload : block_->preloads) {
        if (preload.known == known) {
            preload.resolve(engine_);
        } else if (known == Preload::Known::at_start) {
            preload.physical.reset();
        }
    }
}

// Issues the next instruction's preload, if it is one.
Time A53Pipeline::issue_preloads(Time time) {
    for (const Preload &preload : block_->preloads) {
        if (preload.index == next_ && cached_ && preload.physical &&
            ram_.contains(*preload.physical, 1)) {
            time = data_.preload({block_->pc + 4ULL * next_, preload.address, level_},
                                 *preload.physical, preload.is_for_l1, time);
        }
    }
    return time;
}

Time A53Pipeline::advance_to(std::uint64_t pc, Time time) {
    TimedBlock &block = *block_;
    const std::uint64_t count = block.operations.size();
    const std::uint64_t end = std::min((pc - block.pc) / 4 + 1, count);
    is_steady_ = false;
    if (next_ == 0) {
        version_at_start_ = fetch_.version();
    }
    const bool may_miss = block.fetched_at != version_at_start_;
    for (; next_ < end; next_++) {
        const std::uint64_t offset = 4ULL * next_;
        time += cycle_ * (schedule_->issues[next_] - elapsed_);
        elapsed_ = schedule_->issues[next_];
        if (may_miss && (offset == 0 || modulo(block.pc + offset, fetch_.line_size()) == 0)) {
            time = fetch_.fetch({block.pc + offset, 0, level_}, block.physical + offset, cached_,
                                time);
        }
        time = data_.time_instruction(block.pc + offset, block.operations[next_], time);
        time = block.is_plain ? time : issue_preloads(time);
    }
    if (next_ == count) {
        block.fetched_at = version_at_start_; // out of date at once if a fetch evicted anything
    }
    return time;
}

void A53Pipeline::note_interrupt(std::uint64_t resume_at) {
    resolve_branch(resume_at);
    note_trap();
}

void A53Pipeline::note_trap() {
    branch_ = Branch::flush;
    pmu_.count(CpuPmu::exceptions, level_, 1);
}

} // namespace jostle
