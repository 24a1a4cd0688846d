// SPDX-License-Identifier: GPL-2.0
/* Triggers. The first to fire is kept until the consumer has fetched it. */
#include <linux/ltt.h>
#include <linux/sched/signal.h>
#include <trace/events/sched.h>

#include "buffer/channel.h"
#include "filter.h"
#include "trigger.h"
#include "watcher.h"

enum { ARMED, FIRING, FIRED };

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

static void call_was_slow(struct ltt_stopwatch *watch, u64 ns)
{
	trigger_fire(container_of(watch, struct ltt_triggers, slow), LTT_RULE_SLOW, ns);
}

static void loop_has_stalled(struct ltt_stopwatch *watch, u64 ns)
{
	trigger_fire(container_of(watch, struct ltt_triggers, loop), LTT_RULE_LOOP, ns);
}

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

u64 ltt_triggers_need(const struct ltt_triggers *triggers, const struct ltt_rule *rule)
{
	if (rule->type == LTT_RULE_SLOW)
		return ltt_stopwatch_needs(&triggers->slow);
	return rule->type == LTT_RULE_LOOP ? ltt_stopwatch_needs(&triggers->loop) : 0;
}

int ltt_triggers_add(struct ltt_triggers *triggers, const struct ltt_rule *rule)
{
	switch (rule->type) {
	case LTT_RULE_SLOW:
		triggers->slow.overdue = call_was_slow;
		return ltt_stopwatch_set(&triggers->slow, rule->value);
	case LTT_RULE_SLOW_SYSCALL:
		return ltt_stopwatch_add_syscall(&triggers->slow, rule->value);
	case LTT_RULE_LOOP:
		triggers->loop.overdue = loop_has_stalled;
		triggers->loop.between = true;
		return ltt_stopwatch_set(&triggers->loop, rule->value);
	case LTT_RULE_LOOP_SYSCALL:
		return ltt_stopwatch_add_syscall(&triggers->loop, rule->value);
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
	int err = ltt_stopwatch_start(&triggers->slow);

	if (err)
		return err;
	err = ltt_stopwatch_start(&triggers->loop);
	if (err)
		goto err_slow;
	err = watches_deaths(triggers) ? ltt_watchers_attach(killed_watchers, triggers) : 0;
	if (err)
		goto err_loop;
	return 0;

err_loop:
	ltt_stopwatch_stop(&triggers->loop);
err_slow:
	ltt_stopwatch_stop(&triggers->slow);
	return err;
}

void ltt_triggers_stop(struct ltt_triggers *triggers)
{
	ltt_stopwatch_stop(&triggers->slow);
	ltt_stopwatch_stop(&triggers->loop);
	if (watches_deaths(triggers))
		ltt_watchers_detach(killed_watchers, triggers);
}

void ltt_triggers_destroy(struct ltt_triggers *triggers)
{
	ltt_stopwatch_destroy(&triggers->slow);
	ltt_stopwatch_destroy(&triggers->loop);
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
