// Converts between a fabric block's AXI signals and transactions to memory.
#include "zynqmp/slave_port.hpp"

#include <cstring>

#include "kernel/bits.hpp"
#include "kernel/stop.hpp"

namespace jostle::zynqmp {
namespace {

enum : std::uint64_t { RDCTRL = 0x00, WRCTRL = 0x14, QOS = 0x08 }; // QOS follows each of them
enum : std::uint8_t { OKAY = 0, SLVERR = 2, DECERR = 3 };
constexpr std::uint32_t control_at_reset = 0x3B0;
constexpr unsigned fabric_qos_enable = 2;

std::uint8_t axi_response(const Response &response) {
    if (response.ok()) {
        return OKAY;
    }
    return response.status == tlm::TLM_ADDRESS_ERROR_RESPONSE ? DECERR : SLVERR;
}

} // namespace

SlavePort::SlavePort(const Config &fabric, Wiring wiring, Random &random)
    : wiring_(std::move(wiring)), latency_(fabric.number("port_latency")),
      path_latency_(fabric.number("path_latency") +
                    (wiring_.is_behind_cci ? fabric.number("cci_latency") : 0)),
      jitter_(fabric.number("crossing_jitter")), random_(random()),
      crossing_cycles_(fabric.number("crossing_cycles")),
      segment_bytes_(fabric.number("port_burst")),
      fifo_size_(std::max<std::uint64_t>(fabric.number("port_fifo"), segment_bytes_)),
      queue_depth_(fabric.number("port_queue")), outstanding_(fabric.number("port_outstanding")),
      registers_({{RDCTRL, control_at_reset},
                  {RDCTRL + QOS, 0},
                  {WRCTRL, control_at_reset},
                  {WRCTRL + QOS, 0}}),
      reads_(false, outstanding_), writes_(true, outstanding_) {
    if (StallAccount *stalls = account_of(masters::of_stream(wiring_.first_stream))) {
        account_ = std::make_unique<PortAccount>(*stalls, outstanding_);
    }
}

template <typename Pins>
void SlavePort::drive_pins(Pins &pins, Time period) {
    const Time crossed = now() - std::min(now(), crossing_cycles_ * period);
    pins.m_axi_arready = reads_.queued_requests < queue_depth_;
    pins.m_axi_awready = writes_.queued_requests < queue_depth_;
    pins.m_axi_wready = filled_writes_ < writes_.requests.size() && writes_.fifo_bytes < fifo_size_;

    pins.m_axi_rvalid = false;
    if (!reads_.requests.empty()) {
        const Request &read = reads_.requests.front();
        const Response &response = read.segments[read.segment].response;
        if (response.time <= crossed) {
            pins.m_axi_rvalid = true;
            pins.m_axi_rid = read.id;
            pins.m_axi_rresp = axi_response(response);
            pins.m_axi_rlast = read.transferred + beat_bytes == read.data.size();
            std::memcpy(pins.m_axi_rdata.data(), &read.data[read.transferred], beat_bytes);
        }
    }

    pins.m_axi_bvalid = filled_writes_ != 0;
    if (filled_writes_ != 0) {
        pins.m_axi_bid = writes_.requests.front().id;
        pins.m_axi_bresp = OKAY;
        for (const Segment &segment : writes_.requests.front().segments) {
            pins.m_axi_bvalid &= segment.response.time <= crossed;
            pins.m_axi_bresp = std::max(pins.m_axi_bresp, axi_response(segment.response));
        }
    }
}

template <typename Pins>
void SlavePort::sample_pins(const Pins &pins, Time period) {
    if (pins.m_axi_rvalid && pins.m_axi_rready) {
        take_read_beat(period);
    }
    if (pins.m_axi_wvalid && pins.m_axi_wready) {
        take_write_beat(pins.m_axi_wdata.data(), pins.m_axi_wstrb, period);
    }
    if (pins.m_axi_bvalid && pins.m_axi_bready) {
        take_write_response(period);
    }
    if (account_) {
        account_->before_edge(
            pins.m_axi_arvalid, pins.m_axi_awvalid,
            pins.m_axi_wvalid && !pins.m_axi_wready && writes_.fifo_bytes >= fifo_size_, period);
    }
    if (pins.m_axi_arvalid && pins.m_axi_arready) {
        Request &read = accept(reads_,
                               {pins.m_axi_araddr, pins.m_axi_arlen, pins.m_axi_arid,
                                pins.m_axi_arprot, pins.m_axi_arcache, pins.m_axi_arqos},
                               period);
        for (Segment &segment : read.segments) {
            enqueue(reads_, read, segment, period);
        }
    }
    if (pins.m_axi_awvalid && pins.m_axi_awready) {
        accept(writes_,
               {pins.m_axi_awaddr, pins.m_axi_awlen, pins.m_axi_awid, pins.m_axi_awprot,
                pins.m_axi_awcache, pins.m_axi_awqos},
               period);
    }
}

SlavePort::Request &SlavePort::accept(Channel &channel, const Command &command, Time period) {
    const std::string &name = wiring_.name;
    if (wiring_.in_reset()) {
        stop(name + " sends a burst to " + hex(command.address) +
             " while its port is held in reset");
    }
    const std::uint64_t control = channel.write ? WRCTRL : RDCTRL;
    if (bits(registers_[control], 1, 0) != 0) {
        stop(name + " is 128 bits wide, but its port is set to less");
    }
    Initiator initiator(name, wiring_.first_stream | command.id, !bit(command.protection, 1));
    initiator.qos = bit(registers_[control], fabric_qos_enable)
                        ? command.qos
                        : bits(registers_[control + QOS], 3, 0);
    initiator.snoops = bits(command.cache, 3, 2) != 0;
    if (!wiring_.no_snoop_reason.empty()) {
        initiator.disable_snooping(wiring_.no_snoop_reason);
    }

    const unsigned length = (command.last_beat + 1) * beat_bytes;
    Request &request = channel.requests.emplace_back(
        Request{command.address, command.id, initiator, std::vector<std::uint8_t>(length), {}});
    for (unsigned offset = 0; offset < length; offset += segment_bytes_) {
        request.segments.push_back({offset, std::min(segment_bytes_, length - offset)});
    }
    channel.queued_requests++;
    if (account_) {
        request.account =
            account_->accept(channel.write, command.address, command.last_beat + 1, period);
    }
    return request;
}

void SlavePort::enqueue(Channel &channel, Request &request, Segment &segment, Time period) {
    const Time sent = std::max(now(), channel.next_crossing);
    channel.next_crossing = sent + period; // one address crosses in each clock
    const Time arrival =
        sent + crossing_cycles_ * period + random_() % (jitter_ + 1) + latency_ / 2;
    channel.queue.push_back({&request, &segment, arrival});
    if (account_) {
        account_->enqueue(channel.write, request.account, segment.account);
    }
    issue(channel, now());
}

// Starts the queued segments for which there is room. A segment is outstanding until it and all
// before it have ended.
void SlavePort::issue(Channel &channel, Time earliest) {
    for (; !channel.queue.empty(); channel.queue.pop_front()) {
        Queued next = channel.queue.front();
        const unsigned room = channel.write ? 0 : next.segment->length;
        if (channel.fifo_bytes + room > fifo_size_) {
            return;
        }
        if (channel.issued.size() == outstanding_) {
            const std::optional<Time> oldest_end = channel.issued.front();
            if (!oldest_end) {
                return;
            }
            channel.next_issue = std::max(channel.next_issue, *oldest_end);
            channel.issued.pop_front();
        }
        channel.fifo_bytes += room;
        channel.queued_requests -= next.segment == &next.request->segments.back() ? 1 : 0;
        channel.next_issue = std::max({channel.next_issue, next.arrival, earliest});
        if (account_) {
            account_->issue(channel.write, next.segment->account, next.arrival, channel.next_issue,
                            !channel.write && channel.next_issue == earliest);
        }
        next.arrival = channel.next_issue;
        channel.workers.submit([this, &channel, next, &end = channel.issued.emplace_back()] {
            transfer(channel, next, end);
        });
    }
}

void SlavePort::transfer(Channel &channel, Queued queued, std::optional<Time> &end) {
    Request &request = *queued.request;
    Segment &segment = *queued.segment;
    const unsigned first = segment.offset + segment.leading_gap;
    const Burst burst{
        request.address + first,
        &request.data[first],
        segment.length - segment.leading_gap - segment.trailing_gap,
        channel.write,
        {masters::of_stream(wiring_.first_stream), account_ ? &segment.account.waits : nullptr}};
    Response response =
        transport(wiring_.memory, burst, queued.arrival + path_latency_, &request.initiator);
    response.time += path_latency_;
    segment.response = {response.time + latency_ / 2, response.status};
    if (channel.write) {
        channel.fifo_bytes -= segment.length;
    }
    end = response.time +
          wiring_.switch_clock.cycles(channel.write ? 0 : segment.length / beat_bytes);
    if (account_) {
        account_->respond(channel.write, segment.account, *end);
    }
    issue(channel, now());
    responded_();
}

// Advances a request by one beat. Returns whether that completed a segment.
bool SlavePort::finish_beat(Request &request) {
    const Segment &segment = request.segments[request.segment];
    request.transferred += beat_bytes;
    const bool complete = request.transferred == segment.offset + segment.length;
    request.segment += complete ? 1 : 0;
    return complete;
}

void SlavePort::take_read_beat(Time period) {
    Request &read = reads_.requests.front();
    if (!finish_beat(read)) {
        return;
    }
    reads_.fifo_bytes -= read.segments[read.segment - 1].length;
    account_for(read, read.segments[read.segment - 1], false, period);
    if (read.transferred == read.data.size()) {
        reads_.requests.pop_front();
    }
    issue(reads_, now() + crossing_cycles_ * period);
}

void SlavePort::take_write_response(Time period) {
    const Request &write = writes_.requests.front();
    const auto last = std::max_element(write.segments.begin(), write.segments.end(),
                                       [](const Segment &first, const Segment &second) {
                                           return first.response.time < second.response.time;
                                       });
    account_for(write, *last, true, period);
    writes_.requests.pop_front();
    filled_writes_--;
}

void SlavePort::account_for(const Request &request, const Segment &segment, bool write,
                            Time period) {
    if (account_) {
        account_->deliver(write, request.account, segment.account,
                          segment.response.time + crossing_cycles_ * period, period);
    }
}

void SlavePort::take_write_beat(const void *data, std::uint16_t strobes, Time period) {
    Request &write = writes_.requests[filled_writes_];
    std::memcpy(&write.data[write.transferred], data, beat_bytes);
    if (strobes != 0xFFFF) {
        Segment &segment = write.segments[write.segment];
        const unsigned leading_gap = __builtin_ctz(strobes | 1U << beat_bytes);
        const unsigned end = leading_gap + __builtin_popcount(strobes);
        const unsigned before = write.transferred - segment.offset;
        if (strobes == 0 || strobes >> end != 0 || (leading_gap != 0 && before != 0) ||
            (end != beat_bytes && before + beat_bytes != segment.length)) {
            stop(wiring_.name + " writes a burst with a gap in its strobes, which is not modelled");
        }
        segment.leading_gap += leading_gap;
        segment.trailing_gap = beat_bytes - end;
    }
    writes_.fifo_bytes += beat_bytes;
    if (finish_beat(write)) {
        enqueue(writes_, write, write.segments[write.segment - 1], period);
    }
    filled_writes_ += write.transferred == write.data.size() ? 1 : 0;
}

Time SlavePort::next_response(Time period) const {
    const Time unknown = Segment{}.response.time;
    Time next = unknown;
    if (filled_writes_ != 0) {
        next = 0;
        for (const Segment &segment : writes_.requests.front().segments) {
            next = std::max(next, segment.response.time);
        }
    }
    if (!reads_.requests.empty()) {
        const Request &read = reads_.requests.front();
        next = std::min(next, read.segments[read.segment].response.time);
    }
    return next == unknown ? no_response : next + crossing_cycles_ * period;
}

void SlavePort::drive(DmaPins &pins, Time period) {
    drive_pins(pins, period);
}

void SlavePort::drive(PciePins &pins, Time period) {
    drive_pins(pins, period);
}

void SlavePort::sample(const DmaPins &pins, Time period) {
    sample_pins(pins, period);
}

void SlavePort::observe(const DmaPins &pins, Time period) {
    if (account_) {
        account_->after_edge(DmaSignals::of(pins), period);
    }
}

void SlavePort::sample(const PciePins &pins, Time period) {
    sample_pins(pins, period);
}

} // namespace jostle::zynqmp
