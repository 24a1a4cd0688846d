/* SPDX-License-Identifier: GPL-2.0 */
/* For the report "net": who is at each end of each pipe. */
#ifndef LTTREPORT_PIPES_H
#define LTTREPORT_PIPES_H

#include "fleet.h"
#include "model/access.h"

struct pipes *pipes_new(const struct host *host);
/* For each event, and for each read or write of a known file. */
void pipes_event(struct pipes *pipes, const struct thread *thread, const struct event *event);
void pipes_access(struct pipes *pipes, const struct access *access);
/* The rows of a table. */
void pipes_put(struct pipes *pipes, struct output *out);

#endif /* LTTREPORT_PIPES_H */
