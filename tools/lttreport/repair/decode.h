/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_DECODE_H
#define LTTREPORT_DECODE_H

#include "util.h"

/* How far the decoder got. */
struct decoded {
	bool opened;		/* it understood the metadata */
	u64 sound;		/* bytes of packets that hold just what their headers say */
	u64 count;		/* events in the last packet that it began */
	u64 last_id, last_time;	/* of the last of those */
};

/*
 * @packets are whole, with headers that have been checked. @bench is a
 * directory that holds only the metadata.
 */
struct decoded decode(const char *bench, const u8 *packets, size_t size);

#endif /* LTTREPORT_DECODE_H */
