/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_ENTRIES_H
#define LTTREPORT_ENTRIES_H

#include "call_text.h"
#include "fleet.h"

/* An entry of the log. */
struct line {
	const char *kind;
	const char *frame;		/* around a remark, whose args are all of its text; else NULL */
	const struct thread *thread;	/* NULL for a gap or a mark */
	u64 time;
	const char *name, *abi;
	const char *args, *path;
	const struct call *call;
	bool has_ret;
	s64 ret;
	int error;
	u64 lost;			/* events, in a gap */
	const struct call_text *text;	/* NULL unless it is a call */
	const struct file *result;
	int global_pid;			/* of a result that is an id in another namespace */

	/* Only if the options ask for them, and else 0 or NULL. */
	u64 ip;
	const char *caller;
	char *const *stack;		/* the innermost first; NULL last */
};

/* Such an entry is extra: the call gets its own when it ends. */
static inline bool line_is_waiting(const struct line *line)
{
	return !strcmp(line->kind, "waiting");
}

enum detail {
	DETAIL_FULL,
	DETAIL_RAW,	/* each event's fields, as they were recorded */
	DETAIL_NONE,	/* only calls and exits, without arguments; it does not need NEEDS_FILES */
};

struct entries;

/* As a report's check(). */
const char *entries_check(const struct host *host);
/* Hands @take each entry of the threads and the window that the host's options select. */
struct entries *entries_watch(struct host *host, enum detail detail,
			      void (*take)(void *, const struct host *, const struct line *),
			      void *data);
/* Makes an entry, once, for each call that sleeps and began at least @least ns ago. */
void entries_announce_waiting(struct entries *entries, u64 least);

#endif /* LTTREPORT_ENTRIES_H */
