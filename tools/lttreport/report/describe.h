/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_DESCRIBE_H
#define LTTREPORT_DESCRIBE_H

#include "model/model.h"

/* How well an event speaks for the call that it occurs in. */
enum rank {
	RANK_NONE,
	RANK_REGISTERS,
	RANK_INCIDENTAL,	/* may be a side effect, as a close is of dup2 */
	RANK_MAIN,
};

struct description {
	GString *args;		/* safe to print */
	GString *path;		/* the first file in them, as it is */
};

enum rank describe_type_rank(enum event_type type);
enum rank describe_rank(const struct event *event);
/* False for a side effect that would pass for the call's arguments, such as a close in dup2. */
bool describes_call(const struct event *event, const struct syscall *syscall);
/* Replaces @description with the event as a syscall's arguments. */
void describe(struct description *description, struct model *model, struct thread *thread,
	      const struct event *event);
/* The result that the event itself gives, if it does. */
bool describe_result(const struct event *event, s64 *ret);

#endif /* LTTREPORT_DESCRIBE_H */
