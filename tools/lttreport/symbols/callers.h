/* SPDX-License-Identifier: GPL-2.0 */
/* For the log: from where in its program each call was made. */
#ifndef LTTREPORT_CALLERS_H
#define LTTREPORT_CALLERS_H

#include "report/entries.h"
#include "resolver.h"

/* Dies if the trace lacks what the options ask for. */
struct callers *callers_watch(struct host *host, struct resolver *resolver);
/* Sets the caller and the stack of @line. They last until the next call. */
void callers_describe(struct callers *callers, struct line *line);

#endif /* LTTREPORT_CALLERS_H */
