/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel has, by name. The sources build on this. */
#ifndef _LTT_LOOKUP_H
#define _LTT_LOOKUP_H

#include <linux/tracepoint.h>

/* Whether the parameter "without" names this tracepoint or function. */
bool ltt_is_shunned(const char *name);

/* NULL if the kernel has none of that name, or it is shunned. */
struct tracepoint *ltt_kernel_tracepoint(const char *name);

/* @probe, or a compile error if it does not fit the tracepoint. */
#define ltt_probe_for(tp, probe)					\
	__builtin_choose_expr(sizeof((check_trace_callback_type_##tp(probe), 1)), \
			      probe, NULL)

#endif /* _LTT_LOOKUP_H */
