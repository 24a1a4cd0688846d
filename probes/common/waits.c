// SPDX-License-Identifier: GPL-2.0
/* Why a thread cannot run: a lock's holder, or its cgroup's quota. */
#include <linux/fs.h>
#include <trace/events/lock.h>
#include <trace/events/sched.h>

#include "peek/holders.h"
#include "probe.h"

#ifdef CONFIG_FILE_LOCKING
#ifdef LTT_HAVE_FILELOCK_H
#include <linux/filelock.h>
#endif
#include <trace/events/filelock.h>
#endif

#define SWITCH_PROTO							\
	PARAMS(bool preempt, struct task_struct *prev, struct task_struct *next, unsigned int state)

/* For an event that is written only if @found, which may fill in "holder". */
#define LTT_WAIT(event, tp, scope, description, proto, found, ...)	\
	static void probe_##event(void *__data, proto)			\
	{								\
		struct ltt_holder holder __maybe_unused;		\
		struct ltt_stream *stream;				\
		bool filtered;						\
									\
		if (likely(!(found)))					\
			return;						\
		guard(irqsave)();					\
		stream = ltt_this_stream(__data);			\
		filtered = stream->filter;				\
		if (scope)						\
			ltt_write(event, stream, __VA_ARGS__);		\
	}								\
									\
	LTT_DEFINE_EVENT(event, LTT_EVENT_DEFAULT, description,		\
			 .tracepoint_name = #tp,			\
			 .probe = ltt_probe_for(tp, probe_##event));

LTT_RARE_RECORD(lock_futex,
	TP_PROTO(const struct ltt_holder *holder),
	LTT_FUTEX_HOLDER(current, holder))

LTT_WAIT(lock_futex, sched_switch, LTT_SCOPE_TASK,
	"The thread is about to sleep on a futex that holder_tid has to release",
	TP_PROTO(SWITCH_PROTO), ltt_holder_at_switch(&holder, preempt, state), &holder)

LTT_RARE_RECORD(lock_kernel,
	TP_PROTO(const struct ltt_holder *holder),
	ltt_hex(u64, address, holder->address),
	ltt_int(s32, holder_tid, holder->id))

LTT_WAIT(lock_kernel, contention_begin, LTT_SCOPE_TASK,
	"The thread has to wait for a mutex or an rwsem of the kernel's, which holder_tid has",
	TP_PROTO(void *lock, unsigned int flags), ltt_holder_of_lock(&holder, lock, flags), &holder)

#define LTT_FILE_LOCK(event, tp, description)				\
	PARAMS(LTT_RARE_RECORD(event,					\
		TP_PROTO(const struct inode *inode, const struct ltt_holder *holder), \
		ltt_int(u32, dev, new_encode_dev(inode->i_sb->s_dev)),	\
		ltt_int(u64, ino, inode->i_ino),			\
		ltt_int(s32, holder_pid, holder->id),			\
		ltt_int(u8, queued, holder->queued))			\
									\
	LTT_WAIT(event, tp, LTT_SCOPE_CALL, description,		\
		TP_PROTO(struct inode *inode, struct file_lock *request, int ret), \
		ltt_holder_of_file(&holder, request, ret), inode, &holder))

#ifdef CONFIG_FILE_LOCKING
LTT_FILE_LOCK(lock_flock, flock_lock_inode,
	"flock has to wait for a lock that holder_pid took; if queued, behind other waiters")
LTT_FILE_LOCK(lock_posix, posix_lock_inode,
	"fcntl has to wait for a lock that holder_pid took; if queued, behind other waiters")
#endif

#define LTT_THROTTLED(event, tp, description, proto, which)		\
	PARAMS(LTT_RARE_RECORD(event,					\
		TP_PROTO(struct task_struct *task),			\
		ltt_int(s32, tid, task->pid),				\
		ltt_int(u16, target_cpu, task_cpu(task)))		\
									\
	LTT_WAIT(event, tp, LTT_SCOPE_ABOUT(which), description, PARAMS(proto), \
		ltt_task_is_throttled(which), which))

LTT_THROTTLED(throttle_switch, sched_switch,
	"A runnable thread is about to leave its CPU, as its cgroup has used up its quota",
	TP_PROTO(SWITCH_PROTO), prev)
LTT_THROTTLED(throttle_wakeup, sched_wakeup,
	"A thread is becoming runnable, but its cgroup has used up its quota",
	TP_PROTO(struct task_struct *task), task)

struct ltt_event *const ltt_wait_events[] = {
	&ltt_event_lock_futex,
	&ltt_event_lock_kernel,
#ifdef CONFIG_FILE_LOCKING
	&ltt_event_lock_flock,
	&ltt_event_lock_posix,
#endif
	&ltt_event_throttle_switch,
	&ltt_event_throttle_wakeup,
	NULL
};
