/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_TRACE_H
#define LTTREPORT_TRACE_H

#include "chunk.h"
#include "event.h"

/* Whether the traced kernel could give an event, and if not, why. */
enum availability { EVENT_AVAILABLE, EVENT_NEEDS_PATCHES, EVENT_WITHOUT_HOOK, NR_AVAILABILITIES };

/* From @begin on, the time of day is the trace's clock plus its epoch plus @step. */
struct era {
	u64 begin;
	s64 step;
};

enum dialect {
	DIALECT_LTT,
	DIALECT_LTTNG,
	DIALECT_BRIDGE,		/* LTTng with our syscall pair, beside which its own is ignored */
};

/* What is known of a trace before its events are read. */
struct trace {
	const char *path;
	const char *host;	/* unlike that of any other trace being read */
	GPtrArray *chunks;	/* in order of time */
	struct tap *tap;	/* the running session that it is read from, or NULL */
	bool lttng;
	enum dialect dialect;
	const char *machine;	/* as from uname; "" if the trace does not say */
	const char *abi;
	bool narrow;		/* the registers of that ABI have 32 bits */

	/* By its clock, as all times here are. A live trace ends at MAX_TIME - 1 until it stops. */
	u64 begin, end;
	s64 epoch;		/* ns since 1970 when that clock read 0 */
	u64 shift;		/* from the clock in its files to that one */
	GArray *eras;		/* in order of time; empty if the time of day never moved */
	u64 bytes;
	u64 events;		/* 0 for LTTng, whose packets do not say */
	u64 lost;		/* for LTTng, known only once it has been read */
	u64 lost_packets;
	u64 overwritten;	/* events, in a flight recorder */
	bool paused;		/* some CPU has a gap */
	char *incomplete;	/* why, or NULL */
	GPtrArray *notes;	/* for the user, on what was found beside the trace */
	GHashTable *damage;	/* a text for each damaged place met so far */
	GPtrArray *first_damage;	/* the first few of those */
	u64 seamless_until;	/* from its dump up to here, it misses nothing; or 0 */
	GArray *silent_cpus;	/* those whose stream is missing or empty */

	bool has[NR_EVENT_TYPES];	/* recorded from start to end */
	enum availability availability[NR_EVENT_TYPES];
	bool stock;			/* the kernel did not have ltt's patches */
	bool has_dump;
	bool exact_packets;	/* each says who was running, and covers just the time recorded */
	bool flight, filter_tasks, filter_syscalls;
	int consumer_pid;
	u64 syscall_bias;	/* the ns of a syscall that lie outside its events; 0 if unknown */
};

/* These keep the first reason, and count each place once. */
void trace_set_incomplete(struct trace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);
void trace_note_damage(struct trace *trace, const char *path, const char *damage, u64 offset);
void trace_note(struct trace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline bool trace_is_complete(const struct trace *trace)
{
	return !trace->incomplete && !trace->first_damage->len;
}

/* The size in bytes beyond which an index would save too little; 0 if any would. */
u64 trace_index_limit(const struct trace *trace);

/* Puts its times on a clock that read 0 at @epoch, which is no later than its own did. */
void trace_set_epoch(struct trace *trace, s64 epoch);
/* In ns since 1970. */
s64 trace_time_of_day(const struct trace *trace, u64 time);
/* @path and @host are not copied. */
struct trace *trace_new(const char *path, const char *host);
void trace_free(struct trace *trace);
const char *trace_env(const struct trace *trace, const char *key);

/* Whether the kernel could not give this event, as opposed to the user not choosing it. */
static inline bool trace_unavailable(const struct trace *trace, enum event_type type)
{
	return trace->availability[type] != EVENT_AVAILABLE;
}

#endif /* LTTREPORT_TRACE_H */
