/* SPDX-License-Identifier: GPL-2.0 */
/* When a session records stacks: at samples, at switches, and in chosen or slow syscalls. */
#ifndef _LTT_STACKS_H
#define _LTT_STACKS_H

#include "sampler.h"
#include "stopwatch.h"

struct ltt_channel;

struct ltt_stacks {
	struct ltt_channel *channel;
	struct stacks_cpu * __percpu *cpus;	/* NULL until there is a rule */
	struct ltt_symbols *symbols;
	unsigned long enabled;			/* a bit for each enum ltt_stack_cause */
	u32 depth;				/* 0 for the default */

	struct ltt_sampler sampler;
	bool at_switches, at_calls;
	struct ltt_syscall_set calls;
	struct ltt_stopwatch slow;
};

/* The bytes that adding this rule would allocate. */
u64 ltt_stacks_need(const struct ltt_stacks *stacks, const struct ltt_rule *rule);
int ltt_stacks_add(struct ltt_stacks *stacks, const struct ltt_rule *rule);
/* Takes those events out of the set for which there is no rule. */
void ltt_stacks_trim(const struct ltt_stacks *stacks, unsigned long *events);
void ltt_stacks_select(struct ltt_stacks *stacks, const unsigned long *events);
int ltt_stacks_start(struct ltt_stacks *stacks);
/* The caller goes on to wait for probes that are still running. */
void ltt_stacks_stop(struct ltt_stacks *stacks);
void ltt_stacks_destroy(struct ltt_stacks *stacks);

#endif /* _LTT_STACKS_H */
