/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events are stamped with CLOCK_MONOTONIC, and a trace's metadata has one offset
 * that turns this into the time of day. That offset changes when the clock is
 * set or the machine is suspended, so the daemon watches for such steps.
 */
#ifndef LTTCTL_WALLCLOCK_H
#define LTTCTL_WALLCLOCK_H

#include "util.h"

/* The most that wallclock_env() writes. */
#define WALLCLOCK_ENV_SIZE	96

struct wallclock {
	int fd;			/* readable after a step; -1 if the kernel has no timerfd */
	int64_t offset;		/* the present one, in ns */
	int64_t measured;	/* the same as this process sees it, in its time namespace */
	int64_t step;		/* the size of the last step */
	u64 step_time;		/* when that was noticed; 0 if there has been none */
};

/* @metadata is that of a session which has just been created, or else NULL. */
void wallclock_open(struct wallclock *clock, const char *metadata);
void wallclock_close(struct wallclock *clock);

/* Look for a step. Call it whenever the daemon wakes. */
void wallclock_update(struct wallclock *clock);

/* Lines for a trace's env block, which say that the time of day last moved by @step. */
void wallclock_env(const struct wallclock *clock, int64_t step, char *env);

#endif
