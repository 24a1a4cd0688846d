// SPDX-License-Identifier: GPL-2.0
/* The source on a patched kernel, which has every tracepoint and misses nothing. */
#include <uapi/linux/ltt.h>

#include "session/lookup.h"
#include "session/source.h"

int __init ltt_source_init(void)
{
	return 0;
}

void ltt_source_exit(void)
{
}

struct tracepoint *ltt_source_find(const char *name, u32 *why)
{
	*why = LTT_EVENT_NO_HOOK;
	return ltt_kernel_tracepoint(name);
}

int ltt_source_update(void)
{
	return 0;
}

bool ltt_source_missed(u64 missed, const struct tracepoint *tracepoint)
{
	return false;
}
