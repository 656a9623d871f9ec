// The accounting of a run: which masters are watched, and the file that their waits go to.
//
// It only observes. No model may act on it, so that a run takes the same course with it as without.
#pragma once

#include <cstdio>
#include <map>
#include <set>
#include <string>

#include "blocks/accounting/stall_account.hpp"
#include "kernel/config.hpp"

namespace jostle {

class Accounting {
public:
    // The keys are `file`, `most_records`, and the `masters` to watch. The cores among `callers` report
    // each entry to the functions at `pcs`, or for the R5 at `r5_pcs`.
    explicit Accounting(const Config &config);
    ~Accounting();
    Accounting(const Accounting &) = delete;
    Accounting &operator=(const Accounting &) = delete;

    bool watches(MasterId master) const { return watched_.count(master) != 0; }
    // Returns null if the master is neither watched nor a caller.
    StallAccount *account_of(MasterId master);

    // The core that last wrote a register, and so the cause of what that write sets off.
    MasterId register_writer = masters::nobody;

private:
    void write(const WaitRecord &record);
    void close();

    std::string path_;
    std::FILE *file_;
    std::uint64_t records_left_;
    std::set<MasterId> watched_;
    std::map<MasterId, StallAccount> accounts_;
};

// The run's accounting, or null. It must be there before the blocks are built.
inline Accounting *accounting = nullptr;

// Returns null unless the master is watched.
inline StallAccount *account_of(MasterId master) {
    return accounting != nullptr && accounting->watches(master) ? accounting->account_of(master)
                                                                : nullptr;
}

// Returns null unless the core reports its calls.
inline StallAccount *calls_of(MasterId core) {
    return accounting != nullptr ? accounting->account_of(core) : nullptr;
}

} // namespace jostle
