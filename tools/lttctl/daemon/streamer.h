/* SPDX-License-Identifier: GPL-2.0 */
/* Moving packets to disk as they fill: the work of any session but a flight recorder. */
#ifndef LTTCTL_STREAMER_H
#define LTTCTL_STREAMER_H

#include "batch.h"
#include "chunks.h"

struct streamer_cpu {
	bool drained;	/* in this pass */
	bool caught_up;	/* the last read found no packet */
	u64 backlog;	/* events lost in the present burst */
};

struct streamer {
	struct session *session;
	const struct options *options;
	struct trace trace;
	struct chunks chunks;
	struct streamer_cpu *cpus;
	struct batch batch;

	u64 dated;		/* when the trace took its offset of the time of day */
	u64 next_flush;		/* times; UINT64_MAX for never */
	u64 next_rotation;

	u64 earlier_events;	/* in finished chunks */
	u64 earlier_bytes;
	u64 last_state_bytes;	/* the best guess at the next dump's size */
	u64 last_stream_bytes;	/* of the CPUs, in the last finished chunk */
	u64 worst_backlog;
};

/* Returns once the state dump is written. Free the streamer even after a failure. */
int streamer_start(struct streamer *streamer, struct session *session,
		   const struct options *options, const struct dir *dir);
void streamer_free(struct streamer *streamer);

/* Do what is due. Call it on POLLIN, and at streamer_deadline(). */
int streamer_work(struct streamer *streamer);
u64 streamer_deadline(const struct streamer *streamer);

/* Write all that a stopped session holds; the second also completes the trace. */
int streamer_empty(struct streamer *streamer);
int streamer_finish(struct streamer *streamer);

/* Whether the state dumps leave less than half of --max-disk for the events. */
bool streamer_dumps_dominate(const struct streamer *streamer);

u64 streamer_events(const struct streamer *streamer);
u64 streamer_bytes(const struct streamer *streamer);

#endif
