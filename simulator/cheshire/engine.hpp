// A Unicorn engine set up as an RV64 hart in machine mode.
#pragma once

#include <unicorn/unicorn.h>

#include "kernel/stop.hpp"
#include "memory/ram.hpp"

namespace jostle::cheshire {

class Engine {
public:
    Engine() {
        check(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV64, &uc_));
        check(uc_ctl_set_tcg_buffer_size(uc_, 16U << 20));
        write(UC_RISCV_REG_PRIV, 3);
    }
    ~Engine() { uc_close(uc_); }
    Engine(const Engine &) = delete;
    Engine &operator=(const Engine &) = delete;

    uc_engine *handle() const { return uc_; }

    std::uint64_t read(int id) const {
        std::uint64_t value = 0;
        uc_reg_read(uc_, id, &value);
        return value;
    }

    void write(int id, std::uint64_t value) { uc_reg_write(uc_, id, &value); }

    void map(std::uint64_t address, const Ram &ram, std::uint32_t access) {
        check(uc_mem_map_ptr(uc_, address, ram.size(), access, ram.at(ram.base(), ram.size())));
    }

    // Without a range, everywhere.
    template <typename Callback>
    void hook(int type, Callback *callback, void *context, std::uint64_t first = 1,
              std::uint64_t last = 0) {
        uc_hook handle = 0;
        check(uc_hook_add(uc_, &handle, type, reinterpret_cast<void *>(callback), context, first,
                          last));
    }

    static void check(uc_err status) {
        if (status != UC_ERR_OK) {
            stop(std::string("the core cannot go on: ") + uc_strerror(status));
        }
    }

private:
    uc_engine *uc_ = nullptr;
};

} // namespace jostle::cheshire
