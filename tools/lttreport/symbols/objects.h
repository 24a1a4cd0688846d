/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a host's processes have mapped as code, and the places in them. */
#ifndef LTTREPORT_OBJECTS_H
#define LTTREPORT_OBJECTS_H

#include "binary.h"
#include "report/fleet.h"

struct object;

/* A place in the code. Each exists once and is never freed, so its address can be a key. */
struct site {
	const char *function;	/* interned; NULL if it is not known */
	const char *object;	/* interned: the file's name, or a word in brackets; or NULL */
	u64 offset;		/* in the function, or else in the file */
	bool kernel;
	struct frame_rule rule;

	struct binary *binary;	/* NULL if its file is not at hand */
	u64 address;		/* in that */
};

struct objects *objects_new(const struct host *host);
/* The file of a code_exec, a code_mmap or a statedump_code. */
struct object *objects_get(struct objects *objects, const struct event *event);
/* The first use of an object looks for its file, and makes a note if it cannot be used. */
const struct site *objects_locate(struct objects *objects, struct object *object, u64 offset);

/* "FILE:LINE", interned; or NULL. */
const char *site_source(const struct site *site);
/* Its function, or else the last part of its object's name in brackets. Not escaped. */
const char *site_label(const struct site *site);

#endif /* LTTREPORT_OBJECTS_H */
