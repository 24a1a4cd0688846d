// SPDX-License-Identifier: GPL-2.0
/*
 * A stack is read into a buffer of the CPU's, and then written as an event.
 *
 * An NMI may land in the middle of another event, so it does not write. It leaves its stack in
 * a ring, and an irq_work writes that as soon as interrupts are on. So no sample is a loss.
 */
#include <linux/irq_work.h>
#include <linux/ltt.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "buffer/channel.h"
#include "filter.h"
#include "peek/symbols.h"
#include "peek/unwind.h"
#include "stacks.h"
#include "watcher.h"

#define NMI_RING	8

struct stacks_cpu {
	struct ltt_stacks *stacks;
	struct ltt_stack stack;		/* for use with interrupts off */

	struct irq_work work;
	unsigned int head, tail;	/* the NMI moves the first, and the work the second */
	u32 skipped;			/* since the ring was full */
	struct ltt_stack *ring;
};

static struct ltt_stream *stacks_stream(const struct ltt_stacks *stacks)
{
	return raw_cpu_read(*stacks->channel->streams);
}

static bool is_wanted(const struct ltt_stacks *stacks, enum ltt_stack_cause cause)
{
	return test_bit(cause, &stacks->enabled) && READ_ONCE(stacks_stream(stacks)->on);
}

static u32 depth_of(const struct ltt_stacks *stacks)
{
	return stacks->depth ?: LTT_STACK_DEPTH_DEFAULT;
}

static void write_stack(const struct ltt_stacks *stacks, enum ltt_stack_cause cause,
			const struct ltt_stack *stack)
{
	if (test_bit(LTT_STACK_SYMBOL, &stacks->enabled))
		ltt_symbols_announce(stacks->symbols, stacks_stream(stacks), stack);
	ltt_write_stack(stacks_stream(stacks), cause, stack);
}

static __always_inline void take_stack(const struct ltt_stacks *stacks, enum ltt_stack_cause cause,
				       struct pt_regs *regs, u32 skipped)
{
	struct ltt_stack *stack = &raw_cpu_read(*stacks->cpus)->stack;

	ltt_stack_read(stack, regs, cause != LTT_STACK_CALL, depth_of(stacks));
	stack->skipped = skipped;
	write_stack(stacks, cause, stack);
}

static void write_ring(struct irq_work *work)
{
	struct stacks_cpu *cpu = container_of(work, struct stacks_cpu, work);

	guard(irqsave)();
	while (cpu->tail != READ_ONCE(cpu->head)) {
		barrier();
		write_stack(cpu->stacks, LTT_STACK_SAMPLE, &cpu->ring[cpu->tail % NMI_RING]);
		barrier();
		WRITE_ONCE(cpu->tail, cpu->tail + 1);
	}
}

static void take_in_nmi(const struct ltt_stacks *stacks, struct pt_regs *regs)
{
	struct stacks_cpu *cpu = raw_cpu_read(*stacks->cpus);
	struct ltt_stack *stack = &cpu->ring[cpu->head % NMI_RING];

	if (cpu->head - READ_ONCE(cpu->tail) == NMI_RING) {
		cpu->skipped++;
		return;
	}
	ltt_stack_read(stack, regs, true, depth_of(stacks));
	stack->skipped = cpu->skipped;
	cpu->skipped = 0;
	WRITE_ONCE(cpu->head, cpu->head + 1);
	irq_work_queue(&cpu->work);
}

/* The idle task does no work, but interrupts and softirqs run on its time. */
static bool interrupted_idleness(void)
{
	return is_idle_task(current) && !in_serving_softirq() && hardirq_count() <= HARDIRQ_OFFSET;
}

