/* SPDX-License-Identifier: GPL-2.0 */
/* The states of each thread and CPU over time, and the gaps in which they are unknown. */
#ifndef LTTREPORT_VIEWER_SPANS_H
#define LTTREPORT_VIEWER_SPANS_H

#include "page.h"

/* It also counts the events, and makes the page merged when there are too many. */
struct spans *spans_watch(struct page *page);
/* Once the fleet has been read. Returns the length below which spans were merged, or 0. */
u64 spans_finish(const struct spans *spans);
u64 spans_events(const struct spans *spans);
/* When the first of a host's streams ends, or else the window. */
u64 spans_ending(const struct spans *spans, const struct host *host);

#endif /* LTTREPORT_VIEWER_SPANS_H */
