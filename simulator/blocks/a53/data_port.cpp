// Passes a core's accesses through the caches, and times the misses.
#include "blocks/a53/data_port.hpp"

namespace jostle {

DataPort::DataPort(const Config &cache, std::uint8_t core, const Wiring &wiring)
    : wiring_(wiring), core_(core), line_(cache.number("line")),
      line_shift_(__builtin_ctzll(line_)), misses_(cache.number("misses_in_flight")),
      store_buffer_(cache.number("store_buffer")),
      prefetches_(std::max<std::uint64_t>(cache.number("prefetches_in_flight"), 1)),
      stream_(line_) {
    if (const std::uint64_t distance = cache.number("prefetches_in_flight"); distance != 0) {
        prefetcher_.emplace((1U << page_shift) / line_, distance);
    }
}

void DataPort::access_lines(const CodeLocation &location, std::uint64_t address, unsigned length,
                            bool write) {
    const std::uint64_t end = address + length;
    const bool spans_lines = (address ^ (end - 1)) >= line_;
    for (std::uint64_t at = address; at < end; at = (at | (line_ - 1)) + 1) {
        if (!spans_lines || !hits(location, at, write)) {
            access_slow_path(location, at, end - at, write);
        }
    }
}

void DataPort::access_slow_path(const CodeLocation &location, std::uint64_t address,
                                std::uint64_t length, bool write) {
    Caches &caches = wiring_.caches;
    if (write && !stream_.covers(address) && !caches.is_in_l1(location.core, address)) {
        fetch_partial_line();
        stream_.open(location, address);
    } else if (!write && stream_.covers(address)) {
        fetch_partial_line();
        stream_.end();
    }
    const bool is_open = stream_.covers(address);
    const bool gathers = is_open && stream_.is_gathering();
    const Kind kind = !write                            ? Kind::load
                      : is_open && stream_.is_started() ? Kind::overwriting_store
                                                        : Kind::store;
    if (!gathers) {
        enqueue(kind, location, address, caches.access(location, address, write));
    }
    if (is_open && stream_.write(address, length)) {
        if (gathers) {
            const bool allocates = stream_.line().target == WriteStream::Target::l2;
            enqueue(kind, location, address, caches.overwrite(location, address, allocates));
        }
        stream_.close(block_start_);
    }
}

// Ends the streaming at a partly written line, which must be fetched after all.
void DataPort::fetch_partial_line() {
    if (stream_.is_gathering()) {
        const WriteStream::Line &line = stream_.line();
        enqueue(Kind::store, {0, core_, line.location.level}, line.address,
                wiring_.caches.access(line.location, line.address, true));
        stream_.end();
    }
}

void DataPort::enqueue(Kind kind, const CodeLocation &location, std::uint64_t address,
                       const Caches::Traffic &traffic) {
    if (kind == Kind::translation || traffic.reached_l2 || traffic.was_prefetched) {
        pending_.push_back({kind,
                            {address, traffic, location.level, std::uint32_t(line_), location.pc,
                             wiring_.virtual_address}});
    }
}

void DataPort::access_uncached(const CodeLocation &location, std::uint64_t address, unsigned length,
                               bool write) {
    // A host's start-up code may share lines with cores that are further on, as Bao's does.
    if (location.level < 2) {
        wiring_.caches.bypass("a core with its cache off", address, length, write);
    }
    Caches::Traffic traffic;
    traffic.reached_l2 = true;
    traffic.fill = !write;
    traffic.write_back = write ? std::optional(address) : std::nullopt;
    traffic.is_written_around = write;
    pending_.push_back(
        {write ? Kind::store : Kind::load,
         {address, traffic, location.level, length, location.pc, wiring_.virtual_address}});
}

void DataPort::clean(const CodeLocation &location, std::uint64_t address, bool invalidate) {
    fetch_partial_line();
    enqueue(Kind::maintenance, location, address, wiring_.caches.clean(address, invalidate));
}

// An instruction also waits for a load into a register that it overwrites.
Time DataPort::wait_for(const Operation &operation, Time time) {
    if (operation.is_barrier) {
        return wiring_.l2.await(time, all_finished_);
    }
    return wait_for_registers(operation.registers() & awaited_, time);
}

Time DataPort::wait_for_registers(Registers registers, Time time) {
    awaited_ &= ~registers;
    for (; registers != 0; registers &= registers - 1) {
        time = wiring_.l2.await(time, ready_[__builtin_ctzll(registers)]);
    }
    return time;
}

Time DataPort::issue_up_to(std::uint64_t pc, Registers loaded, Time time) {
    for (; issued_ != pending_.size() && pending_[issued_].request.pc <= pc; issued_++) {
        time = issue(pending_[issued_], loaded, time);
    }
    if (issued_ == pending_.size()) {
        pending_.clear();
        issued_ = 0;
    }
    return time;
}

Time DataPort::issue(const Pending &access, Registers loaded, Time time) {
    const L2Port::Request &request = access.request;
    const Caches::Traffic &traffic = request.traffic;
    if (access.kind == Kind::translation) {
        return wiring_.mmu.translate(Mmu::data, {request.pc, request.address, request.level}, time);
    }
    // A load needs a miss slot even if its line is on the way. A store needs one only to fetch.
    const bool is_load = access.kind == Kind::load;
    const bool is_store = !is_load && access.kind != Kind::maintenance;
    Time unused = 0;
    Time &miss = !is_store || traffic.refill ? misses_.first_free() : unused;
    Time &buffer = is_store ? store_buffer_.first_free() : unused;
    time = wiring_.l2.await(wiring_.l2.await(time, miss), buffer);

    const L2Port::Times times =
        traffic.reached_l2 ? wiring_.l2.send(request, time) : L2Port::Times{time, time, time};
    const bool may_be_on_its_way = !traffic.fill && time < last_prefetch_;
    const Time answered =
        std::max(times.answered, may_be_on_its_way ? arrival_of_prefetch(request.address) : 0);
    miss = buffer = answered;
    all_finished_ = std::max({all_finished_, answered, times.finished});
    if (traffic.refill) {
        stream_.note_fill(request.address, answered);
    }
    for (Registers left = is_load ? loaded : 0; left != 0; left &= left - 1) {
        Time &ready = ready_[__builtin_ctzll(left)];
        ready = std::max(ready, answered);
        awaited_ |= loaded;
    }
    // Stores that overwrite whole lines are on their way to streaming, and need no prefetch.
    const bool trains = (traffic.refill || traffic.was_prefetched) && prefetcher_ &&
                        access.kind != Kind::overwriting_store;
    return trains ? prefetch_after(request, times.sent) : times.sent;
}

Time DataPort::arrival_of_prefetch(std::uint64_t address) const {
    Time arrives = 0;
    for (const Prefetched &line : prefetched_) {
        arrives = std::max(arrives, line.address == (address & -line_) ? line.arrives : 0);
    }
    return arrives;
}

Time DataPort::prefetch_after(const L2Port::Request &request, Time time) {
    if (!prefetcher_->observe(std::int64_t(request.address >> line_shift_))) {
        return time;
    }
    while (prefetches_.first_free() <= time) {
        const auto line = prefetcher_->next();
        if (!line) {
            return time;
        }
        const std::uint64_t address = *line << line_shift_;
        const Caches::Traffic traffic = wiring_.caches.prefetch(core_, address);
        if (traffic.refill) {
            time = send_prefetch({address, traffic, request.level, request.length, request.pc,
                                  request.virtual_address},
                                 time);
            wiring_.pmu.count(CpuPmu::prefetch_refill, request.level, 1);
        }
    }
    if (StallAccount *account = wiring_.l2.account()) {
        account->note_deferral(time);
    }
    return time;
}

// A PRFM is assumed to share the prefetcher's slots, and to wait for one.
Time DataPort::preload(const Site &site, std::uint64_t physical, bool is_for_l1, Time time) {
    Caches &caches = wiring_.caches;
    time = wiring_.mmu.translate(Mmu::data, site, time);
    if (caches.is_in_l1(core_, physical)) {
        return time;
    }
    const auto traffic =
        is_for_l1 ? caches.prefetch(core_, physical) : caches.read_into_l2(core_, physical);
    return send_prefetch(
        {physical & -line_, traffic, site.level, std::uint32_t(line_), site.pc, site.address},
        time);
}

Time DataPort::send_prefetch(const L2Port::Request &request, Time time) {
    Time &slot = prefetches_.first_free();
    const L2Port::Times times = wiring_.l2.send(request, wiring_.l2.await(time, slot));
    if (StallAccount *account = wiring_.l2.account()) {
        account->note_prefetch(time, slot);
    }
    slot = times.answered;
    last_prefetch_ = std::max(last_prefetch_, slot);
    prefetched_[prefetch_count_++ % prefetched_.size()] = {request.address, slot};
    return times.sent;
}

} // namespace jostle