static void on_sample(struct ltt_sampler *sampler, struct pt_regs *regs, u32 skipped)
{
	const struct ltt_stacks *stacks = container_of(sampler, struct ltt_stacks, sampler);
	const struct ltt_filter *filter = stacks_stream(stacks)->filter;

	if (!is_wanted(stacks, LTT_STACK_SAMPLE) || interrupted_idleness() ||
	    (filter && !ltt_filter_passes(filter, current)))
		return;
	if (!in_nmi())
		take_stack(stacks, LTT_STACK_SAMPLE, regs, skipped);
	else if (sampler->by_counter)
		take_in_nmi(stacks, regs);
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int state)
{
	const struct ltt_stacks *stacks = data;
	struct ltt_stream *stream = stacks_stream(stacks);

	if (is_wanted(stacks, LTT_STACK_SWITCH) && !is_idle_task(prev) && !(state & TASK_DEAD) &&
	    prev->tgid != stream->consumer && (!stream->filter || ltt_filter_task(stream)))
		take_stack(stacks, LTT_STACK_SWITCH, NULL, 0);
}

static void take_call(const struct ltt_stacks *stacks)
{
	struct ltt_stream *stream;

	guard(irqsave)();
	stream = stacks_stream(stacks);
	if (is_wanted(stacks, LTT_STACK_CALL) && current->tgid != stream->consumer &&
	    (!stream->filter || ltt_filter_call(stream)))
		take_stack(stacks, LTT_STACK_CALL, NULL, 0);
}

static void on_entry(void *data, struct pt_regs *regs, long id)
{
	const struct ltt_stacks *stacks = data;

	if (ltt_syscall_set_has(&stacks->calls, ltt_syscall_id(id)))
		take_call(stacks);
}

static void on_slow_exit(struct ltt_stopwatch *watch, u64 ns)
{
	take_call(container_of(watch, struct ltt_stacks, slow));
}

static const struct ltt_watcher switch_watchers[] = { LTT_WATCHER(sched_switch, on_switch), { } };
static const struct ltt_watcher entry_watchers[] = {
	LTT_LATE_WATCHER(kernel_arch_syscall_entry, on_entry),
	{ }
};

static void buffers_free(struct ltt_stacks *stacks)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		struct stacks_cpu *cpu = stacks->cpus ? *per_cpu_ptr(stacks->cpus, id) : NULL;

		if (cpu)
			kvfree(cpu->ring);
		kvfree(cpu);
	}
	free_percpu(stacks->cpus);
	stacks->cpus = NULL;
	ltt_symbols_destroy(stacks->symbols);
	stacks->symbols = NULL;
}

static int buffers_alloc(struct ltt_stacks *stacks)
{
	unsigned int id;

	stacks->symbols = ltt_symbols_create();
	stacks->cpus = alloc_percpu(struct stacks_cpu *);
	if (!stacks->symbols || !stacks->cpus)
		goto err_free;
	for_each_possible_cpu(id) {
		struct stacks_cpu *cpu = kvzalloc_node(sizeof(*cpu), GFP_KERNEL, cpu_to_node(id));

		if (!cpu)
			goto err_free;
		cpu->stacks = stacks;
		cpu->work = IRQ_WORK_INIT_HARD(write_ring);
		*per_cpu_ptr(stacks->cpus, id) = cpu;
	}
	stacks->sampler.sample = on_sample;
	stacks->slow.overdue = on_slow_exit;
	return 0;

err_free:
	buffers_free(stacks);
	return -ENOMEM;
}

static int rings_alloc(struct ltt_stacks *stacks)
{
	unsigned int id;

	for_each_possible_cpu(id) {
		struct stacks_cpu *cpu = *per_cpu_ptr(stacks->cpus, id);

		cpu->ring = cpu->ring ?: kvcalloc(NMI_RING, sizeof(*cpu->ring), GFP_KERNEL);
		if (!cpu->ring)
			return -ENOMEM;
	}
	stacks->sampler.by_counter = true;
	return 0;
}

u64 ltt_stacks_need(const struct ltt_stacks *stacks, const struct ltt_rule *rule)
{
	u64 bytes = stacks->cpus ? 0 :
		    LTT_SYMBOLS_MEMORY + num_possible_cpus() * sizeof(struct stacks_cpu);

	if (rule->type == LTT_RULE_PROFILE_NMI && !stacks->sampler.by_counter)
		bytes += num_possible_cpus() * NMI_RING * sizeof(struct ltt_stack);
	return bytes + (rule->type == LTT_RULE_STACK_SLOW ? ltt_stopwatch_needs(&stacks->slow) : 0);
}

