/* Tells when a gang has work, with no help from its programs and no spinning.
 *
 * It starts when the kernel switches one of its threads in, which rings a bell. The end cannot be
 * heard so: the supervisor would preempt the thread to listen, and that switch would ring again.
 * Instead each of its cores has a sentinel, a thread one priority below the gang, which gets to run
 * only when the gang has left that core. The gang is active while any bell has rung since its
 * sentinel last ran. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

/* Returns how many entries activity_listen fills. */
int activity_watch(void);
/* Notes the state that is_active gives until the next call, and fills in what may change it. */
void activity_listen(struct pollfd *polled);
void activity_heard(const struct pollfd *polled);
bool is_active(int gang);
/* How often its sentinels were woken so fast that they took a rest. */
uint64_t times_rested(int gang);
