// Builds the ZynqMP's blocks, connects them, and loads the firmware.
#include "zynqmp/board.hpp"

#include <elf.h>

#include "kernel/make_board.hpp"
#include "zynqmp/ddr_subsystem.hpp"

namespace jostle::zynqmp {
namespace {

constexpr std::uint32_t PM_FPGA_GET_STATUS = 0xC2000017;

// The CSU's pcap_status. Both have pl_init and an idle PCAP; the second adds pl_done and pl_eos.
constexpr std::int64_t pcap_blank = 0x07;
constexpr std::int64_t pcap_configured = 0x1F;

constexpr unsigned pcie_pages = 4;
constexpr std::uint64_t pcie_page_spacing = 0x1'0000;

// Returns a block's clock with a random phase, since a PLL may lock in any.
Clock clock_of(const Config &block, Random &random) {
    const std::uint64_t hertz = block.number("clock");
    return Clock(hertz, random() % (second / hertz));
}

Caches::Geometry cache_geometry(const Config &board) {
    const Config cache = board["cache"];
    return {board["cpu"].number("cores"), cache.number("line"),    cache.number("l1_size"),
            cache.number("l1_ways"),      cache.number("l2_size"), cache.number("l2_ways")};
}

} // namespace

Board::Board(const Config &run) : Board(run, run["board"]) {}

Board::Board(const Config &run, const Config &board)
    : accounting_(run.has("accounting") ? std::make_unique<Accounting>(run["accounting"])
                                        : nullptr),
      random_(run.number("seed")), switch_clock_(clock_of(board["interconnect"], random_)),
      memory_{{board["memory"].number("base"), board["memory"].number("size")},
              {cache_geometry(board), random_},
              make_dram(board, clock_of(board["dram"], random_), random_)},
      registers_(board["interconnect"]), control_(board["fabric"], board["uart"], registers_),
      apu_(board, switch_clock_, memory_, registers_),
      rpu_(board,
           {switch_clock_, memory_, registers_, apu_,
            control_.reset_line(board["r5"]["ttc"]["reset"])},
           run.number("seed")),
      smmu_(board, switch_clock_, memory_, route_of_tbu, random_), regulators_(board["boot"], apu_),
      uart_(board["uart"], run.has("serial")), watchdog_(board["watchdog"]),
      ddr_controller_(board["dram"]) {
    set_core_reporter([this] { return report_cores(); });
    registers_.map("the SMMU", board["smmu"].number("base"), SmmuRegisters::register_space,
                   smmu_.registers());
    registers_.map("the APM", board["apm"].number("base"), Apm::register_space, apm_,
                   control_.reset_line(board["apm"]["reset"]));
    registers_.map("the UART", board["uart"].number("base"), 0x1000, uart_,
                   control_.reset_line(board["uart"]["reset"]));
    registers_.map("the DDR controller", board["dram"].number("controller"), 0x10000,
                   ddr_controller_);
    registers_.map("the watchdog", board["watchdog"].number("base"), 0x1000, watchdog_,
                   control_.reset_line(board["watchdog"]["reset"]));
    for (const std::string &name : board["secure_only"].keys()) {
        const Config block = board["secure_only"][name];
        registers_.map_secure_only(name, block.number("base"), block.number("size"));
    }
    for (const std::string &name : board["masters"].keys()) {
        const Config master = board["masters"][name];
        if (master.text("kind") == "zdma") {
            add_zdma(board, name, master);
        } else {
            add_fabric_block(run, name, master);
        }
    }
    // The low half of x0 is the call's status, where zero means success.
    const std::int64_t pcap_status = run.has("empty_fabric") ? pcap_blank : pcap_configured;
    apu_.add_secure_call(PM_FPGA_GET_STATUS, [=](auto, auto) { return pcap_status << 32; });
    if (board["boot"].flag("display_dma")) {
        display_.emplace(board, switch_clock_, memory_, apm_, random_);
    }

    if (run.has("gdb")) {
        debugger = &gdb_.emplace(run["gdb"]);
        apu_.for_each_core([&](A53Core &core) { core.attach(*gdb_, run["gdb"]); });
    }
    for (const std::string &path : run["load"].keys()) {
        memory_.ram.load_file(path, run["load"].number(path));
    }
    apu_.boot(memory_.ram.load_elf(run.text("elf"), EM_AARCH64));
}

std::vector<CoreReport> Board::report_cores() const {
    const R5Core &r5 = rpu_.core();
    std::vector<CoreReport> reports;
    if (!r5.is_executing()) {
        reports = apu_.report_cores();
    }
    if (r5.is_executing() || (r5.is_on() && !apu_.is_executing())) {
        reports.push_back(r5.report());
    }
    return reports;
}

Target &Board::path_from(const std::string &name, const Config &master) {
    Target &tbu = smmu_.tbu_for(master.number("stream"));
    return regulators_.add(name, master["regulator"], apm_.monitor(master.number("apm_slot"), tbu));
}

void Board::add_zdma(const Config &board, const std::string &name, const Config &master) {
    ZdmaEngine &engine = dma_engines_.emplace_back(master, board["boot"], clock_of(master, random_),
                                                   path_from(name, master));
    const ResetLine in_reset = control_.reset_line(master["reset"]);
    for (unsigned index = 0; index < master.number("channels"); index++) {
        const Initiator initiator(name + " channel " + std::to_string(index),
                                  master.number("stream") + index,
                                  board["boot"].flag("secure_dma"));
        ZdmaChannel &channel =
            channels_.emplace_back(initiator, engine, rpu_.line(master.number("interrupt") + index),
                                   board["interconnect"].number("posted_write"));
        registers_.map(initiator.name, master.number("base") + index * ZdmaChannel::register_space,
                       ZdmaChannel::register_space, channel, in_reset);
    }
}

void Board::add_fabric_block(const Config &run, const std::string &name, const Config &master) {
    const auto stream = std::uint16_t(master.number("stream"));
    const ResetLine in_reset = control_.reset_line(master["reset"]);
    const bool has_cci = route_of_tbu(Mmu500::tbu_number(stream)).through_cci;
    SlavePort &port = fabric_ports_.emplace_back(
        run["board"]["fabric"],
        SlavePort::Wiring{name, stream, path_from(name, master), switch_clock_, in_reset, has_cci,
                          find_no_snoop_reason(has_cci, run["board"]["boot"])},
        random_);
    registers_.map(name + "'s port", master.number("port"), 0x1000, port.registers(), in_reset);
    const bool is_pcie = master.text("kind") == "pcie";
    const ClockSource rate{is_pcie ? control_.add_fabric_clock(master.number("clock_control"))
                                   : control_.fabric_clock(),
                           control_.changed(), run.has("run_idle_clocks")};
    const std::uint32_t base = master.number("base");
    const std::uint64_t size = is_pcie ? pcie_pages * pcie_page_spacing : 0x1000;
    if (run.has("empty_fabric") || run.has("other_design")) {
        registers_.map(name, base, size, empty_fabric_);
        return;
    }

    BlockOutputs outputs;
    if (run.has("capture") && !is_pcie) {
        outputs.ila.emplace(run.text("capture"), master.number("ila_slot"));
    }
    if (run.has("waveform_prefix")) {
        outputs.waveform = run.text("waveform_prefix") + name + ".vcd";
    }
    std::vector<InterruptLine> lines;
    for (unsigned line = 0; line < (is_pcie ? pcie_pages : 1); line++) {
        lines.push_back(rpu_.line(master.number("interrupt") + line));
    }
    if (is_pcie) {
        fabric_blocks_.push_back(std::make_unique<RtlBlock<PciePins>>(name, base, rate, port, lines,
                                                                      std::move(outputs)));
    } else {
        fabric_blocks_.push_back(
            std::make_unique<RtlBlock<DmaPins>>(name, base, rate, port, lines, std::move(outputs)));
    }
    registers_.map(name, base, size, *fabric_blocks_.back());
}

} // namespace jostle::zynqmp

std::shared_ptr<void> jostle::make_board(const Config &run) {
    return std::make_shared<zynqmp::Board>(run);
}
