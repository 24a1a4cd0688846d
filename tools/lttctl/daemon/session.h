/* SPDX-License-Identifier: GPL-2.0 */
/* A session in the kernel: its ioctls, with errors that make sense to a user. */
#ifndef LTTCTL_SESSION_H
#define LTTCTL_SESSION_H

#include "options.h"
#include "wallclock.h"

struct session {
	struct device device;
	struct ltt_config config;
	bool running;
	char *metadata;			/* from the first start on */
	struct wallclock clock;		/* likewise */
	struct ltt_packet *packet;	/* the one last read */
};

static inline u32 session_cpus(const struct session *session)
{
	return session->device.info.nr_cpus;
}

static inline bool session_is_flight(const struct session *session)
{
	return session->config.flags & LTT_SESSION_FLIGHT;
}

/* Create or adopt a session, and leave it running. Close it even after a failure. */
int session_open(struct session *session, const struct options *options);
/* The first half of that: a new session has its filters and events, and has not started. */
int session_prepare(struct session *session, const struct options *options);
void session_close(struct session *session);

/* Give the metadata the present offset of the time of day, for a trace that begins now. */
int session_date_metadata(struct session *session);

int session_set_running(struct session *session, bool running);
int session_get_events(const struct session *session, struct ltt_event_set *events);
int session_set_events(struct session *session, const struct ltt_event_set *events);
int session_flush(const struct session *session, unsigned long flags);
int session_stats(const struct session *session, u32 cpu, struct ltt_stats *stats);
bool session_has_slow_clock(const struct session *session);

/* Returns 1 with @packet filled, 0 if there is no such packet, or -1. */
int session_read_into(const struct session *session, struct ltt_packet *packet, u32 cpu, u64 seq);

static inline int session_read(struct session *session, u32 cpu, u64 seq)
{
	return session_read_into(session, session->packet, cpu, seq);
}

/* The same for just the header of the oldest packet, which stays unread; if the kernel can. */
int session_peek(const struct session *session, struct ltt_packet *header, u32 cpu);

static inline bool session_can_save(const struct session *session)
{
	return session->device.info.version >= 2;
}

/* A CPU's buffer, or NULL. The session lasts until it has been unmapped. */
const char *session_map(const struct session *session, u32 cpu);
void session_unmap(const struct session *session, const char *buffer);

/* Returns the number of events, or -errno. Any thread may call it. */
int session_dump(const struct session *session, int fd);

/* Whether a trigger has fired since the last call. */
bool session_take_trigger(const struct session *session, struct ltt_trigger *trigger);

#endif
