/* SPDX-License-Identifier: GPL-2.0 */
/* A channel: a stream for each CPU, in that CPU's relay buffer. */
#ifndef _LTT_CHANNEL_H
#define _LTT_CHANNEL_H

#include <linux/irq_work.h>
#include <linux/uuid.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "stream.h"

struct ltt_channel {
	struct ltt_stream * __percpu *streams;
	struct rchan *relay;
	bool flight;
	uuid_t uuid;
	wait_queue_head_t wait;
	struct irq_work wakeup;
	struct work_struct rt_wakeup;
	struct hlist_node hotplug;
};

#define for_each_stream(stream, channel, cpu)				\
	for ((cpu) = cpumask_first(cpu_possible_mask);			\
	     (cpu) < nr_cpu_ids && ((stream) = *per_cpu_ptr((channel)->streams, cpu)); \
	     (cpu) = cpumask_next(cpu, cpu_possible_mask))

/* In any context, after a full barrier. Pairs with the one in control_poll(). */
static inline void ltt_channel_wake(struct ltt_channel *channel)
{
	/* Deferred, since the writer may hold a run queue's lock. */
	if (waitqueue_active(&channel->wait))
		irq_work_queue(&channel->wakeup);
}

int ltt_channels_init(void);
void ltt_channels_exit(void);

/* The caller serializes all of these but ltt_channel_readable(). */
int ltt_channel_create(struct ltt_channel *channel, const struct ltt_config *config);
void ltt_channel_destroy(struct ltt_channel *channel);
void ltt_channel_start(struct ltt_channel *channel);
void ltt_channel_stop(struct ltt_channel *channel);
void ltt_channel_flush(struct ltt_channel *channel, bool empty);
void ltt_channel_call(struct ltt_stream *stream,
		      void (*function)(struct ltt_stream *stream, void *data), void *data);

/* read.c */
bool ltt_channel_readable(struct ltt_channel *channel);
long ltt_channel_read(struct ltt_channel *channel, const struct ltt_read *request);
int ltt_channel_stats(struct ltt_channel *channel, struct ltt_stats *stats);

#endif /* _LTT_CHANNEL_H */
