/* SPDX-License-Identifier: GPL-2.0 */
/* The command line of "ltt trace", which follows strace's. */
#ifndef LTT_TRACE_HABITS_H
#define LTT_TRACE_HABITS_H

#include "options.h"

struct habits {
	struct options options;	/* those that lttreport has too */
	GPtrArray *request;	/* for lttctl */
	char **command;		/* or NULL */
	GArray *attached;	/* the ids of -p */
	GArray *hidden;		/* those of --hide */
	bool follow, all, append;
	bool lines, summary;
};

/* Exits after --help. */
void habits_parse(struct habits *habits, int argc, char **argv);

#endif /* LTT_TRACE_HABITS_H */
