// Ending the run. Models are called from Unicorn's hooks, which an exception cannot cross,
// so a stop writes its report and leaves the process from where it stands.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace jostle {

// A place in the guest's code, which the runner turns into a source line.
struct Site {
    std::uint64_t pc = 0;
    std::uint8_t core = 0;
    std::uint8_t level = 0;
};

struct Witness {
    std::string role; // completes "core 2 ...", as in "is waiting for an interrupt"
    Site site;
};

// Says where the core that caused the stop stands or, if none did, where all of them do.
void on_stop_ask(std::function<std::vector<Witness>()> locate_cores);
void before_exit(std::function<void()> flush);

// Writes one line of JSON to stderr and exits with status 1.
[[noreturn]] void stop(const std::string &cause, std::vector<Witness> witnesses = {});
[[noreturn]] void power_off();
// A stop for a file that cannot be written, by errno. It flushes nothing, so a flush may call it.
[[noreturn]] void give_up_writing(const std::string &path);

// A system reset boots the board afresh if `reboot` is set, and otherwise ends the run: with a
// stop if it has a `cause`, and else as a power-off, since the guest asked for it.
void on_reset(std::function<void()> reboot);
bool reboots_on_reset();
[[noreturn]] void reset(const std::string &cause = "");

std::string hex(std::uint64_t value);

} // namespace jostle
