/* SPDX-License-Identifier: GPL-2.0 */
/* Interrupts every CPU at a steady rate, by a timer or by the overflow of its cycle counter. */
#ifndef _LTT_SAMPLER_H
#define _LTT_SAMPLER_H

#include <linux/types.h>

struct pt_regs;

struct ltt_sampler {
	u32 hz;				/* 0 if it is not in use */
	bool by_counter;
	/* With interrupts off, and perhaps in an NMI. @skipped were due since the last call. */
	void (*sample)(struct ltt_sampler *sampler, struct pt_regs *regs, u32 skipped);

	struct sampler_cpu __percpu *cpus;
	struct hlist_node hotplug;
};

int ltt_samplers_init(void);
void ltt_samplers_exit(void);

/* ENODEV if it is to use a counter, and the machine has none that can interrupt. */
int ltt_sampler_start(struct ltt_sampler *sampler);
/* When it returns, no call of sample() is running. */
void ltt_sampler_stop(struct ltt_sampler *sampler);

#endif /* _LTT_SAMPLER_H */
