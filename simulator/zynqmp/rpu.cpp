// Wires the RPU, and answers its EEMI calls (AMD UG1200) as TF-A's plat/xilinx/zynqmp passes them
// on.
#include "zynqmp/rpu.hpp"

#include "zynqmp/ddr_subsystem.hpp"
#include <utility>

namespace jostle::zynqmp {
namespace {

enum : std::uint32_t {
    PM_REQ_WAKEUP = 0xC200000A,
    PM_REQ_NODE = 0xC200000D,
    PM_IOCTL = 0xC2000022,
};
enum : std::uint32_t { NODE_RPU_0 = 7, NODE_TCM_0_A = 15 };
enum : std::uint32_t { IOCTL_SET_RPU_OPER_MODE = 1, IOCTL_TCM_COMB_CONFIG = 3 };
enum : std::uint32_t { split_mode = 1, split_tcm = 0, low_vectors = 1, blocking = 2 };
enum : std::int64_t { success = 0, no_access = 2002, double_request = 2004 };

enum : std::uint64_t { CNTCV_LOW = 0x08, CNTCV_HIGH = 0x0C, CNTFID0 = 0x20 };

constexpr unsigned private_window_shift = 24; // the A53s' GIC is out of the R5's reach

void check_node(std::uint32_t node, std::uint32_t modelled) {
    if (node != modelled) {
        stop("this EEMI call is not modelled for node " + std::to_string(node));
    }
}

} // namespace

Rpu::Rpu(const Config &board, const Wiring &wiring, std::uint64_t seed)
    : cluster_gic_(wiring.cluster.gic()), private_bus_(board["interconnect"]),
      counter_(board["cpu"].number("timer_clock")),
      switch_port_(board["interconnect"], wiring.switch_clock, wiring.memory, r5_route),
      port_(switch_port_, [this] { return core_.last_pc(); }),
      cache_(board["r5"], wiring.memory.caches, port_, seed),
      core_(board["r5"],
            {wiring.memory.ram, tcm_, cache_, port_,
             [this, &shared = wiring.registers, gic = board["r5"].number("gic_distributor"),
              counter = board["r5"].number("counter")](std::uint64_t address) -> RegisterBus & {
                 const bool is_private =
                     (address ^ gic) >> private_window_shift == 0 || address - counter < 0x1000;
                 return is_private ? private_bus_ : shared;
             }},
            seed + 1),
      ttc_(
          board["r5"]["ttc"].number("clock"),
          [&](unsigned counter) { return line(board["r5"]["ttc"].number("interrupt") + counter); }),
      r5_ipi_(board["r5"]["ipi"].number("bit"), line(board["r5"]["ipi"].number("interrupt")),
              cluster_ipi_),
      cluster_ipi_(board["r5"]["a53_ipi"].number("bit"),
                   line(board["r5"]["a53_ipi"].number("interrupt")), r5_ipi_),
      cluster_caches_(wiring.memory.caches) {
    const Config r5 = board["r5"];
    add_power_calls(wiring.cluster);
    gic_.connect(0, core_.irq());
    private_bus_.map("the R5's GICD", r5.number("gic_distributor"), 0x1000, gic_.distributor());
    private_bus_.map("the R5's GICC", r5.number("gic_cpu_interface"), 0x1000, gic_.cpu_interface());
    private_bus_.map("the system counter", r5.number("counter"), 0x1000, counter_);

    RegisterBus &bus = wiring.registers;
    bus.map_secure_only("the system counter", r5.number("counter"), 0x1000);
    bus.map("the TCM", r5.number("tcm"), Tcm::size, tcm_, [this] { return !tcm_is_on_; });
    bus.map("the TTC", r5["ttc"].number("base"), 0x1000, ttc_, wiring.ttc_in_reset);
    bus.map("the R5's IPI channel", r5["ipi"].number("base"), 0x1000, r5_ipi_);
    bus.map("the A53s' IPI channel", r5["a53_ipi"].number("base"), 0x1000, cluster_ipi_);
}

InterruptLine Rpu::line(unsigned id) {
    return [cluster = cluster_gic_.line(id), own = gic_.line(id)](bool asserted) {
        cluster(asserted);
        own(asserted);
    };
}

// Answers as TF-A and the PMU firmware do. x1 and x2 each carry two arguments; the node is first.
void Rpu::add_power_calls(A53Cluster &cluster) {
    cluster.add_secure_call(PM_REQ_NODE, [this](std::uint64_t x1, std::uint64_t) {
        check_node(x1, NODE_TCM_0_A);
        return std::exchange(tcm_is_on_, true) ? double_request : success;
    });
    cluster.add_secure_call(PM_IOCTL, [this](std::uint64_t x1, std::uint64_t x2) {
        check_node(x1, NODE_RPU_0);
        return configure(x1 >> 32, x2);
    });
    cluster.add_secure_call(PM_REQ_WAKEUP, [this](std::uint64_t x1, std::uint64_t x2) {
        check_node(x1, NODE_RPU_0);
        return wake(x1 >> 32, x2 >> 32);
    });
}

// The RPU's bus is in reset until the PMU firmware has powered a TCM.
std::int64_t Rpu::configure(std::uint32_t control, std::uint32_t value) {
    if (control == IOCTL_SET_RPU_OPER_MODE) {
        is_split_ = tcm_is_on_ && value == split_mode;
        return tcm_is_on_ ? success : no_access;
    }
    if (control != IOCTL_TCM_COMB_CONFIG || value != split_tcm) {
        stop("PM_IOCTL " + std::to_string(control) + " with " + hex(value) + " is not modelled");
    }
    return success;
}

std::int64_t Rpu::wake(std::uint32_t address, std::uint32_t acknowledgement) {
    if (!is_split_ || address != low_vectors || acknowledgement != blocking || core_.is_on()) {
        stop("the R5 is modelled for one blocking wake-up, in split mode and from its TCM");
    }
    cluster_caches_.set_external_cache(
        [this](const std::string &master, std::uint64_t at, std::uint64_t length, bool write) {
            cache_.check(master, at, length, write);
        });
    core_.power_on();
    return success;
}

std::optional<std::uint32_t> Rpu::SystemCounter::read(const RegisterAccess &access) {
    const std::uint64_t count = clock.cycle_at(now() + 1) - 1;
    switch (access.offset) {
    case CNTCV_LOW:
        if (StallAccount *account = account_of(masters::r5)) {
            account->note_counter_read(now());
        }
        return count;
    case CNTCV_HIGH:
        return count >> 32;
    case CNTFID0:
        return clock.hertz();
    default:
        return std::nullopt;
    }
}

} // namespace jostle::zynqmp
