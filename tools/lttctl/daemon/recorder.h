/* SPDX-License-Identifier: GPL-2.0 */
/* A session and its output: what the daemon's requests and timers act on. */
#ifndef LTTCTL_RECORDER_H
#define LTTCTL_RECORDER_H

#include <poll.h>

#include "control.h"
#include "streamer.h"

struct rate_sample {
	u64 time;
	u64 events;
};

struct recorder {
	const struct options *options;
	struct dir dir;
	struct session session;
	struct streamer streamer;
	struct trace flight;		/* in place of the streamer; holds metadata until stop */
	struct status status;

	u64 start_time;
	struct rate_sample samples[2];	/* the older first */
	u64 next_trigger;		/* none is heeded before this time */
	u32 last_snapshot;		/* the number in its name */
};

int recorder_start(struct recorder *recorder, const struct options *options);

/* What to wait for, and until when, before calling recorder_work(). */
u64 recorder_wait(const struct recorder *recorder, struct pollfd *poll);
void recorder_work(struct recorder *recorder);

/* Complete the trace and release the session, whatever the result. */
int recorder_stop(struct recorder *recorder);

int recorder_set_running(struct recorder *recorder, bool running);
int recorder_change_events(struct recorder *recorder, const struct ltt_event_set *events,
			   bool enable);

/* Without a directory, the snapshot goes below the session's own. */
int recorder_snapshot(struct recorder *recorder, const struct dir *dir, struct written *written);

const struct status *recorder_status(struct recorder *recorder);

#endif
