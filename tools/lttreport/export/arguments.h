/* SPDX-License-Identifier: GPL-2.0 */
/*
 * LTTng gives a call's arguments at its entry, and ltt when it is done, any time
 * later. So they are gathered in a reading of their own, into a temporary file.
 */
#ifndef LTTREPORT_ARGUMENTS_H
#define LTTREPORT_ARGUMENTS_H

#include "model/model.h"

enum argument { ARG_FD, ARG_OTHER_FD, ARG_COUNT, ARG_FLAGS, ARG_COMMAND, NR_ARGUMENTS };

struct arguments {
	s64 values[NR_ARGUMENTS];	/* -1 where not known, but flags are 0 */
	const char *filename;
};

struct spool;

/* Gathers the arguments of the calls that @wanted is true of. */
struct spool *spool_gather(struct trace *trace, bool (*wanted)(const struct syscall *));
/* Those of the next such call, in the order of the entry events. */
void spool_next(struct spool *spool, struct arguments *arguments);
/* A file's flags do not show close-on-exec, but a later exec does. */
bool spool_closed_by_exec(struct spool *spool, int fd, const char *path);
void spool_free(struct spool *spool);

#endif /* LTTREPORT_ARGUMENTS_H */
