/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_FLIGHT_H
#define LTTCTL_FLIGHT_H

#include "session.h"
#include "trace.h"

/*
 * Write what a flight recorder holds, running or not, and a state dump, to a
 * trace that has been begun; and end it. @trigger, the cause, may be NULL.
 * With @stop, the session is stopped at the moment that the trace ends.
 */
int flight_save(struct session *session, struct trace *trace, const struct ltt_trigger *trigger,
		bool stop, u64 *overwritten);

#endif
