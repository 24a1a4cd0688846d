/* SPDX-License-Identifier: GPL-2.0 */
/* A walk over the packets of a stream's file, plain or compressed, past any damage. */
#ifndef LTTREPORT_PACKETS_H
#define LTTREPORT_PACKETS_H

#include "checksums.h"
#include "decode.h"
#include "mapped.h"

struct packet {
	struct ltt_packet header;	/* in our byte order */
	struct ltt_packet raw;		/* in the file's */
	bool has_checksum;
	u64 offset, events, end;	/* in the file */
};

/* Bytes that lie where a packet should begin. */
struct skipped {
	const char *damage;	/* what they look like, or NULL if there are none */
	u64 offset;
	bool is_torn;		/* they are the start of @torn, which the file's end cuts short */
	struct packet torn;
};

struct packets {
	struct mapped_file *file;
	const struct checksums *checksums;
	struct packet packet;	/* the current one; all 0 before the first */
	struct skipped skipped;	/* before it, or after the last */
	u8 *buffer;		/* for its events, if they are compressed */
	size_t capacity;
};

void packets_begin(struct packets *packets, struct mapped_file *file,
		   const struct checksums *checksums);
/* Goes to the next packet whose header can be believed. False after the last. */
bool packets_next(struct packets *packets);
void packets_end(struct packets *packets);

/*
 * Sets @decoder to the current packet's events, which last until the walk goes on.
 * Returns NULL, or why they cannot be believed.
 */
const char *packets_open(struct packets *packets, const struct layout *layout,
			 struct decoder *decoder);

/* What the headers of a whole file say. */
struct summary {
	u64 count, events, lost;
	u64 bytes;		/* when they are not compressed */
	u64 unchecked;		/* packets without a checksum */
	u64 begin, end;
	u64 first_gap;		/* when its packets cease to tile its time; 0 if they do not */
	bool skipped;		/* some bytes are no packet */
	bool torn;		/* or only the last packet is cut short */
};

void packets_sum_up(struct mapped_file *file, const struct checksums *checksums,
		    struct summary *summary);

#endif /* LTTREPORT_PACKETS_H */
