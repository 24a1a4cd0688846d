/* SPDX-License-Identifier: GPL-2.0 */
/* From the addresses in a host's events to functions, and from a stack event to its frames. */
#ifndef LTTREPORT_RESOLVER_H
#define LTTREPORT_RESOLVER_H

#include "objects.h"

/* The model must have these, since a mapping that is made at any time may matter. */
#define RESOLVER_NEEDS	(NEEDS_FILES | NEEDS_OUTSIDE)

/* It stands for the outer frames of a stack, where they are not known. */
extern const struct site site_cut;

/* This reads ahead in the trace, and then watches the model. */
struct resolver *resolver_new(struct host *host);

/* Where the instruction before @ip lies, in @thread's process as it is now; or NULL. */
const struct site *resolver_locate(struct resolver *resolver, const struct thread *thread, u64 ip);
/* Sets @frames to the sites of a stack event, the innermost first. */
void resolver_unwind(struct resolver *resolver, const struct event *event, GPtrArray *frames);

#endif /* LTTREPORT_RESOLVER_H */
