/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source: where the tracepoints that probes attach to come from.
 *
 * A patched kernel has them all (probes/patched/). On a stock kernel the module
 * defines those that are missing, and fires them from hooks (probes/stock/).
 * One of the two is linked in, and nothing else in the tracer differs.
 */
#ifndef _LTT_SOURCE_H
#define _LTT_SOURCE_H

#include <linux/tracepoint.h>

int ltt_source_init(void);
void ltt_source_exit(void);

/* If there is none, *@why is LTT_EVENT_NEEDS_PATCHES or LTT_EVENT_NO_HOOK. */
struct tracepoint *ltt_source_find(const char *name, u32 *why);

/*
 * Call this after probes have come or gone. The source then hooks just what
 * the tracepoints with probes need. Only taking on more can fail.
 */
int ltt_source_update(void);

/*
 * A source that can miss an event has a tracepoint of this name, with one
 * argument, u64 missed. It fires in the thread whose event it would have been.
 */
#define LTT_SOURCE_MISS		"ltt_miss"

/* Whether that miss may have been an event of @tracepoint's. */
bool ltt_source_missed(u64 missed, const struct tracepoint *tracepoint);

#endif /* _LTT_SOURCE_H */
