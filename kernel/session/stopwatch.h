/* SPDX-License-Identifier: GPL-2.0 */
/* Times each thread's syscalls, or the stretches between them, and tells of the long ones. */
#ifndef _LTT_STOPWATCH_H
#define _LTT_STOPWATCH_H

#include "schema/syscalls.h"

struct ltt_stopwatch {
	u32 *started;			/* by ltt_thread_slot(), once there is a threshold */
	u32 threshold;
	bool between;			/* it runs from one call's exit to the next one's entry */
	bool some_syscalls;
	struct ltt_syscall_set syscalls;
	/* Called in the thread, before the event of that exit or entry. */
	void (*overdue)(struct ltt_stopwatch *watch, u64 ns);
};

#define LTT_STOPWATCH_MEMORY	(PID_MAX_LIMIT * sizeof(u32))

int ltt_stopwatch_set(struct ltt_stopwatch *watch, u64 ns);
/* Only calls that have been added count, if any has. */
int ltt_stopwatch_add_syscall(struct ltt_stopwatch *watch, u64 index);
/* These do nothing to one without a threshold. */
int ltt_stopwatch_start(struct ltt_stopwatch *watch);
void ltt_stopwatch_stop(struct ltt_stopwatch *watch);
void ltt_stopwatch_destroy(struct ltt_stopwatch *watch);

/* What ltt_stopwatch_set() would allocate. */
static inline u64 ltt_stopwatch_needs(const struct ltt_stopwatch *watch)
{
	return watch->started ? 0 : LTT_STOPWATCH_MEMORY;
}

#endif /* _LTT_STOPWATCH_H */
