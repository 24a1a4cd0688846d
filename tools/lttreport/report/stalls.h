/* SPDX-License-Identifier: GPL-2.0 */
/* What 'stalls' knows of each call and each wake-up, for those who want all of them. */
#ifndef LTTREPORT_STALLS_H
#define LTTREPORT_STALLS_H

#include "fleet.h"

struct waker {
	int tid;		/* 0 for an interrupt; TID_UNKNOWN for no one */
	char name[48];
};

struct stall {
	const struct host *host;
	int tid, pid;
	char comm[COMM_SIZE];
	struct call call;
	char *file;
	struct waker waker;
	char *waits_on;
	bool inferred, deliberate;
	u64 lock_since;		/* when it began to wait for a lock, or 0 */
	bool deliberate_without_lock;	/* as it seems to a window that misses that moment */
};

struct stall_listener {
	/* Before the observers that were added later see the call end. It takes over @stall. */
	void (*call)(void *data, const struct thread *thread, struct stall *stall);
	void (*waking)(void *data, const struct thread *current, const struct thread *woken,
		       const struct waker *waker);
};

/* A part of stalls_report then hands its calls to @listener, and prints none of them. */
void stalls_listen(void *part, const struct stall_listener *listener, void *data);
void stall_free(void *stall);

#endif /* LTTREPORT_STALLS_H */
