/* SPDX-License-Identifier: GPL-2.0 */
/* A profile: each distinct stack of each thread name, and the time that it stands for. */
#ifndef LTTREPORT_PROFILE_H
#define LTTREPORT_PROFILE_H

#include "symbols/resolver.h"

struct stack {
	u64 time;
	u64 count;			/* of samples, or of the spans that make up the time */
	const struct host *host;
	const char *comm;		/* interned */
	size_t depth;
	const struct site *frames[];	/* the innermost first */
};

struct profile {
	struct fleet *fleet;
	bool off_cpu;
	GPtrArray *stacks;		/* none has a time of 0 */
	u64 time, count;
	GPtrArray *gatherers;		/* one for each host */

	/* If set, this is told of each sample or wait as it is counted. @thread may be NULL. */
	void (*take)(void *data, const struct thread *thread, const struct stack *stack, u64 begin,
		     u64 time);
	void *data;
};

/* Reads the traces. Dies if one has no stacks of the kind that the options ask for. */
struct profile *profile_read(const struct options *options);

/* The steps of that, for those who read the fleet themselves. */
struct profile *profile_new(struct fleet *fleet, bool off_cpu);
bool profile_is_possible(const struct profile *profile, const struct host *host);
void profile_watch(struct profile *profile, struct host *host, struct resolver *resolver);
void profile_finish(const struct profile *profile);

/* A frame's name in a flame graph, interned. With @lines it has the source line too. */
const char *profile_label(const struct site *site, bool lines);

/* A stack by the names of its frames. */
struct folded {
	u64 time, count;
	GPtrArray *labels;		/* interned: the thread's name, then the outermost frame */
	const struct stack *example;
};

/* Joins the stacks that read the same, and sorts them by their names. */
GArray *profile_fold(const struct profile *profile);

#endif /* LTTREPORT_PROFILE_H */
