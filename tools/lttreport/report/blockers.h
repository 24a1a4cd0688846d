/* SPDX-License-Identifier: GPL-2.0 */
/* What each sleeping call waits on at this moment, and who could end its wait. */
#ifndef LTTREPORT_BLOCKERS_H
#define LTTREPORT_BLOCKERS_H

#include "locks.h"

struct blocker {
	struct thread *waiter;
	char *text;		/* not escaped */
	bool inferred;
	GPtrArray *threads;	/* of the others, those that could end the wait */
	bool closed;		/* no one and nothing else could, but for a signal */
};

/* In order of tid, for each call of which something is known. The model must track files. */
GPtrArray *blockers_find(const struct host *host, const struct locks *locks);

#endif /* LTTREPORT_BLOCKERS_H */
