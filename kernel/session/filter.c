// SPDX-License-Identifier: GPL-2.0
/*
 * Filters.
 *
 * A reader knows which thread an event belongs to only from the switches that
 * it has seen. So the filter remembers, per thread, what the trace has said of
 * it, and says so when the running thread begins or ceases to pass.
 */
#include <linux/binfmts.h>
#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "filter.h"
#include "port.h"
#include "schema/record.h"
#include "watcher.h"

LTT_RECORD(ltt_filter,
	TP_PROTO(bool passes),
	ltt_int(s32, tid, current->pid),
	ltt_int(s32, pid, current->tgid),
	ltt_comm(comm, current->comm),
	ltt_int(u8, passes, passes))

LTT_DEFINE_EVENT(ltt_filter, LTT_EVENT_DEFAULT,
	"The running thread began or ceased to pass the filter; comes with sched_switch");

struct ltt_event *const ltt_filter_events[] = { &ltt_event_ltt_filter, NULL };

static void filter_turn(struct ltt_stream *stream, u8 *state, bool passes)
{
	if (stream->filter->announce)
		ltt_write(ltt_filter, stream, passes);
	*state = (*state & ~LTT_THREAD_AWAY) ^ LTT_THREAD_SHOWN;
}

bool ltt_filter_task(struct ltt_stream *stream)
{
	u8 *state = ltt_thread_state(stream);
	bool passes;

	/* A call that was let in is followed to its end, be it setuid(). */
	if (*state & LTT_THREAD_KEPT)
		return true;
	passes = ltt_filter_passes(stream->filter, current);
	if (passes != !!(*state & LTT_THREAD_SHOWN))
		filter_turn(stream, state, passes);
	return passes;
}

/* The entry went unseen, so the registers have to tell which call it is. */
bool ltt_filter_unseen_call(struct ltt_stream *stream)
{
	const struct ltt_filter *filter = stream->filter;

	if (!ltt_filter_task(stream))
		return false;
	return !filter->by_syscall ||
	       (!(current->flags & PF_KTHREAD) &&
		ltt_syscall_set_has(&filter->syscalls, ltt_current_syscall(current_pt_regs())));
}

/*
 * The verdict is stored because it cannot be reached again at the exit:
 * sigreturn, exec and ptrace all rewrite the call's number.
 */
bool ltt_filter_entry(struct ltt_stream *stream, int id)
{
	const struct ltt_filter *filter = stream->filter;
	u8 *state = ltt_thread_state(stream);
	bool keep;

	if (*state == LTT_THREAD_AWAY && !ltt_filter_passes(filter, current))
		return false;
	*state &= LTT_THREAD_SHOWN;
	if (!ltt_filter_task(stream)) {
		*state = LTT_THREAD_AWAY;
		return false;
	}
	keep = !filter->by_syscall || ltt_syscall_set_has(&filter->syscalls, id);
	*state |= keep ? LTT_THREAD_KEPT : LTT_THREAD_DROPPED;
	return keep;
}

bool ltt_filter_exit(struct ltt_stream *stream)
{
	u8 *state = ltt_thread_state(stream);
	bool keep;

	if (!(*state & ~LTT_THREAD_AWAY))
		return false;
	keep = ltt_filter_call(stream);
	*state &= LTT_THREAD_SHOWN;
	return keep;
}

/* If a sleeping thread stops matching, show its next switch, so that ltt_filter can say so. */
bool ltt_filter_switch_in(struct ltt_filter *filter, struct task_struct *next)
{
	u8 *state = &filter->threads[ltt_thread_slot(next->pid)];

	if (!(*state & LTT_THREAD_SHOWN) && ltt_filter_passes(filter, next))
		*state = (*state & ~LTT_THREAD_AWAY) | LTT_THREAD_SHOWN;
	return *state & LTT_THREAD_SHOWN;
}

static u8 initial_state(const struct ltt_filter *filter)
{
	return filter->by_task ? 0 : LTT_THREAD_SHOWN;
}

/* Ids are reused, so what they stood for is wiped at every birth. */
static void filter_fork(void *data, struct task_struct *child, ltt_clone_flags_t flags)
{
	struct ltt_filter *filter = data;

	filter->threads[ltt_thread_slot(child->pid)] = initial_state(filter);
	if (filter->pids && !(flags & CLONE_THREAD))
		assign_bit(child->tgid, filter->pids,
			   filter->follow && test_bit(current->tgid, filter->pids));
}

