// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/hrtimer.h>
#include <linux/moduleparam.h>
#include <linux/perf_event.h>
#include <asm/irq_regs.h>

#include "compat.h"
#include "sampler.h"

static unsigned int profile_counter[2] = { PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES };
module_param_array(profile_counter, uint, NULL, 0644);
MODULE_PARM_DESC(profile_counter,
		 "TYPE,CONFIG of the perf event for --profile-nmi (default: cycles)");

struct sampler_cpu {
	struct ltt_sampler *sampler;
	struct hrtimer timer;
	struct perf_event *counter;
	bool counting;		/* perf takes the counter away when the CPU goes offline */
	u64 last;		/* the time of the counter's last sample */
};

static enum cpuhp_state sampler_state __ro_after_init;

static u32 period_of(const struct ltt_sampler *sampler)
{
	return NSEC_PER_SEC / sampler->hz;
}

static enum hrtimer_restart sampler_tick(struct hrtimer *timer)
{
	struct ltt_sampler *sampler = container_of(timer, struct sampler_cpu, timer)->sampler;
	const u64 due = hrtimer_forward_now(timer, period_of(sampler));
	struct pt_regs *regs = get_irq_regs();

	if (regs && due)
		sampler->sample(sampler, regs, min_t(u64, due - 1, U32_MAX));
	return HRTIMER_RESTART;
}

static int sampler_online(unsigned int cpu, struct hlist_node *node)
{
	struct ltt_sampler *sampler = container_of(node, struct ltt_sampler, hotplug);
	struct sampler_cpu *state = per_cpu_ptr(sampler->cpus, cpu);

	hrtimer_setup(&state->timer, sampler_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	if (!state->counting)
		hrtimer_start(&state->timer, period_of(sampler), HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int sampler_offline(unsigned int cpu, struct hlist_node *node)
{
	struct ltt_sampler *sampler = container_of(node, struct ltt_sampler, hotplug);
	struct sampler_cpu *state = per_cpu_ptr(sampler->cpus, cpu);

	state->counting = false;
	hrtimer_cancel(&state->timer);
	return 0;
}

#ifdef CONFIG_PERF_EVENTS

/* While perf is finding the period that gives our rate, overflows come in bursts. */
static void sampler_overflow(struct perf_event *counter, struct perf_sample_data *data,
			     struct pt_regs *regs)
{
	struct sampler_cpu *state = counter->overflow_handler_context;
	const u64 now = ktime_get_mono_fast_ns();

	guard(irqsave)();
	if (now - state->last < period_of(state->sampler) / 2)
		return;
	state->last = now;
	state->sampler->sample(state->sampler, regs, 0);
}

static int counter_open(struct sampler_cpu *state, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = READ_ONCE(profile_counter[0]),
		.config = READ_ONCE(profile_counter[1]),
		.size = sizeof(attr),
		.sample_freq = state->sampler->hz,
		.freq = true,
		.pinned = true,
	};
	struct perf_event *counter =
		perf_event_create_kernel_counter(&attr, cpu, NULL, sampler_overflow, state);

	if (IS_ERR(counter))
		return PTR_ERR(counter) == -ENOMEM ? -ENOMEM : -ENODEV;
	state->counter = counter;
	state->counting = true;
	return 0;
}

static void counter_close(struct sampler_cpu *state)
{
	if (state->counter)
		perf_event_release_kernel(state->counter);
}

#else

static int counter_open(struct sampler_cpu *state, unsigned int cpu)
{
	return -ENODEV;
}

static void counter_close(struct sampler_cpu *state)
{
}

#endif /* CONFIG_PERF_EVENTS */

static void sampler_free(struct ltt_sampler *sampler)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		counter_close(per_cpu_ptr(sampler->cpus, cpu));
	free_percpu(sampler->cpus);
}

int ltt_sampler_start(struct ltt_sampler *sampler)
{
	unsigned int cpu;
	int err = 0;

	if (!sampler->hz)
		return 0;
	sampler->cpus = alloc_percpu(struct sampler_cpu);
	if (!sampler->cpus)
		return -ENOMEM;
	/* A CPU that comes later gets the timer. */
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(sampler->cpus, cpu)->sampler = sampler;
		if (!err && sampler->by_counter && cpu_online(cpu))
			err = counter_open(per_cpu_ptr(sampler->cpus, cpu), cpu);
	}
	err = err ?: cpuhp_state_add_instance(sampler_state, &sampler->hotplug);
	if (err)
		sampler_free(sampler);
	return err;
}

void ltt_sampler_stop(struct ltt_sampler *sampler)
{
	if (!sampler->hz)
		return;
	cpuhp_state_remove_instance(sampler_state, &sampler->hotplug);
	sampler_free(sampler);
}

int __init ltt_samplers_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "trace/ltt:sampler",
					    sampler_online, sampler_offline);

	if (state < 0)
		return state;
	sampler_state = state;
	return 0;
}

void ltt_samplers_exit(void)
{
	cpuhp_remove_multi_state(sampler_state);
}
