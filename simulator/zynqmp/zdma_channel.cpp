// A ZDMA channel's registers, and the splitting of its copies into bursts.
#include "zynqmp/zdma_channel.hpp"

#include "kernel/bits.hpp"
#include "kernel/stop.hpp"

namespace jostle::zynqmp {
namespace {

enum : std::uint64_t {
    ISR = 0x100,
    IMR = 0x104,
    IEN = 0x108,
    IDS = 0x10C,
    CTRL0 = 0x110,
    CTRL1 = 0x114,
    STATUS = 0x11C,
    DATA_ATTR = 0x120,
    DSCR_ATTR = 0x124,
    SRC_ADDRESS = 0x128,
    SRC_SIZE = 0x130,
    SRC_CONTROL = 0x134,
    DST_ADDRESS = 0x138,
    DST_SIZE = 0x140,
    DST_CONTROL = 0x144,
    SRC_START = 0x158,
    DST_START = 0x160,
    TOTAL_BYTE = 0x188,
    RATE_CTRL = 0x18C,
    CTRL2 = 0x200,
};

enum : std::uint32_t { state_done = 0, state_busy = 2, state_failed = 3 };
enum : std::uint64_t { command_next = 0, command_stop = 2 };

constexpr std::uint32_t all_flags = 0xFFF;
constexpr std::uint32_t byte_count_overflow = 1U << 3;
constexpr std::uint32_t source_fetch_error = 1U << 6;
constexpr std::uint32_t destination_fetch_error = 1U << 7;
constexpr std::uint32_t read_error = 1U << 8;
constexpr std::uint32_t write_error = 1U << 9;
constexpr std::uint32_t done = 1U << 10;
constexpr unsigned rate_control = 3;
constexpr unsigned scatter_gather = 6;
constexpr unsigned coherent_fetches = 8;
constexpr unsigned coherent = 0;
constexpr unsigned incrementing = 1;
constexpr unsigned max_beats = 16;
constexpr unsigned max_outstanding = 32;
constexpr std::uint64_t axi_boundary = 4096;

// DATA_ATTR has a read half and a write half, each with the logarithm of its bursts' length.
std::uint64_t beats_in(std::uint64_t half) {
    return std::min(1U << bits(half, 3, 0), max_beats);
}

} // namespace

ZdmaChannel::ZdmaChannel(Initiator initiator, ZdmaEngine &engine, InterruptLine interrupt,
                         Time posted_write)
    : initiator_(std::move(initiator)), engine_(engine), interrupt_(std::move(interrupt)),
      posted_write_(posted_write), registers_({{CTRL0, 0x80},
                                               {CTRL1, 0x3FF},
                                               {DATA_ATTR, 0x0483D20F},
                                               {DSCR_ATTR, 0},
                                               {SRC_ADDRESS, 0},
                                               {SRC_ADDRESS + 4, 0},
                                               {SRC_SIZE, 0},
                                               {SRC_CONTROL, 0},
                                               {DST_ADDRESS, 0},
                                               {DST_ADDRESS + 4, 0},
                                               {DST_SIZE, 0},
                                               {DST_CONTROL, 0},
                                               {SRC_START, 0},
                                               {SRC_START + 4, 0},
                                               {DST_START, 0},
                                               {DST_START + 4, 0},
                                               {RATE_CTRL, 0}}),
      workers_(max_outstanding), fetchers_(2), masked_(all_flags) {
    if (StallAccount *stalls = account_of(masters::of_stream(initiator_.stream))) {
        account_ = std::make_unique<ZdmaAccount>(*stalls);
    }
    spawn_thread([this] { run(); });
    spawn_method(posted_write_done_, [this] { drive_interrupt(); });
}

std::optional<std::uint32_t> ZdmaChannel::read(const RegisterAccess &access) {
    if (posted_write_ != 0) {
        drive_interrupt(); // a read completes the posted writes before it
    }
    switch (access.offset) {
    case ISR:
        return flags_;
    case IMR:
        return masked_;
    case STATUS:
        return state_;
    case TOTAL_BYTE:
        return total_bytes_;
    case CTRL2:
        return state_ == state_busy ? 1 : 0;
    default:
        return registers_.read(access);
    }
}

bool ZdmaChannel::write(const RegisterAccess &access, std::uint32_t value) {
    if (access.offset == ISR) {
        flags_ &= ~value;
        if (posted_write_ == 0) {
            drive_interrupt();
        } else {
            posted_write_done_.notify(to_sc_time(posted_write_));
        }
    } else if (access.offset == IEN || access.offset == IDS) {
        masked_ = access.offset == IEN ? masked_ & ~value : (masked_ | value) & all_flags;
        drive_interrupt();
    } else if (access.offset == TOTAL_BYTE) {
        total_bytes_ &= ~value;
    } else if (state_ == state_busy) {
        stop(initiator_.name + " is busy; wait for DONE before writing its offset " +
             hex(access.offset));
    } else if (access.offset == CTRL2) {
        if (bit(value, 0)) {
            start();
        }
    } else {
        return registers_.write(access, value);
    }
    return true;
}

void ZdmaChannel::drive_interrupt() {
    interrupt_((flags_ & ~masked_) != 0);
}

void ZdmaChannel::check_simple_copy() const {
    if (registers_[SRC_SIZE] != registers_[DST_SIZE]) {
        stop(initiator_.name + " starts with unequal source and destination sizes; write both");
    }
    if ((registers_[SRC_CONTROL] | registers_[DST_CONTROL]) >> (coherent + 1) != 0) {
        stop(initiator_.name + ": of a descriptor's control word only COHRNT is modelled; wait for "
                               "DONE, since source done does not mean written");
    }
}

void ZdmaChannel::start() {
    if (bits(registers_[CTRL0], 5, 4) != 0) {
        stop(initiator_.name + ": only copies are modelled, not reads or writes alone; CTRL0 is " +
             hex(registers_[CTRL0]));
    }
    if (!bit(registers_[CTRL0], scatter_gather)) {
        check_simple_copy();
    }
    if (const std::uint32_t attributes = registers_[DATA_ATTR];
        bits(attributes, 27, 26) != incrementing || bits(attributes, 13, 12) != incrementing ||
        beats_in(attributes >> 14) != beats_in(attributes)) {
        stop(initiator_.name +
             ": only incrementing bursts of one length are modelled; DATA_ATTR is " +
             hex(attributes));
    }
    if ((flags_ & done) != 0) {
        stop(initiator_.name + " starts with the last copy's DONE still set; clear ISR first");
    }
    state_ = state_busy;
    started_.notify();
}

void ZdmaChannel::run() {
    for (;;) {
        sc_core::wait(started_);
        sleep_until(now() + engine_.start_latency());
        errors_ = 0;
        if (account_) {
            account_->begin_copy(now());
        }
        if (bit(registers_[CTRL0], scatter_gather)) {
            follow_lists();
        } else {
            const std::uint64_t size = bits(registers_[SRC_SIZE], 29, 0);
            issue({registers_.pair(SRC_ADDRESS), size, registers_[SRC_CONTROL]},
                  {registers_.pair(DST_ADDRESS), size, registers_[DST_CONTROL]});
        }
        while (in_flight_ != 0) {
            sc_core::wait(burst_done_);
        }
        state_ = errors_ == 0 ? state_done : state_failed;
        flags_ |= errors_ | done; // DONE rises on failure too
        drive_interrupt();
    }
}

// `attributes` has the bursts' AxCACHE above their AxQOS.
Initiator ZdmaChannel::initiator_with(bool is_coherent, std::uint64_t attributes) const {
    Initiator initiator = initiator_;
    initiator.snoops = is_coherent;
    initiator.qos = bits(attributes, 3, 0);
    if (!engine_.no_snoop_reason().empty()) {
        initiator.disable_snooping(engine_.no_snoop_reason());
    } else if (bits(attributes, 7, 6) == 0) {
        initiator.disable_snooping("its AxCACHE is not cacheable");
    }
    return initiator;
}

// The next pair of descriptors is fetched while this pair's bursts are issued. UG1085 says that the
// engine prefetches, but not how far.
void ZdmaChannel::follow_lists() {
    const std::uint32_t attributes = registers_[DSCR_ATTR];
    const Initiator reader =
        initiator_with(bit(attributes, coherent_fetches), bits(attributes, 7, 0));
    ZdmaList sources(reader, engine_, registers_.pair(SRC_START));
    ZdmaList destinations(reader, engine_, registers_.pair(DST_START));
    std::optional<ZdmaDescriptor> next_source, next_destination;
    unsigned fetching = 0;
    const auto begin_fetch = [&](ZdmaList &list, std::optional<ZdmaDescriptor> &into) {
        fetching++;
        fetchers_.submit([&, list = &list, into = &into] {
            *into = list->fetch();
            fetching--;
            fetch_done_.notify();
        });
    };

    begin_fetch(sources, next_source);
    begin_fetch(destinations, next_destination);
    for (std::uint64_t command = command_next; command == command_next;) {
        while (fetching != 0) {
            sc_core::wait(fetch_done_);
        }
        errors_ |= (next_source ? 0 : source_fetch_error) |
                   (next_destination ? 0 : destination_fetch_error);
        if (!next_source || !next_destination || errors_ != 0) {
            return;
        }
        const ZdmaDescriptor source = *next_source, destination = *next_destination;
        command = bits(source.control, 4, 3); // a destination's is reserved
        if (source.size != destination.size ||
            (command != command_next && command != command_stop)) {
            stop(initiator_.name + ": a list that pauses, or whose source and destination "
                                   "descriptors differ in size, is not modelled");
        }
        if (command == command_next) {
            begin_fetch(sources, next_source);
            begin_fetch(destinations, next_destination);
        }
        issue(source, destination);
    }
}

// Starts each burst of one copy. The last ones are still in flight when it returns.
void ZdmaChannel::issue(const ZdmaDescriptor &source, const ZdmaDescriptor &destination) {
    const std::uint32_t attributes = registers_[DATA_ATTR];
    const std::uint64_t beats = beats_in(attributes);
    const std::uint64_t outstanding = bits(registers_[CTRL1], 4, 0) + 1;
    const std::uint64_t issue_cycles =
        bit(registers_[CTRL0], rate_control) ? bits(registers_[RATE_CTRL], 11, 0) : 1;
    ZdmaEngine::Copy next{
        source.address, destination.address, 0,
        initiator_with(bit(source.control, coherent), bits(attributes, 25, 18)),
        initiator_with(bit(destination.control, coherent), bits(attributes, 11, 4))};

    for (std::uint64_t left = source.size; left != 0 && errors_ == 0;) {
        next.length = unsigned(
            std::min({left, beats * engine_.width(), axi_boundary - next.source % axi_boundary,
                      axi_boundary - next.destination % axi_boundary}));
        start_burst(next, outstanding, issue_cycles);
        next.source += next.length;
        next.destination += next.length;
        left -= next.length;
        sleep_until(now() + engine_.clock().cycles(issue_cycles));
        while (in_flight_ >= outstanding) {
            sc_core::wait(burst_done_);
        }
    }
}

void ZdmaChannel::start_burst(const ZdmaEngine::Copy &copy, std::uint64_t outstanding,
                              std::uint64_t issue_cycles) {
    const MasterId master = masters::of_stream(initiator_.stream);
    if (!account_) {
        engine_.reserve(copy.length, {master});
        in_flight_++;
        return workers_.submit([this, copy] { move(copy, nullptr); });
    }
    Waits for_engine;
    engine_.reserve(copy.length, {master, &for_engine});
    in_flight_++;
    ZdmaAccount::Burst burst{
        copy.source, 0, 0, std::min(outstanding, engine_.buffer_size() / copy.length), {}, {}};
    for (const Wait &wait : for_engine) {
        burst.for_engine.add(wait.blame, wait.blame.master != master ? wait.time : 0);
    }
    const std::uint64_t cycles = std::max(issue_cycles, divide_up(copy.length, engine_.width()));
    account_->start(burst, now(), engine_.clock().cycles(cycles));
    workers_.submit([this, copy, burst]() mutable {
        move(copy, &burst.on_its_way);
        account_->finish(burst, now());
    });
}

void ZdmaChannel::move(const ZdmaEngine::Copy &copy, Waits *waits) {
    const ZdmaEngine::Outcome outcome =
        engine_.move(copy, {masters::of_stream(initiator_.stream), waits});
    if (outcome == ZdmaEngine::Outcome::written) {
        total_bytes_ += copy.length;
        if (total_bytes_ < copy.length) {
            flags_ |= byte_count_overflow;
            drive_interrupt();
        }
    } else {
        errors_ |= outcome == ZdmaEngine::Outcome::read_error ? read_error : write_error;
    }
    in_flight_--;
    burst_done_.notify();
}

} // namespace jostle::zynqmp