static void filter_exec(void *data, struct task_struct *task, pid_t old_tid,
			struct linux_binprm *bprm)
{
	struct ltt_filter *filter = data;

	filter->threads[ltt_thread_slot(task->pid)] = filter->threads[ltt_thread_slot(old_tid)];
}

static const struct ltt_watcher filter_watchers[] = {
	LTT_WATCHER(task_newtask, filter_fork),
	LTT_WATCHER(sched_process_exec, filter_exec),
	{ }
};

static void take_in_descendants(struct ltt_filter *filter)
{
	struct task_struct *process, *ancestor;

	guard(rcu)();
	for_each_process(process) {
		for (ancestor = process; ancestor->pid && pid_alive(ancestor);
		     ancestor = rcu_dereference(ancestor->real_parent)) {
			if (test_bit(ancestor->tgid, filter->pids)) {
				set_bit(process->tgid, filter->pids);
				break;
			}
		}
	}
}

/* Before every start. The watchers stay through a pause, so as to miss no child. */
int ltt_filter_start(struct ltt_filter *filter)
{
	int err;

	memset(filter->threads, initial_state(filter), PID_MAX_LIMIT);
	if (filter->attached)
		return 0;

	err = ltt_watchers_attach(filter_watchers, filter);
	if (err)
		return err;
	filter->attached = true;

	if (filter->pids && filter->follow) {
		take_in_descendants(filter);
		/* A watcher that ran meanwhile may have found its parent not yet in. */
		tracepoint_synchronize_unregister();
		take_in_descendants(filter);
	}
	return 0;
}

void ltt_filter_select(struct ltt_filter *filter, const unsigned long *events)
{
	bool announce = test_bit(ltt_event_ltt_filter.index, events);
	unsigned int i;

	for_each_set_bit(i, events, ltt_catalog.count)
		if (ltt_catalog.events[i]->flags & LTT_EVENT_SWITCH)
			announce = true;
	WRITE_ONCE(filter->announce, announce);
}

static int add_pid(struct ltt_filter *filter, u64 value)
{
	struct task_struct *task;
	pid_t tgid = 0;

	scoped_guard(rcu) {
		task = value < PID_MAX_LIMIT ? pid_task(find_vpid(value), PIDTYPE_PID) : NULL;
		if (task)
			tgid = task->tgid;
	}
	if (!tgid)
		return -ESRCH;

	if (!filter->pids)
		filter->pids = vzalloc(PID_MAX_LIMIT / BITS_PER_BYTE);
	if (!filter->pids)
		return -ENOMEM;
	set_bit(tgid, filter->pids);
	return 0;
}

static int add_uid(struct ltt_filter *filter, u64 value)
{
	kuid_t uid = make_kuid(current_user_ns(), value);

	if (value > U32_MAX || !uid_valid(uid))
		return -EINVAL;
	if (filter->nr_uids == LTT_RULE_VALUES_MAX)
		return -ENOSPC;
	filter->uids[filter->nr_uids++] = __kuid_val(uid);
	return 0;
}

int ltt_filter_add(struct ltt_filter *filter, const struct ltt_rule *rule)
{
	int err;

	switch (rule->type) {
	case LTT_RULE_PID:
		err = add_pid(filter, rule->value);
		break;
	case LTT_RULE_UID:
		err = add_uid(filter, rule->value);
		break;
	case LTT_RULE_CGROUP:
		err = ltt_cgroups_add(&filter->cgroups, rule->value);
		break;
	default:
		err = ltt_syscall_set_add(&filter->syscalls, rule->value);
		filter->by_syscall |= !err;
		return err;
	}
	filter->by_task |= !err;
	filter->several = filter->nr_uids > 1 || filter->cgroups.count > 1;
	return err;
}

struct ltt_filter *ltt_filter_create(bool follow)
{
	struct ltt_filter *filter = kzalloc(sizeof(*filter), GFP_KERNEL);

	if (!filter)
		return NULL;
	filter->follow = follow;
	filter->threads = vmalloc(PID_MAX_LIMIT);
	if (!filter->threads) {
		kfree(filter);
		return NULL;
	}
	return filter;
}

void ltt_filter_destroy(struct ltt_filter *filter)
{
	if (!filter)
		return;
	if (filter->attached) {
		ltt_watchers_detach(filter_watchers, filter);
		tracepoint_synchronize_unregister();
	}
	ltt_cgroups_destroy(&filter->cgroups);
	vfree(filter->pids);
	vfree(filter->threads);
	kfree(filter);
}
