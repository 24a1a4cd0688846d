// SPDX-License-Identifier: GPL-2.0
/* Triggers. The first to fire is kept until the consumer has fetched it. */
#include <linux/binfmts.h>
#include <linux/ltt.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>

#include "buffer/channel.h"
#include "filter.h"
#include "trigger.h"
#include "watcher.h"

enum { ARMED, FIRING, FIRED };

/* In units of 2 us, 32 bits last for over twice LTT_SLOW_NS_MAX. */
#define TICK_SHIFT	11

static u32 ticks_now(void)
{
	return (u32)(ltt_clock_now() >> TICK_SHIFT) ?: 1;
}

static void trigger_fire(struct ltt_triggers *triggers, u32 type, u64 value)
{
	struct ltt_stream *stream;

	/* For the filter, and so that the state is never left as FIRING for long. */
	guard(irqsave)();
	stream = raw_cpu_read(*triggers->channel->streams);
	if (current->tgid == stream->consumer ||
	    (stream->filter && !ltt_filter_passes(stream->filter, current)) ||
	    atomic_read(&triggers->state) != ARMED ||
	    atomic_cmpxchg(&triggers->state, ARMED, FIRING) != ARMED)
		return;

	triggers->fired = (struct ltt_trigger){
		.type = type,
		.tid = current->pid,
		.time = ltt_clock_now(),
		.value = value,
	};
	/* A full barrier, for ltt_triggers_fired() and ltt_wake(). */
	atomic_xchg(&triggers->state, FIRED);
	ltt_wake(&triggers->channel->wakeup);
}

static void slow_entry(void *data, struct pt_regs *regs, long id)
{
	struct ltt_triggers *triggers = data;

	if (!triggers->some_syscalls ||
	    ltt_syscall_set_has(&triggers->syscalls, ltt_syscall_id(id)))
		triggers->entered[current->pid] = ticks_now();
}

static void slow_exit(void *data, long ret)
{
	struct ltt_triggers *triggers = data;
	u32 entered = triggers->entered[current->pid], elapsed;

	if (!entered)
		return;
	triggers->entered[current->pid] = 0;
	elapsed = ticks_now() - entered;
	/* The clock may have stepped back by a tick. */
	if (elapsed >= triggers->slow && elapsed != U32_MAX)
		trigger_fire(triggers, LTT_RULE_SLOW, (u64)elapsed << TICK_SHIFT);
}

/* exit() never returns, and the next owner of the tid starts with a lone exit. */
static void slow_death(void *data, LTT_EXIT_PROTO)
{
	struct ltt_triggers *triggers = data;

	triggers->entered[task->pid] = 0;
}

static void slow_exec(void *data, struct task_struct *task, pid_t old_tid,
		      struct linux_binprm *bprm)
{
	struct ltt_triggers *triggers = data;

	swap(triggers->entered[task->pid], triggers->entered[old_tid]);
}

/* Those that clear an entry come first, so that none is left behind. */
static const struct ltt_watcher slow_watchers[] = {
	LTT_WATCHER(sched_process_exit, slow_death),
	LTT_WATCHER(sched_process_exec, slow_exec),
	LTT_WATCHER(kernel_arch_syscall_exit, slow_exit),
	LTT_WATCHER(kernel_arch_syscall_entry, slow_entry),
	{ }
};

static void killed_death(void *data, LTT_EXIT_PROTO)
{
	unsigned int signal = task->exit_code & 0x7f;
	struct ltt_triggers *triggers = data;

	/* Once for the process: at its last thread. */
	if (signal && signal <= _NSIG && test_bit(signal, triggers->signals) &&
	    !atomic_read(&task->signal->live))
		trigger_fire(triggers, LTT_RULE_KILLED, signal);
}

static const struct ltt_watcher killed_watchers[] = {
	LTT_WATCHER(sched_process_exit, killed_death),
	{ }
};

static bool watches_deaths(const struct ltt_triggers *triggers)
{
	return !bitmap_empty(triggers->signals, _NSIG + 1);
}

int ltt_triggers_add(struct ltt_triggers *triggers, const struct ltt_rule *rule)
{
	int err;

	switch (rule->type) {
	case LTT_RULE_SLOW:
		if (!rule->value || rule->value > LTT_SLOW_NS_MAX)
			return -EINVAL;
		if (!triggers->entered)
			triggers->entered = vmalloc(LTT_TRIGGER_SLOW_MEMORY);
		if (!triggers->entered)
			return -ENOMEM;
		triggers->slow = DIV_ROUND_UP_ULL(rule->value, 1U << TICK_SHIFT);
		return 0;
	case LTT_RULE_SLOW_SYSCALL:
		err = ltt_syscall_set_add(&triggers->syscalls, rule->value);
		triggers->some_syscalls |= !err;
		return err;
	default:
		if (rule->value > _NSIG)
			return -EINVAL;
		if (rule->value)
			__set_bit(rule->value, triggers->signals);
		else
			bitmap_fill(triggers->signals, _NSIG + 1);
		return 0;
	}
}

int ltt_triggers_start(struct ltt_triggers *triggers)
{
	int err;

	if (watches_deaths(triggers)) {
		err = ltt_watchers_attach(killed_watchers, triggers);
		if (err)
			return err;
	}
	if (!triggers->entered)
		return 0;

	memset(triggers->entered, 0, LTT_TRIGGER_SLOW_MEMORY);
	err = ltt_watchers_attach(slow_watchers, triggers);
	if (err && watches_deaths(triggers))
		ltt_watchers_detach(killed_watchers, triggers);
	return err;
}

void ltt_triggers_stop(struct ltt_triggers *triggers)
{
	if (triggers->entered)
		ltt_watchers_detach(slow_watchers, triggers);
	if (watches_deaths(triggers))
		ltt_watchers_detach(killed_watchers, triggers);
}

void ltt_triggers_destroy(struct ltt_triggers *triggers)
{
	vfree(triggers->entered);
}

bool ltt_triggers_fired(struct ltt_triggers *triggers)
{
	return atomic_read_acquire(&triggers->state) == FIRED;
}

int ltt_triggers_fetch(struct ltt_triggers *triggers, struct ltt_trigger *fired)
{
	if (!ltt_triggers_fired(triggers))
		return -EAGAIN;
	*fired = triggers->fired;
	atomic_set_release(&triggers->state, ARMED);
	return 0;
}
