/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_TRACE_H
#define LTTREPORT_TRACE_H

#include "chunk.h"
#include "event.h"

/* What is known of a trace before its events are read. */
struct trace {
	const char *path;
	const char *host;	/* unlike that of any other trace being read */
	GPtrArray *chunks;	/* in order of time */
	bool lttng;
	enum dialect dialect;
	const char *machine;	/* as from uname; "" if the trace does not say */
	const char *abi;

	u64 begin, end;		/* by its clock, as all times here are */
	s64 epoch;		/* ns since 1970 when that clock read 0 */
	u64 bytes;
	u64 events;		/* 0 for LTTng, whose packets do not say */
	u64 lost;		/* for LTTng, known only once it has been read */
	u64 lost_packets;
	u64 overwritten;	/* events, in a flight recorder */
	bool paused;		/* some CPU has a gap */
	char *incomplete;	/* why, or NULL */
	GArray *silent_cpus;	/* those whose stream is missing or empty */

	bool has[NR_EVENT_TYPES];	/* recorded from start to end */
	bool has_dump;
	bool flight, filter_tasks, filter_syscalls;
	int consumer_pid;
};

/* Fills in all that traces_find() did not. */
void trace_inspect(struct trace *trace);
/* Puts its times on a clock that read 0 at @epoch, which is no later than its own did. */
void trace_set_epoch(struct trace *trace, s64 epoch);
void trace_free(struct trace *trace);
/*
 * Opens chunk number *@next, and moves that on. LTTng's chunks come all at
 * once: only libbabeltrace2 can tell whether one's packets continue another's.
 */
struct source *trace_open_chunks(const struct trace *trace, unsigned int *next);
const char *trace_env(const struct trace *trace, const char *key);

#endif /* LTTREPORT_TRACE_H */
