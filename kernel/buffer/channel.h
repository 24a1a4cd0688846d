/* SPDX-License-Identifier: GPL-2.0 */
/* A channel: a stream for each CPU, in that CPU's relay buffer. */
#ifndef _LTT_CHANNEL_H
#define _LTT_CHANNEL_H

#include <linux/uuid.h>

#include "stream.h"
#include "wakeup.h"

struct ltt_channel {
	struct ltt_stream * __percpu *streams;
	struct rchan *relay;
	bool flight;
	uuid_t uuid;
	struct ltt_wakeup wakeup;
	struct hlist_node hotplug;
};

#define for_each_stream(stream, channel, cpu)				\
	for ((cpu) = cpumask_first(cpu_possible_mask);			\
	     (cpu) < nr_cpu_ids && ((stream) = *per_cpu_ptr((channel)->streams, cpu)); \
	     (cpu) = cpumask_next(cpu, cpu_possible_mask))

int ltt_channels_init(void);
void ltt_channels_exit(void);

/* The caller serializes these, and the reading of a flight recorder. */
int ltt_channel_create(struct ltt_channel *channel, const struct ltt_config *config);
void ltt_channel_destroy(struct ltt_channel *channel);
void ltt_channel_start(struct ltt_channel *channel, void (*prepare)(struct ltt_stream *stream));
void ltt_channel_stop(struct ltt_channel *channel);
void ltt_channel_flush(struct ltt_channel *channel, bool empty);
void ltt_channel_call(struct ltt_stream *stream,
		      void (*function)(struct ltt_stream *stream, void *data), void *data);

#endif /* _LTT_CHANNEL_H */
