/* A core's budget. User space stops a core late, so the overshoot stays as debt, and the mean rate
 * holds. Savings do not build up beyond one period's allowance. */
#pragma once

#include <stdint.h>

struct account {
    double allowance; /* events in a period */
    double period;
    double balance;
};

static inline void account_settle(struct account *account, int64_t elapsed, uint64_t used) {
    account->balance += account->allowance * (double)elapsed / account->period - (double)used;
    if (account->balance > account->allowance) {
        account->balance = account->allowance;
    }
}

/* The time until its debt is paid; zero if it has none. */
static inline int64_t account_wait(const struct account *account) {
    if (account->balance >= 0) {
        return 0;
    }
    return (int64_t)(-account->balance / account->allowance * account->period) + 1;
}
