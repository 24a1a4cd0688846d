// SPDX-License-Identifier: GPL-2.0
/* Lets a call site skip the preparing of arguments that no probe would record. */
#include <linux/ltt.h>

#include "compat.h"

bool ltt_is_wanted(const struct tracepoint *tracepoint)
{
	const struct tracepoint_func *probe;

	/* As a tracepoint does, to keep its probes and their data. */
	ltt_guard_tracepoint();
	probe = rcu_dereference_raw(tracepoint->funcs);
	if (!probe)
		return false;
	do {
		if (probe->prio > LTT_GATED_PRIO || !ltt_gate_is_shut(probe->data))
			return true;
	} while ((++probe)->func);
	return false;
}
LTT_EXPORT(ltt_is_wanted);
