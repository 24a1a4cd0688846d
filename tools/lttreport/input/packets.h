/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_PACKETS_H
#define LTTREPORT_PACKETS_H

#include <linux/ltt.h>

#include "util.h"

/* What the headers in one of ltt's stream files say. */
struct packets {
	u64 size;		/* of the file */
	u64 whole;		/* bytes of whole packets at its start */
	u64 last;		/* the offset of the last of those */
	const char *damage;	/* what follows them, or NULL if nothing does */
	u64 count, events, lost;
	u64 begin, end;
	bool gaps;		/* its packets do not tile its time */
};

void packets_scan(const char *path, struct packets *packets);

/* Between the trace's byte order and ours; it is its own inverse. */
void packet_swap(struct ltt_packet *packet);
bool packet_is_foreign(const struct ltt_packet *packet);

#endif /* LTTREPORT_PACKETS_H */
