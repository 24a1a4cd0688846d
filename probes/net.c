// SPDX-License-Identifier: GPL-2.0
/* The events of net.h. */
#include "probe.h"
#include "net.h"

struct ltt_event *const ltt_net_events[] = {
	&ltt_event_net_send,
	&ltt_event_net_recv,
	NULL
};
