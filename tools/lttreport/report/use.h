/* SPDX-License-Identifier: GPL-2.0 */
/* What an access to a file adds to the counts and the sets of 'files'. */
#ifndef LTTREPORT_USE_H
#define LTTREPORT_USE_H

#include "model/access.h"

enum set { SET_READ, SET_WRITTEN, SET_REMOVED, SET_ATTRIBUTES, SET_NOT_FOUND, NR_SETS };

struct use {
	enum { USE_UNCOUNTED, USE_OPEN, USE_READ, USE_WRITE } kind;
	u64 bytes;
	bool failed;		/* only a read or a write is counted then */
	unsigned int sets;	/* as bits; they hold only for a name that belongs in sets */
};

struct use use_of(const struct machine *machine, const struct access *access);
/* Pipes, sockets and files known only by number have no place in a set. */
bool use_belongs_in_sets(const char *name);

/* Whether the file is charged with the time of @call. That of io_submit belongs to no one file. */
static inline bool use_takes_time(const struct call *call)
{
	return call->active && call->syscall && strncmp(call->syscall->name, "io_", 3);
}

#endif /* LTTREPORT_USE_H */
