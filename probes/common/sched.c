// SPDX-License-Identifier: GPL-2.0
/* Scheduling, and the lives of threads. */
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "probe.h"

static const char no_comm[TASK_COMM_LEN];

/* NULL is a thread that the filter hides. */
#define LTT_SIDE(side, task)						\
	PARAMS(ltt_comm(side##_comm, (task) ? (task)->comm : no_comm),	\
	       ltt_int(s32, side##_tid, (task) ? (task)->pid : -1),	\
	       ltt_int(s32, side##_pid, (task) ? (task)->tgid : -1),	\
	       ltt_int(s16, side##_prio, (task) ? (task)->prio : 0))

LTT_RECORD(sched_switch,
	TP_PROTO(struct task_struct *prev, unsigned int state, struct task_struct *next),
	LTT_SIDE(prev, prev),
	ltt_enum(u8, ltt_task_states, prev_state, state),
	LTT_SIDE(next, next))

/*
 * Only TASK_DEAD marks the last switch: a zombie may yet be preempted. A signal
 * that cancels a sleep may leave @state stale.
 */
static __always_inline unsigned int switch_state(bool preempt, unsigned int state)
{
	if (unlikely(state & TASK_DEAD))
		return LTT_TASK_DEAD;
	return preempt || task_is_running(current) ? 0 : __task_state_index(state, 0);
}

/* Another CPU that opens a packet for this one cannot ask which thread runs here. */
static __always_inline void note_running(struct ltt_stream *stream, struct task_struct *task)
{
	WRITE_ONCE(stream->tid, task->pid);
}

static noinline void write_switch(struct ltt_stream *stream, struct task_struct *prev,
				  unsigned int state, struct task_struct *next)
{
	ltt_write(sched_switch, stream, prev, state, next);
}

/* Under the run queue's lock, so interrupts are off. */
static void probe_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int state)
{
	struct ltt_stream *stream = ltt_this_stream(data);

	note_running(stream, next);
	state = switch_state(preempt, state);
	if (unlikely(!ltt_try_write(sched_switch, stream, LTT_FAST, prev, state, next)))
		write_switch(stream, prev, state, next);
}

static void probe_general_switch(void *data, bool preempt, struct task_struct *prev,
				 struct task_struct *next, unsigned int state)
{
	struct ltt_stream *stream = ltt_this_stream(data);

	note_running(stream, next);
	if (stream->filter && !ltt_filter_task(stream))
		prev = NULL;
	if (stream->filter && !ltt_filter_switch_in(stream->filter, next))
		next = NULL;
	if (prev || next)
		write_switch(stream, prev, prev ? switch_state(preempt, state) : 0, next);
}

LTT_DEFINE_EVENT(sched_switch, LTT_EVENT_DEFAULT | LTT_EVENT_SWITCH,
	"The CPU passed from one thread to another; tid 0 is the idle task",
	.tracepoint_name = "sched_switch",
	.probe = ltt_probe_for(sched_switch, probe_general_switch),
	.variants[LTT_FOR_PLAIN] = ltt_probe_for(sched_switch, probe_switch));

LTT_PROBE(sched_waking, sched_waking, LTT_SCOPE_ABOUT(task),
	"A thread is being woken, by waker_tid or (0) by an interrupt",
	TP_PROTO(struct task_struct *task),
	TP_ARGS(task),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, waker_tid, in_task() ? current->pid : 0))

#define LTT_WAKEUP(event, description)					\
	LTT_PROBE(event, event, LTT_SCOPE_ABOUT(task), description,	\
		TP_PROTO(struct task_struct *task),			\
		TP_ARGS(task),						\
		ltt_int(s32, tid, task->pid),				\
		ltt_int(u16, target_cpu, task_cpu(task)))

LTT_WAKEUP(sched_wakeup, "A thread became runnable")
LTT_WAKEUP(sched_wakeup_new, "A new thread became runnable for the first time")

/* The kernel's tracepoint of this name misses io_uring's threads. */
LTT_PROBE(sched_process_fork, task_newtask, LTT_SCOPE_ABOUT(child),
	"A thread or a process was created",
	TP_PROTO(struct task_struct *child, ltt_clone_flags_t flags),
	TP_ARGS(child, flags),
	ltt_int(s32, parent_tid, current->pid),
	ltt_int(s32, parent_pid, current->tgid),
	ltt_int(s32, child_tid, child->pid),
	ltt_int(s32, child_pid, child->tgid),
	ltt_int(s32, child_vtid, ltt_task_vtid(child)),
	ltt_comm(comm, child->comm),
	ltt_hex(u64, clone_flags, flags),
	ltt_int(u32, uid, ltt_task_uid(child)),
	ltt_int(u64, cgroup, ltt_task_cgroup(child)),
	ltt_int(u8, kernel_thread, ltt_task_in_kernel(child)))

LTT_PROBE(sched_process_exec, sched_process_exec, (note_running(stream, task), LTT_SCOPE_CPU),
	"An exec succeeded; a thread that was not the first takes the process's id",
	TP_PROTO(struct task_struct *task, pid_t old_tid, struct linux_binprm *bprm),
	TP_ARGS(task, old_tid, bprm),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, old_tid, old_tid),
	ltt_string(filename, bprm->filename))

LTT_PROBE(sched_process_exit, sched_process_exit, LTT_SCOPE_CPU,
	"A thread is ending, with an exit code or by a signal",
	TP_PROTO(LTT_EXIT_PROTO),
	TP_ARGS(LTT_EXIT_ARGS),
	ltt_int(s32, tid, task->pid),
	ltt_int(s32, pid, task->tgid),
	ltt_comm(comm, task->comm),
	ltt_int(u8, exit_code, task->exit_code >> 8),
	ltt_int(u8, signal, task->exit_code & 0x7f),
	ltt_int(u8, core_dumped, !!(task->exit_code & 0x80)))

LTT_PROBE(task_rename, task_rename, LTT_SCOPE_ABOUT(task),
	"A thread got a new name, by exec or on request",
	TP_PROTO(struct task_struct *task, const char *comm),
	TP_ARGS(task, comm),
	ltt_int(s32, tid, task->pid),
	ltt_comm(old_comm, task->comm),
	ltt_text(new_comm, comm, TASK_COMM_LEN))

struct ltt_event *const ltt_sched_events[] = {
	&ltt_event_sched_switch,
	&ltt_event_sched_waking,
	&ltt_event_sched_wakeup,
	&ltt_event_sched_wakeup_new,
	&ltt_event_sched_process_fork,
	&ltt_event_sched_process_exec,
	&ltt_event_sched_process_exit,
	&ltt_event_task_rename,
	NULL
};
