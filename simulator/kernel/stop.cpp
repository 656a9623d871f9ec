#include "kernel/stop.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <sstream>
#include <utility>

#include <nlohmann/json.hpp>

namespace jostle {
namespace {

std::function<std::vector<Witness>()> core_locator;
std::vector<std::function<void()>> flushes;
std::function<void()> rebooter;

[[noreturn]] void leave(int status) {
    for (const auto &flush : std::exchange(flushes, {})) {
        flush();
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
        std::perror("cannot write the UART log");
        status = EXIT_FAILURE;
    }
    std::_Exit(status);
}

} // namespace

void on_stop_ask(std::function<std::vector<Witness>()> locate_cores) {
    core_locator = std::move(locate_cores);
}

void before_exit(std::function<void()> flush) {
    flushes.push_back(std::move(flush));
}

void stop(const std::string &cause, std::vector<Witness> witnesses) {
    if (witnesses.empty() && core_locator) {
        witnesses = core_locator();
    }
    nlohmann::json report = {{"cause", cause}, {"witnesses", nlohmann::json::array()}};
    for (const auto &[role, site] : witnesses) {
        report["witnesses"].push_back(
            {{"role", role}, {"core", site.core}, {"level", site.level}, {"pc", site.pc}});
    }
    std::cerr << report << '\n';
    leave(EXIT_FAILURE);
}

void power_off() {
    leave(EXIT_SUCCESS);
}

void give_up_writing(const std::string &path) {
    const std::string cause = "cannot write " + path + ": " + std::strerror(errno);
    flushes.clear();
    core_locator = nullptr;
    stop(cause + "; make room there, and repeat the command");
}

void on_reset(std::function<void()> reboot) {
    rebooter = std::move(reboot);
}

bool reboots_on_reset() {
    return bool(rebooter);
}

void reset(const std::string &cause) {
    if (rebooter) {
        rebooter();
    }
    if (cause.empty()) {
        power_off();
    }
    stop(cause);
}

std::string hex(std::uint64_t value) {
    std::ostringstream text;
    text << "0x" << std::hex << value;
    return text.str();
}

} // namespace jostle
