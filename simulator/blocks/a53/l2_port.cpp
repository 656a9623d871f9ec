// Takes a request through an L2 bank and the cluster's port, and counts its PMU events.
#include "blocks/a53/l2_port.hpp"

namespace jostle {
namespace {

constexpr std::uint64_t bus_width = 16; // the PMU counts each beat of the cluster's port

} // namespace

L2Port::L2Port(const Config &cache, std::uint8_t core, Caches &caches, SharedL2 &shared,
               CpuPmu &pmu)
    : core_(core), account_(account_of(core)), caches_(caches), shared_(shared), pmu_(pmu),
      line_(cache.number("line")), l2_latency_(cache.number("l2_latency")),
      miss_latency_(cache.number("miss_latency")) {}

L2Port::Times L2Port::send(const Request &request, Time time) {
    if (account_ == nullptr) {
        return transfer(request, time, nullptr);
    }
    RequestWaits waits;
    const Times times = transfer(request, time, &waits);
    const Site site{request.pc, request.virtual_address, request.level};
    account_->expect(times.answered, waits.read, site);
    if (times.finished != times.answered) {
        account_->expect(times.finished, waits.write, site);
    }
    account_->charge(read_sent_, read_sent_ - time, waits.read, site);
    account_->charge(times.sent, times.sent - read_sent_, waits.write, site);
    return times;
}

L2Port::Times L2Port::transfer(const Request &request, Time time, RequestWaits *waits) {
    const Attribution reader{core_, waits != nullptr ? &waits->read : nullptr};
    const Caches::Traffic &traffic = request.traffic;
    sleep_until(time);
    const Time looked_up = shared_.banks.claim(request.address, time, reader) + l2_latency_;
    if (traffic.dirty_eviction) {
        shared_.banks.claim(*traffic.dirty_eviction, time, {core_});
    }
    Times times{time, looked_up, looked_up};
    SwitchPort &port = shared_.switch_port;
    if (traffic.fill) {
        const std::uint64_t line = request.address & ~std::uint64_t(line_ - 1);
        const InducedMiss miss(reader.waits, {traffic.evictor, Resource::llc_space}, looked_up);
        times.finished = times.answered =
            port.reserve(looked_up, line, line_, false, reader) + miss_latency_;
        miss.end(times.answered);
    }
    read_sent_ = waits != nullptr ? std::max(time, now()) : 0;
    if (traffic.write_back) {
        const Attribution writer{traffic.writer != masters::nobody ? traffic.writer
                                                                   : MasterId(core_),
                                 waits != nullptr ? &waits->write : nullptr};
        // Alone in the L2, the core would have had no other core's line to write back.
        if (const MasterId rival = writer.master != core_ ? writer.master : traffic.evictor;
            waits != nullptr && rival != masters::nobody) {
            waits->write.eviction = {rival, Resource::llc_space};
        }
        const Time written = port.reserve(looked_up, *traffic.write_back, line_, true, writer);
        times.finished = std::max(times.finished, written + miss_latency_);
    }
    times.sent = std::max(time, now()); // the port may have made the core wait
    count(request);
    return times;
}

L2Port::Times L2Port::read(std::uint64_t address, const Site &site, bool cached, Time time) {
    Caches::Traffic from_memory;
    from_memory.fill = true;
    return send({address, cached ? caches_.read_into_l2(core_, address) : from_memory, site.level,
                 line_, site.pc, site.address},
                time);
}

// A write that no cache held is a bus access, but not a write-back.
void L2Port::count(const Request &request) {
    const Caches::Traffic &traffic = request.traffic;
    const auto add = [&](CpuPmu::Event event, bool happens, std::uint64_t amount = 1) {
        pmu_.count(event, request.level, happens ? amount : 0);
    };
    const std::uint64_t beats = divide_up(request.length, bus_width);
    const bool reads_l2 = traffic.refill || traffic.is_read_into_l2;
    add(CpuPmu::l1_refill, traffic.refill);
    add(CpuPmu::l1_write_back, traffic.dirty_eviction.has_value());
    add(CpuPmu::l2_access, reads_l2 || traffic.is_streamed);
    add(CpuPmu::l2_access, traffic.dirty_eviction.has_value());
    add(CpuPmu::l2_refill, reads_l2 && traffic.fill);
    add(CpuPmu::l2_write_back, traffic.write_back && !traffic.is_written_around);
    add(CpuPmu::bus_access, traffic.fill, beats);
    add(CpuPmu::bus_access, traffic.write_back.has_value(), beats);
}

} // namespace jostle
