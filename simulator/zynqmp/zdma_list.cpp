// Reads and decodes linked-list descriptors (AMD UG1085, "Buffer Descriptor Format").
#include "zynqmp/zdma_list.hpp"

#include <array>

#include "kernel/bits.hpp"
#include "kernel/stop.hpp"

namespace jostle::zynqmp {
namespace {

enum Word : unsigned { ADDRESS = 0, SIZE = 2, CONTROL = 3, NEXT = 4 };
constexpr unsigned is_linked = 1, interrupts = 2;

} // namespace

ZdmaList::ZdmaList(Initiator reader, ZdmaEngine &engine, std::uint64_t first)
    : reader_(std::move(reader)), engine_(engine), next_(first) {}

std::optional<ZdmaDescriptor> ZdmaList::fetch() {
    const auto refuse = [this](const std::string &why) {
        stop(reader_.name + ": the descriptor at " + hex(next_) + why);
    };
    std::array<std::uint32_t, 8> words{};
    if (next_ % sizeof words != 0) {
        refuse(" is not aligned to its 32 bytes");
    }
    if (!engine_.read({next_,
                       reinterpret_cast<std::uint8_t *>(words.data()),
                       sizeof words,
                       false,
                       {masters::of_stream(reader_.stream)}},
                      reader_)) {
        return std::nullopt;
    }
    reader_.races_with_cores = true; // software ends a ring by changing it while it runs
    if (!bit(words[CONTROL], is_linked) || bit(words[CONTROL], interrupts)) {
        refuse(" is linear or asks for an interrupt; only linked ones without one are modelled");
    }
    if (bits(words[SIZE], 29, 0) == 0) {
        refuse(" has no bytes, which is not modelled");
    }
    const auto address_at = [&](Word low) {
        return words[low] | bits(words[low + 1], 11, 0) << 32;
    };
    next_ = address_at(NEXT);
    return ZdmaDescriptor{address_at(ADDRESS), bits(words[SIZE], 29, 0), words[CONTROL]};
}

} // namespace jostle::zynqmp
