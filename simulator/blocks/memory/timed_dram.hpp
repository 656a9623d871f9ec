// The DRAM controller in SystemC's time.
#pragma once

#include "blocks/memory/dram_controller.hpp"
#include "kernel/process.hpp"
#include "kernel/stop.hpp"

namespace jostle {

// Runs the controller only when a caller needs its state or waits for an answer, and then for many
// cycles at once. That is exact because every burst and every answer takes `link_latency`.
class TimedDram {
public:
    TimedDram(DramController controller, Clock clock, Time link_latency)
        : controller_(std::move(controller)), clock_(clock), link_latency_(link_latency) {
        spawn_method(wake_, [this] {
            catch_up();
            check_for_starvation();
            schedule();
        });
    }

    const DramController &controller() const { return controller_; }
    const Clock &clock() const { return clock_; }

    void catch_up() { controller_.advance(clock_.cycle_at(now() + link_latency_ + 1)); }

    unsigned submit(unsigned port, const DramController::Request &request, DramCycle arrival) {
        const unsigned answers = controller_.submit(port, request, arrival);
        schedule();
        return answers;
    }

    // Suspends the calling thread until `is_over` is true. Its client notifies `answered`.
    template <typename Condition>
    void wait(const sc_core::sc_event &answered, Condition is_over) {
        while (!is_over()) {
            waiting_++;
            schedule();
            sc_core::wait(answered);
            waiting_--;
        }
    }

    // The same for a core. The arbiter has no ageing, so other masters can starve it for ever.
    template <typename Condition>
    void wait_as_core(const sc_core::sc_event &answered, Condition is_over) {
        if (!is_over()) {
            const Time since = cores_waiting_since_.emplace_back(now());
            wait(answered, is_over);
            cores_waiting_since_.erase(
                std::find(cores_waiting_since_.begin(), cores_waiting_since_.end(), since));
        }
    }

private:
    // A core that stands still takes no timer interrupt, so its guest could not end the point.
    void check_for_starvation() const {
        constexpr Time limit = second / 500;
        if (!cores_waiting_since_.empty() && now() - cores_waiting_since_.front() > limit) {
            stop("other masters starve the cores: DRAM has not served one's access for 2 ms");
        }
    }

    void schedule() {
        if (const DramCycle cycle = controller_.next_cycle(); waiting_ != 0 && cycle != never) {
            wake_.notify(to_sc_time(std::max(clock_.edge(cycle), now()) - now()));
        }
    }

    DramController controller_;
    Clock clock_;
    Time link_latency_;
    unsigned waiting_ = 0;
    std::vector<Time> cores_waiting_since_; // the earliest first
    sc_core::sc_event wake_;
};

} // namespace jostle
