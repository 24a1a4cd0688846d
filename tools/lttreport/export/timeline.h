/* SPDX-License-Identifier: GPL-2.0 */
/* The states of each CPU and thread over time, in bounded memory. */
#ifndef LTTREPORT_TIMELINE_H
#define LTTREPORT_TIMELINE_H

#include "report/report.h"

#define STATE_MIXED	(-1)

/* A track's segments follow one another with no hole. */
struct segment {
	u64 length;
	int state;
	const char *label;	/* a CPU's thread, or a thread's syscall; interned, or NULL */
	float in[NR_STATES];	/* ns */
};

struct track {
	const struct host *host;
	const struct thread *thread;	/* NULL for a CPU */
	unsigned int cpu;
	u64 begin;
	GArray *segments;
};

struct timeline {
	const struct fleet *fleet;
	GPtrArray *tracks;
	u64 quantum;			/* neighbours that fit in this are merged */
	size_t nr_segments, budget;
};

struct timeline *timeline_start(const struct fleet *fleet);
/* For each host its CPUs, then those of the @limit busiest selected threads, by birth. */
GPtrArray *timeline_tracks(const struct timeline *timeline, unsigned int limit);
/* Safe to print. */
void track_name(GString *out, const struct track *track);
const char *state_colour(enum state state);

#endif /* LTTREPORT_TIMELINE_H */
