/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Cycles of threads that wait for each other, and what each blocked call waits on.
 *
 * Both are worked out at the end of the window. Deadlocks are also looked for whenever a signal
 * may be waking a blocked thread, since that is how most recordings of one end.
 */
#ifndef LTTREPORT_DEADLOCKS_H
#define LTTREPORT_DEADLOCKS_H

#include "locks.h"

/* It must see each event before @locks does. */
struct deadlocks *deadlocks_watch(struct host *host, const struct locks *locks);
/* Once the window has ended: what @thread's call was waiting on then, or NULL. Not escaped. */
const char *deadlocks_wait_of(struct deadlocks *deadlocks, const struct thread *thread,
			      bool *inferred);
/* The rows of a table. */
void deadlocks_put(struct deadlocks *deadlocks, struct output *out);

/* The values "waits_on" and "inferred" of a row. @text may be NULL. */
void put_wait(struct output *out, const char *heading, const char *text, bool inferred);

#endif /* LTTREPORT_DEADLOCKS_H */
