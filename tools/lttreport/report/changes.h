/* SPDX-License-Identifier: GPL-2.0 */
/* What the log remarks on beside the calls: changes to a thread or to the system. */
#ifndef LTTREPORT_CHANGES_H
#define LTTREPORT_CHANGES_H

#include "model/model.h"

struct change {
	const char *kind;
	struct thread *thread;	/* whom it concerns */
	char *text;		/* safe to print; for g_free() */
	int error;
};

/* From an observer. False if the event changes nothing worth a line. */
bool change_describe(struct change *change, struct model *model, struct thread *thread,
		     const struct event *event);

#endif /* LTTREPORT_CHANGES_H */
