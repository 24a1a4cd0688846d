/* SPDX-License-Identifier: GPL-2.0 */
/* The stalls of event loops: long stretches between one wait for events and the next. */
#ifndef LTTREPORT_LOOPS_H
#define LTTREPORT_LOOPS_H

#include "fleet.h"

/* It keeps the @limit longest, or all with 0. */
struct loops *loops_watch(struct host *host, unsigned int limit);
/* For each call of a real thread as it ends. @file may be NULL. */
void loops_call(struct loops *loops, const struct thread *thread, const struct call *call,
		const char *file);
/* The rows of a table, for the loops of several hosts. */
void loops_put(const GPtrArray *all, struct output *out, unsigned int limit);

#endif /* LTTREPORT_LOOPS_H */
