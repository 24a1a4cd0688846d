/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For each thread, the chain of steps that decided when it got to where it is.
 *
 * A thread's chain grows as it runs or waits for a CPU. When another thread wakes it, its sleep
 * took as long as the waker did, so it drops its own chain and goes on from the waker's. Chains
 * share their earlier steps, and a step is freed when no chain leads to it.
 *
 *   make runs <- cc runs <- cc waits for the disk <- cc runs <- make runs    make's chain
 *            ^-- as runs                                                     as's chain
 */
#ifndef LTTREPORT_CHAIN_H
#define LTTREPORT_CHAIN_H

#include "model/model.h"

enum activity { ACTIVITY_RUNNING, ACTIVITY_RUNNABLE, ACTIVITY_BLOCKED, ACTIVITY_UNKNOWN };

/* It lasts from the end of the one before, or from the start of the window. */
struct step {
	struct step *before;
	u64 end;
	const struct thread *thread;	/* NULL if nothing is known */
	const struct thread *rival;	/* who had the CPU while it was runnable, or NULL */
	const struct syscall *call;	/* in which it was blocked, or NULL */
	const char *cause;		/* interned: what ended that or held it back, or NULL */
	u32 references;
	u8 activity;
	bool inferred;			/* that it follows from the step before, or the rival */
};

struct chains;

/* The model needs NEEDS_DEAD and NEEDS_OUTSIDE. */
struct chains *chains_watch(struct model *model);
/*
 * In a long queue, each wait for a CPU makes a step for each of many rivals. After so many of
 * those in all, steps have no rival. The second function says from when, or gives 0.
 */
void chains_limit_rivals(struct chains *chains, u64 turns);
u64 chains_rivals_ended(const struct chains *chains);
/* The last step of @thread's chain, or NULL. */
const struct step *chain_of(const struct chains *chains, const struct thread *thread);

#endif /* LTTREPORT_CHAIN_H */
