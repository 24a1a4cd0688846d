/* SPDX-License-Identifier: GPL-2.0 */
/* Each call with all that 'log' and 'stalls' know of it, the wake-ups, and the log's remarks. */
#ifndef LTTREPORT_VIEWER_CALLS_H
#define LTTREPORT_VIEWER_CALLS_H

#include "page.h"
#include "symbols/resolver.h"

struct calls *calls_new(struct page *page);
/* @stalls is the host's part of stalls_report. It and @resolver may be NULL. */
void calls_watch(struct calls *calls, struct host *host, void *stalls, struct resolver *resolver);
/* Once the fleet has been read. Returns the length below which calls were left out, or 0. */
u64 calls_finish(struct calls *calls);

#endif /* LTTREPORT_VIEWER_CALLS_H */
