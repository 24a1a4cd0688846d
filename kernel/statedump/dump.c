// SPDX-License-Identifier: GPL-2.0
/* Setting up a state dump. */
#include <linux/slab.h>

#include "dump.h"
#include "session/filter.h"
#include "threads.h"

static bool dump_is_wanted(const unsigned long *events)
{
	unsigned int i;

	for_each_set_bit(i, events, ltt_catalog.count)
		if (ltt_catalog.events[i]->flags & LTT_EVENT_STATEDUMP)
			return true;
	return false;
}

long ltt_dump_to_file(struct file *file, const unsigned long *events, u32 context,
		      struct ltt_filter *filter, struct ltt_symbols *symbols)
{
	struct ltt_dump *dump __free(kfree) = kzalloc(sizeof(*dump), GFP_KERNEL);

	if (!dump)
		return -ENOMEM;
	if (!dump_is_wanted(events))
		return 0;

	bitmap_copy(dump->enabled, events, LTT_EVENTS_MAX);
	dump->file = file;
	dump->symbols = symbols;
	dump->stream.context = context;
	dump->stream.filter = filter;
	dump->stream.gate.threads = filter ? filter->threads : NULL;
	return ltt_dump_run(dump, ltt_dump_system) ?: min_t(u64, dump->stream.events, INT_MAX);
}
