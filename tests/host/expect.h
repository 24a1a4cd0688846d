/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace must hold, and the comparison with what it does. Any difference is fatal. */
#ifndef _HOST_EXPECT_H
#define _HOST_EXPECT_H

#include <uapi/linux/ltt.h>

struct range {
	u64 least, most;
};

/* The next event of a CPU or of the state dump, after @lost losses there. Takes @text. */
void expect_event(u32 stream, char *text, struct range time, struct range lost);
u64 expect_count(u32 stream);

/* Begin a file of @stream's, and return its number. Only a @snapshot may lack the start. */
u32 expect_file(u32 stream, bool snapshot);
/* Add @packet to it. Time may be missing between packets only at a loss or one of the @pauses. */
void expect_packet(const char *directory, u32 file, struct ltt_packet *packet, u64 pauses);
/* The stream had come this far when the file ended. */
void expect_end(u32 file, struct range events, struct range lost);

/* Decode the trace in @directory, unless that is NULL, and forget all. */
void expect_finish(const char *directory);

#endif /* _HOST_EXPECT_H */
