// Before every memory hook, Unicorn finds the guest's PC: it searches a tree of translated blocks,
// and then unpacks that block's table. This remembers the answer for each address of host code.
//
// The linker's --wrap puts these functions between the files of Unicorn's library. They follow
// qemu/accel/tcg/translate-all.c of the release that pyproject.toml pins.
#include <algorithm>
#include <array>
#include <cstdint>

namespace {

constexpr std::size_t words_of_an_instruction = 3; // its PC, condition bits and syndrome

struct Position {
    std::uintptr_t host_pc = 0;
    void *registers = nullptr;
    void *block = nullptr;
    std::array<std::uint64_t, words_of_an_instruction> words{};
};

// Hashed, since the cores' code lies at the same offsets of their buffers.
constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
constexpr unsigned index_bits = 12;
std::array<Position, 1U << index_bits> positions;
Position last_found;

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" {

bool __real_cpu_restore_state_aarch64(void *cpu, std::uintptr_t host_pc, bool will_exit);
void __real_restore_state_to_opc_aarch64(void *registers, void *block, std::uint64_t *words);
void __real_tcg_region_reset_all_aarch64(void *translator);

bool __wrap_cpu_restore_state_aarch64(void *cpu, std::uintptr_t host_pc, bool will_exit) {
    Position &known = positions[host_pc * golden_ratio >> (64 - index_bits)];
    if (known.host_pc == host_pc && known.block != nullptr && !will_exit) {
        __real_restore_state_to_opc_aarch64(known.registers, known.block, known.words.data());
        return true;
    }
    last_found = {host_pc};
    const bool is_guest_code = __real_cpu_restore_state_aarch64(cpu, host_pc, will_exit);
    known = last_found;
    return is_guest_code;
}

void __wrap_restore_state_to_opc_aarch64(void *registers, void *block, std::uint64_t *words) {
    last_found.registers = registers;
    last_found.block = block;
    std::copy_n(words, words_of_an_instruction, last_found.words.begin());
    __real_restore_state_to_opc_aarch64(registers, block, words);
}

// Only after this is host code written over.
void __wrap_tcg_region_reset_all_aarch64(void *translator) {
    positions.fill({});
    __real_tcg_region_reset_all_aarch64(translator);
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
