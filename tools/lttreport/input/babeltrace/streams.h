/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_BABELTRACE_STREAMS_H
#define LTTREPORT_BABELTRACE_STREAMS_H

#include "input/stream.h"
#include "source.h"

/* Adds a stream for each of @source's. The last of them to be closed closes @source. */
void babeltrace_streams_open(struct trace *trace, struct source *source, GPtrArray *streams);

#endif /* LTTREPORT_BABELTRACE_STREAMS_H */
