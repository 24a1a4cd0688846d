/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_PACKETS_H
#define LTTREPORT_PACKETS_H

#include <linux/ltt.h>

#include "util.h"

/* What the headers in one of ltt's stream files say. */
struct packets {
	u64 size;		/* of the file */
	u64 whole;		/* bytes of whole packets at its start */
	const char *damage;	/* what follows them, or NULL if nothing does */
	u64 count, events, lost;
	u64 begin, end;
	bool gaps;		/* its packets do not tile its time */
};

void packets_scan(const char *path, struct packets *packets);

/* Why @packet cannot be the one at packets->whole, or NULL. It may yet be cut short. */
const char *packets_check(const struct packets *packets, const struct ltt_packet *packet);
void packets_add(struct packets *packets, const struct ltt_packet *packet);

static inline u64 packet_bytes(const struct ltt_packet *packet)
{
	return packet->packet_size / 8;
}

/* Brings a header from the trace's byte order into ours. True if they differ. */
bool packet_load(struct ltt_packet *packet);
void packet_swap(struct ltt_packet *packet);

#endif /* LTTREPORT_PACKETS_H */
