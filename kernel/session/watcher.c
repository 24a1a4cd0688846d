// SPDX-License-Identifier: GPL-2.0
/* Attaching lists of watchers. */
#include "source.h"
#include "watcher.h"

static struct tracepoint *tracepoint_of(const struct ltt_watcher *watcher)
{
	u32 why;

	return ltt_source_find(watcher->tracepoint_name, &why);
}

/* Most run before the probes that record, which may depend on their work. */
static int watcher_attach(const struct ltt_watcher *watcher, void *data)
{
	struct tracepoint *tracepoint = tracepoint_of(watcher);

	if (!tracepoint)
		return -EOPNOTSUPP;
	return tracepoint_probe_register_prio(tracepoint, watcher->probe, data,
					      watcher->late ? INT_MIN :
					      TRACEPOINT_DEFAULT_PRIO + 1);
}

static void watcher_detach(const struct ltt_watcher *watcher, void *data)
{
	tracepoint_probe_unregister(tracepoint_of(watcher), watcher->probe, data);
}

int ltt_watchers_attach(const struct ltt_watcher *watchers, void *data)
{
	const struct ltt_watcher *watcher;
	int err;

	for (watcher = watchers; watcher->probe; watcher++) {
		err = watcher_attach(watcher, data);
		if (err)
			goto err_detach;
	}
	return 0;

err_detach:
	while (watcher-- > watchers)
		watcher_detach(watcher, data);
	tracepoint_synchronize_unregister();
	return err;
}

void ltt_watchers_detach(const struct ltt_watcher *watchers, void *data)
{
	for (; watchers->probe; watchers++)
		watcher_detach(watchers, data);
}
