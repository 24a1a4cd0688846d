// SPDX-License-Identifier: GPL-2.0
/* The events of our own tracepoints, made from the lists in instrumentation/. */
#include "probe.h"

#undef LTT_EVENT
#define LTT_EVENT(name, scope, description, proto, args, ...)		\
	__LTT_PROBE(name, name, FLAGS_OF_##scope, scope, description,	\
		    PARAMS(proto), PARAMS(args), __VA_ARGS__)
#include <trace/events/ltt/all.h>

#undef LTT_EVENT
#define LTT_EVENT(name, ...)	(&ltt_event_##name),
struct ltt_event *const ltt_site_events[] = {
#include <trace/events/ltt/all.h>
	NULL
};
