/* SPDX-License-Identifier: GPL-2.0 */
/* A watcher is a probe that records nothing, as filters and triggers have. */
#ifndef _LTT_WATCHER_H
#define _LTT_WATCHER_H

#include "lookup.h"

/* A list of them ends with an empty one. */
struct ltt_watcher {
	const char *tracepoint_name;
	void *probe;
	bool late;		/* it runs after the probes that record, and not before */
};

#define LTT_WATCHER(tp, probe)	{ #tp, ltt_probe_for(tp, probe) }
#define LTT_LATE_WATCHER(tp, probe)	{ #tp, ltt_probe_for(tp, probe), true }

/* The caller goes on to call ltt_source_update(). */
int ltt_watchers_attach(const struct ltt_watcher *watchers, void *data);
void ltt_watchers_detach(const struct ltt_watcher *watchers, void *data);

#endif /* _LTT_WATCHER_H */
