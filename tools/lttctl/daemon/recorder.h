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
	char warning[ERROR_SIZE];	/* what the user should know, short of a failure */

	u64 start_time;
	struct rate_sample samples[2];	/* the older first */
	u64 next_trigger;		/* none is heeded before this time */
	u32 last_snapshot;		/* the number in its name */
	bool unsaved;			/* a stop failed, and left the flight recorder paused */
	bool rescued;			/* and a snapshot has been taken since */
};

int recorder_start(struct recorder *recorder, const struct options *options);

/* What to wait for, and until when, before calling recorder_work(). */
u64 recorder_wait(const struct recorder *recorder, struct pollfd *poll, int *clock_fd);
void recorder_work(struct recorder *recorder);

/* Notice what others have done to the output. A streaming session fails if it is gone. */
void recorder_check_output(struct recorder *recorder);

/*
 * Complete the trace and release the session. A flight recorder that cannot be
 * saved is kept instead, with recorder->unsaved set, unless @force.
 */
int recorder_stop(struct recorder *recorder, bool force);

int recorder_set_running(struct recorder *recorder, bool running);
int recorder_change_events(struct recorder *recorder, const struct ltt_event_set *events,
			   bool enable);

/* Without a directory, the snapshot goes below the session's own. */
int recorder_snapshot(struct recorder *recorder, const struct dir *dir, struct written *written);

const struct status *recorder_status(struct recorder *recorder);

#endif
