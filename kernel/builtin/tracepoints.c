// SPDX-License-Identifier: GPL-2.0
/* The tracepoints themselves, and their ftrace and perf events. */
#include "schema/values.h"

#define CREATE_TRACE_POINTS
#include <trace/events/ltt.h>

/* The tracer finds the others by name, and never fires them. */
EXPORT_TRACEPOINT_SYMBOL_GPL(ltt_mark);
/* IPv6 and unix sockets may be modules. */
EXPORT_TRACEPOINT_SYMBOL_GPL(net_send_to);
