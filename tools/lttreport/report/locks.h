/* SPDX-License-Identifier: GPL-2.0 */
/* For each call that waits for a lock: which lock, and who holds it. */
#ifndef LTTREPORT_LOCKS_H
#define LTTREPORT_LOCKS_H

#include "fleet.h"

enum lock_kind { LOCK_PI, LOCK_JOIN, LOCK_MUTEX, LOCK_KERNEL, LOCK_FILE };

struct lock_wait {
	enum lock_kind kind;
	u64 address;
	u64 since;
	int holder;		/* a thread; for LOCK_FILE, a process */
	char holder_comm[COMM_SIZE];
	bool inferred, timed;
	bool sleeping;		/* still, as opposed to earlier in the call */
};

/* It uses only the events within the window, so that an index changes no answer. */
struct locks *locks_new(const struct host *host);
void locks_watch(struct locks *locks);
/* The last such wait of the call that @thread is in. False if there is none. */
bool locks_wait_of(const struct locks *locks, const struct thread *thread, struct lock_wait *wait);
/* For a sched_waking: the waker is an interrupt, the kernel, or a call that sends signals. */
bool may_be_signal(const struct thread *current, const struct thread *woken,
		   const struct event *event);
/* Appends something like "mutex 0x1000, held by worker 12". It is not escaped. */
void lock_describe(GString *out, const struct lock_wait *wait);

#endif /* LTTREPORT_LOCKS_H */
