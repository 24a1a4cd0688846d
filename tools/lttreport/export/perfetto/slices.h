/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What both Perfetto exports show on a thread's track: its calls, with its other states
 * inside and between them.
 */
#ifndef LTTREPORT_PERFETTO_SLICES_H
#define LTTREPORT_PERFETTO_SLICES_H

#include "report/fleet.h"

#define SLICES_NEEDS	(NEEDS_FILES | NEEDS_DEAD | NEEDS_OUTSIDE)

struct slice {
	const struct thread *thread;
	const char *category, *name;	/* never freed */
	u64 from, to;

	/* These are NULL for a state. */
	const struct call *call;
	const char *arguments;		/* escaped */
	const char *error;		/* also NULL for a call that did not fail */
};

/* A thread's slices come in order of time, each opened before those inside it and closed after. */
struct slice_writer {
	void (*open)(void *data, const struct slice *slice);
	void (*close)(void *data, const struct slice *slice);	/* may be NULL */
	void (*mark)(void *data, const char *text, u64 time);
	unsigned int omitted;		/* a bit for each state that gets no slice */
};

/* Dies if the trace lacks the events. */
void slices_check(const struct host *host);
void slices_watch(const struct host *host, const struct slice_writer *writer, void *data);

#endif /* LTTREPORT_PERFETTO_SLICES_H */
