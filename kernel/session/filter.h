/* SPDX-License-Identifier: GPL-2.0 */
/* Which tasks, and which of their syscalls, a session records. */
#ifndef _LTT_FILTER_H
#define _LTT_FILTER_H

#include "buffer/stream.h"
#include "cgroups.h"
#include "schema/syscalls.h"
#include "task.h"

/*
 * A thread's state, with LTT_THREAD_SHOWN if the trace has it as one that passes.
 * Only the thread writes to this, or the CPU that is about to run it.
 */
#define LTT_THREAD_KEPT		BIT(1)	/* in a syscall whose entry was kept */
#define LTT_THREAD_DROPPED	BIT(2)	/* in one whose entry was not */
/* Alone: it did not pass at its last entry, and has not been seen to pass since. */
#define LTT_THREAD_AWAY		BIT(3)
/* For a gate that is never shut, since no probe keeps LTT_THREAD_AWAY up to date. */
#define LTT_THREAD_NEVER	U8_MAX

struct ltt_filter {
	u8 *threads;			/* by ltt_thread_slot() */
	unsigned long *pids;		/* a bit by tgid, if there is a rule on pids */
	unsigned int nr_uids;
	bool by_task, by_syscall;
	bool several;			/* it has two uids, or two cgroups */
	bool follow;
	bool announce;			/* write ltt_filter events */
	bool attached;
	u32 uids[LTT_RULE_VALUES_MAX];
	struct ltt_cgroups cgroups;
	struct ltt_syscall_set syscalls;
};

/* A table by tid is the one way to keep state per thread outside the thread. */
#define LTT_FILTER_MEMORY	(PID_MAX_LIMIT + PID_MAX_LIMIT / BITS_PER_BYTE)

extern struct ltt_event *const ltt_filter_events[];

/* The caller holds off RCU; see task.h. */
static __always_inline bool ltt_filter_passes(const struct ltt_filter *filter,
					      struct task_struct *task)
{
	unsigned int i;

	if (filter->pids && !test_bit(task->tgid, filter->pids))
		return false;
	if (filter->nr_uids) {
		u32 uid = ltt_task_uid(task);

		for (i = 0; filter->uids[i] != uid;)
			if (++i == filter->nr_uids)
				return false;
	}
	if (filter->cgroups.count && !ltt_cgroups_hold(&filter->cgroups, task))
		return false;
	return task->pid || !filter->by_task;
}

static __always_inline u8 *ltt_thread_state(const struct ltt_stream *stream)
{
	return &stream->gate.threads[ltt_thread_slot(current->pid)];
}

/* For probes, with interrupts off: whether to record an event of the current thread's. */
bool ltt_filter_task(struct ltt_stream *stream);
bool ltt_filter_unseen_call(struct ltt_stream *stream);
bool ltt_filter_entry(struct ltt_stream *stream, int id);
bool ltt_filter_exit(struct ltt_stream *stream);
bool ltt_filter_switch_in(struct ltt_filter *filter, struct task_struct *next);

static __always_inline bool ltt_filter_call(struct ltt_stream *stream)
{
	const u8 state = *ltt_thread_state(stream);

	if (state & LTT_THREAD_KEPT)
		return true;
	return !(state & LTT_THREAD_DROPPED) && state != stream->gate.away &&
	       ltt_filter_unseen_call(stream);
}

/* Without a loop, so that a probe need save no registers. */
static __always_inline bool ltt_filter_has_first_uid_and_cgroup(const struct ltt_filter *filter)
{
	return (!filter->nr_uids || ltt_task_uid(current) == filter->uids[0]) &&
	       (!filter->cgroups.count || ltt_cgroup_holds(filter->cgroups.rules, current));
}

/*
 * ltt_filter_entry() for a thread whose verdict is plainly the same as at its last call.
 * False for any other. The bit of a process in filter->pids is never cleared while it lives.
 */
static __always_inline bool ltt_filter_entry_quickly(struct ltt_stream *stream, bool *keep)
{
	const struct ltt_filter *filter = stream->filter;
	u8 *state = ltt_thread_state(stream);

	*keep = *state == LTT_THREAD_SHOWN;
	if (*keep) {
		if (unlikely(filter->by_syscall || !ltt_filter_has_first_uid_and_cgroup(filter)))
			return false;
		*state = LTT_THREAD_SHOWN | LTT_THREAD_KEPT;
		return true;
	}
	return *state == LTT_THREAD_AWAY &&
	       ((filter->pids && !test_bit(current->tgid, filter->pids)) ||
		(!filter->several && !ltt_filter_has_first_uid_and_cgroup(filter)));
}

struct ltt_filter *ltt_filter_create(bool follow);
void ltt_filter_destroy(struct ltt_filter *filter);
int ltt_filter_add(struct ltt_filter *filter, const struct ltt_rule *rule);
void ltt_filter_select(struct ltt_filter *filter, const unsigned long *events);
int ltt_filter_start(struct ltt_filter *filter);

#endif /* _LTT_FILTER_H */
