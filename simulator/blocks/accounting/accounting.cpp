// Opens the watched masters' accounts, and writes their records.
#include "blocks/accounting/accounting.hpp"

#include <utility>

#include "kernel/stop.hpp"

namespace jostle {

Accounting::Accounting(const Config &config)
    : path_(config.text("file")), file_(std::fopen(path_.c_str(), "wb")),
      records_left_(config.number("most_records")) {
    if (file_ == nullptr) {
        stop_on_write_error(path_);
    }
    std::vector<std::uint64_t> known = config.numbers("callers");
    for (const std::uint64_t master : config.numbers("masters")) {
        watched_.insert(master);
        known.push_back(master);
    }
    for (const std::uint64_t master : known) {
        accounts_.try_emplace(master, master,
                              config.numbers(master == masters::r5 ? "r5_pcs" : "pcs"),
                              [this](const WaitRecord &record) { write(record); });
    }
    accounting = this;
    before_exit([this] { close(); });
}

Accounting::~Accounting() {
    close();
    accounting = nullptr;
}

StallAccount *Accounting::account_of(MasterId master) {
    const auto found = accounts_.find(master);
    return found != accounts_.end() ? &found->second : nullptr;
}

// The reader tells by the file's length that it was cut off.
void Accounting::write(const WaitRecord &record) {
    if (records_left_ != 0) {
        records_left_--;
        if (std::fwrite(&record, sizeof record, 1, file_) != 1) {
            stop_on_write_error(path_);
        }
    }
}

void Accounting::close() {
    if (file_ == nullptr) {
        return;
    }
    for (auto &[master, account] : accounts_) {
        account.commit();
    }
    if (std::fclose(std::exchange(file_, nullptr)) != 0) {
        stop_on_write_error(path_);
    }
}

} // namespace jostle
