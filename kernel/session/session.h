/* SPDX-License-Identifier: GPL-2.0 */
/* A session: a choice of events and tasks, and the channel that they go to. */
#ifndef _LTT_SESSION_H
#define _LTT_SESSION_H

#include <linux/mutex.h>

#include "buffer/channel.h"
#include "stacks.h"
#include "trigger.h"

struct ltt_session {
	struct ltt_config config;
	struct ltt_channel channel;
	u64 memory;			/* charged against the limit */

	/* Held for all that follows, to control the channel, and to read a flight recorder. */
	struct mutex lock;
	bool running;
	enum ltt_variant variant;	/* of its probes; chosen at each start */
	pid_t consumer;
	s64 epoch_offset;		/* CLOCK_REALTIME - CLOCK_MONOTONIC */
	u64 boot_began;			/* see boot.c; 0 in other sessions */
	DECLARE_BITMAP(enabled, LTT_EVENTS_MAX);
	DECLARE_BITMAP(throughout, LTT_EVENTS_MAX);	/* enabled ever since the start */
	DECLARE_BITMAP(attached, LTT_EVENTS_MAX);
	u32 bundled;			/* those of them that a bundle's probe writes */
	struct tracepoint *misses;	/* the source's, while we have a probe on it */

	/* These are fixed once there is metadata, which the first start makes. */
	u32 syscall_bias;
	struct ltt_filter *filter;
	struct ltt_triggers triggers;
	struct ltt_stacks stacks;

	char *metadata;
	size_t metadata_size;
	struct list_head crash_index;
};

struct ltt_session *ltt_session_create(const struct ltt_config *config, pid_t consumer);
void ltt_session_destroy(struct ltt_session *session);
void ltt_sessions_describe(struct ltt_info *info);

/* With the session's lock held. */
int ltt_session_hand_over(struct ltt_session *session, pid_t consumer);
int ltt_session_add_rule(struct ltt_session *session, const struct ltt_rule *rule);
int ltt_session_set_events(struct ltt_session *session, const unsigned long *events);
int ltt_session_start(struct ltt_session *session);
int ltt_session_stop(struct ltt_session *session);

/* Without it, so that the buffers can be drained meanwhile. */
long ltt_session_dump(struct ltt_session *session, struct file *file);

#endif /* _LTT_SESSION_H */