static int apply_rule(struct ltt_stacks *stacks, const struct ltt_rule *rule)
{
	int err;

	switch (rule->type) {
	case LTT_RULE_PROFILE:
		if (!rule->value || rule->value > LTT_PROFILE_HZ_MAX)
			return -EINVAL;
		stacks->sampler.hz = rule->value;
		return 0;
	case LTT_RULE_PROFILE_NMI:
		return rule->value ? -EINVAL : rings_alloc(stacks);
	case LTT_RULE_STACK_SWITCH:
		stacks->at_switches |= !rule->value;
		return rule->value ? -EINVAL : 0;
	case LTT_RULE_STACK_SYSCALL:
		err = ltt_syscall_set_add(&stacks->calls, rule->value);
		stacks->at_calls |= !err;
		return err;
	case LTT_RULE_STACK_SLOW:
		return ltt_stopwatch_set(&stacks->slow, rule->value);
	default:
		if (!rule->value || rule->value > LTT_STACK_DEPTH_MAX || rule->value % sizeof(u64))
			return -EINVAL;
		stacks->depth = rule->value;
		return 0;
	}
}

int ltt_stacks_add(struct ltt_stacks *stacks, const struct ltt_rule *rule)
{
	const bool first = !stacks->cpus;
	int err = (first ? buffers_alloc(stacks) : 0) ?: apply_rule(stacks, rule);

	if (err && first)
		buffers_free(stacks);
	return err;
}

void ltt_stacks_trim(const struct ltt_stacks *stacks, unsigned long *events)
{
	const bool possible[] = {
		[LTT_STACK_SAMPLE] = stacks->sampler.hz,
		[LTT_STACK_SWITCH] = stacks->at_switches,
		[LTT_STACK_CALL] = stacks->at_calls || stacks->slow.started,
		[LTT_STACK_SYMBOL] = stacks->cpus,
	};

	for (unsigned int cause = 0; cause < ARRAY_SIZE(possible); cause++)
		if (!possible[cause])
			__clear_bit(ltt_stack_events[cause]->index, events);
}

void ltt_stacks_select(struct ltt_stacks *stacks, const unsigned long *events)
{
	for (unsigned int cause = 0; ltt_stack_events[cause]; cause++)
		assign_bit(cause, &stacks->enabled,
			   test_bit(ltt_stack_events[cause]->index, events));
}

static void unwatch(struct ltt_stacks *stacks, bool switches, bool calls)
{
	if (switches)
		ltt_watchers_detach(switch_watchers, stacks);
	if (calls)
		ltt_watchers_detach(entry_watchers, stacks);
	ltt_stopwatch_stop(&stacks->slow);
}

int ltt_stacks_start(struct ltt_stacks *stacks)
{
	bool switches = false, calls = false;
	int err = ltt_stopwatch_start(&stacks->slow);

	if (err)
		return err;
	if (stacks->at_switches) {
		err = ltt_watchers_attach(switch_watchers, stacks);
		switches = !err;
	}
	if (!err && stacks->at_calls) {
		err = ltt_watchers_attach(entry_watchers, stacks);
		calls = !err;
	}
	err = err ?: ltt_sampler_start(&stacks->sampler);
	if (err)
		unwatch(stacks, switches, calls);
	return err;
}

void ltt_stacks_stop(struct ltt_stacks *stacks)
{
	unsigned int id;

	ltt_sampler_stop(&stacks->sampler);
	for_each_possible_cpu(id)
		if (stacks->sampler.by_counter)
			irq_work_sync(&(*per_cpu_ptr(stacks->cpus, id))->work);
	unwatch(stacks, stacks->at_switches, stacks->at_calls);
}

void ltt_stacks_destroy(struct ltt_stacks *stacks)
{
	ltt_stopwatch_destroy(&stacks->slow);
	buffers_free(stacks);
}
