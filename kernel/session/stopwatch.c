// SPDX-License-Identifier: GPL-2.0
#include <linux/binfmts.h>
#include <linux/ltt.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>

#include "buffer/clock.h"
#include "compat.h"
#include "stopwatch.h"
#include "watcher.h"

/* In units of 2 us, 32 bits last for over twice LTT_SLOW_NS_MAX. */
#define TICK_SHIFT	11

/* What a thread has in place of a time. */
enum { WATCH_IDLE, WATCH_IN_CALL, WATCH_FIRST_TICK };

static u32 ticks_now(void)
{
	return max_t(u32, ltt_clock_now() >> TICK_SHIFT, WATCH_FIRST_TICK);
}

static u32 *started_of(const struct ltt_stopwatch *watch, pid_t tid)
{
	return &watch->started[ltt_thread_slot(tid)];
}

static void watch_read(struct ltt_stopwatch *watch, u32 started)
{
	const u32 elapsed = ticks_now() - started;

	/* The clock may have stepped back by a tick or two. */
	if (elapsed >= watch->threshold && elapsed < U32_MAX - WATCH_FIRST_TICK)
		watch->overdue(watch, (u64)elapsed << TICK_SHIFT);
}

static void watch_entry(void *data, struct pt_regs *regs, long id)
{
	struct ltt_stopwatch *watch = data;
	u32 *started = started_of(watch, current->pid);

	if (watch->some_syscalls && !ltt_syscall_set_has(&watch->syscalls, ltt_syscall_id(id)))
		return;
	if (watch->between && *started >= WATCH_FIRST_TICK)
		watch_read(watch, *started);
	*started = watch->between ? WATCH_IN_CALL : ticks_now();
}

static void watch_exit(void *data, long ret)
{
	struct ltt_stopwatch *watch = data;
	u32 *started = started_of(watch, current->pid);

	if (*started == WATCH_IN_CALL) {
		*started = ticks_now();
	} else if (*started && !watch->between) {
		watch_read(watch, *started);
		*started = WATCH_IDLE;
	}
}

/* exit() never returns, and the next owner of the tid starts with a lone exit. */
static void watch_death(void *data, LTT_EXIT_PROTO)
{
	struct ltt_stopwatch *watch = data;

	*started_of(watch, task->pid) = WATCH_IDLE;
}

static void watch_exec(void *data, struct task_struct *task, pid_t old_tid,
		       struct linux_binprm *bprm)
{
	struct ltt_stopwatch *watch = data;

	swap(*started_of(watch, task->pid), *started_of(watch, old_tid));
	if (watch->between)
		*started_of(watch, task->pid) = WATCH_IDLE;
}

/* Those that clear an entry come first, so that none is left behind. */
static const struct ltt_watcher watch_watchers[] = {
	LTT_WATCHER(sched_process_exit, watch_death),
	LTT_WATCHER(sched_process_exec, watch_exec),
	LTT_WATCHER(kernel_arch_syscall_exit, watch_exit),
	LTT_WATCHER(kernel_arch_syscall_entry, watch_entry),
	{ }
};

int ltt_stopwatch_set(struct ltt_stopwatch *watch, u64 ns)
{
	if (!ns || ns > LTT_SLOW_NS_MAX)
		return -EINVAL;
	if (!watch->started)
		watch->started = vmalloc(LTT_STOPWATCH_MEMORY);
	if (!watch->started)
		return -ENOMEM;
	watch->threshold = DIV_ROUND_UP_ULL(ns, 1U << TICK_SHIFT);
	return 0;
}

int ltt_stopwatch_add_syscall(struct ltt_stopwatch *watch, u64 index)
{
	int err = ltt_syscall_set_add(&watch->syscalls, index);

	watch->some_syscalls |= !err;
	return err;
}

int ltt_stopwatch_start(struct ltt_stopwatch *watch)
{
	if (!watch->started)
		return 0;
	memset(watch->started, 0, LTT_STOPWATCH_MEMORY);
	return ltt_watchers_attach(watch_watchers, watch);
}

void ltt_stopwatch_stop(struct ltt_stopwatch *watch)
{
	if (watch->started)
		ltt_watchers_detach(watch_watchers, watch);
}

void ltt_stopwatch_destroy(struct ltt_stopwatch *watch)
{
	vfree(watch->started);
}
