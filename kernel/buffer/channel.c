// SPDX-License-Identifier: GPL-2.0
/* A channel's life: its buffers, starting and stopping, and CPU hotplug. */
#include <linux/cpu.h>
#include <linux/fs.h>
#include <linux/ltt.h>
#include <linux/relay.h>
#include <linux/slab.h>
#include <linux/tick.h>

#include "channel.h"
#include "compat.h"
#include "crash.h"
#include "remote.h"

static enum cpuhp_state hotplug_state __ro_after_init;

struct call {
	struct ltt_stream *stream;
	void (*function)(struct ltt_stream *stream, void *data);
	void *data;
	struct ltt_channel *channel;	/* of a call on every CPU */
};

static void call_as_writer(void *info)
{
	const struct call *call = info;

	guard(irqsave)();
	ltt_stream_claim(call->stream);
	ltt_stream_take_back(call->stream);
	call->function(call->stream, call->data);
	ltt_stream_release(call->stream);
}

/* Make the call if that takes no interrupt. CPU hotplug is held off. */
static bool call_quietly(struct call *call)
{
	struct ltt_stream *stream = call->stream;

	guard(irqsave)();
	if (stream->id == smp_processor_id() || !cpu_online(stream->id)) {
		call_as_writer(call);
		return true;
	}
	if (!ltt_remote_begin(stream))
		return false;
	call->function(stream, call->data);
	ltt_remote_end(stream);
	return true;
}

/* Run @function between two of the stream's events. */
void ltt_channel_call(struct ltt_stream *stream,
		      void (*function)(struct ltt_stream *stream, void *data), void *data)
{
	struct call call = { stream, function, data };

	guard(cpus_read_lock)();
	if (!call_quietly(&call))
		smp_call_function_single(stream->id, call_as_writer, &call, true);
}

static void call_on_this_cpu(void *info)
{
	struct call call = *(struct call *)info;

	call.stream = this_cpu_read(*call.channel->streams);
	call_as_writer(&call);
}

/* On all CPUs at once, so that their streams cover nearly the same time. */
static void call_everywhere(struct ltt_channel *channel,
			    void (*function)(struct ltt_stream *stream, void *data), void *data)
{
	struct call call = { .function = function, .data = data, .channel = channel };
	unsigned int cpu;

	guard(cpus_read_lock)();
	on_each_cpu(call_on_this_cpu, &call, true);
	for_each_stream(call.stream, channel, cpu)
		if (!cpu_online(cpu))
			call_as_writer(&call);
}

static void stream_start(struct ltt_stream *stream, void *data)
{
	void (**prepare)(struct ltt_stream *stream) = data;

	if (stream->id == smp_processor_id()) {
		stream->tid = current->pid;
		(*prepare)(stream);
	}
	stream->time = ltt_stream_now(stream);
	WRITE_ONCE(stream->on, true);
	ltt_stream_open(stream, stream->time);
}

/*
 * A packet's header counts the events lost before it. Write an empty packet at
 * the end, or the final losses go unreported.
 */
static void stream_report_loss(struct ltt_stream *stream)
{
	if (stream->lost_reported != ltt_stream_lost(stream) &&
	    ltt_stream_open(stream, stream->time))
		ltt_stream_close(stream, stream->time);
}

static void stream_stop(struct ltt_stream *stream, void *unused)
{
	WRITE_ONCE(stream->on, false);
	barrier();
	ltt_stream_close_at_loss(stream);
	stream->time = ltt_stream_now(stream);
	if (stream->packet)
		ltt_stream_close(stream, stream->time);
	stream_report_loss(stream);
}

static void stream_flush(struct ltt_stream *stream, void *unused)
{
	if (stream->on)
		ltt_stream_flush(stream);
	else
		stream_report_loss(stream);
}

/* Each online CPU calls @prepare just before its first packet, with interrupts off. */
void ltt_channel_start(struct ltt_channel *channel, void (*prepare)(struct ltt_stream *stream))
{
	call_everywhere(channel, stream_start, &prepare);
}

void ltt_channel_stop(struct ltt_channel *channel)
{
	call_everywhere(channel, stream_stop, NULL);
}

/* A guess from outside, so that a quiet CPU makes no empty packets. */
static bool stream_has_news(struct ltt_stream *stream)
{
	struct ltt_packet *packet = READ_ONCE(stream->packet);

	if (packet && READ_ONCE(stream->pos) != (u8 *)(packet + 1))
		return true;
	/* A wrong guess only puts the flush off until the next one. */
	return data_race(stream->lost_reported != ltt_stream_lost(stream));
}

void ltt_channel_flush(struct ltt_channel *channel, bool empty)
{
	struct ltt_stream *stream;
	unsigned int cpu;

	guard(cpus_read_lock)();
	for_each_stream(stream, channel, cpu) {
		struct call call = { stream, stream_flush };

		if ((!empty && !stream_has_news(stream)) || call_quietly(&call))
			continue;
		if (tick_nohz_full_cpu(cpu) && stream->on)
			ltt_remote_ask_flush(stream);
		else
			smp_call_function_single(cpu, call_as_writer, &call, true);
	}
}

static struct ltt_stream *hotplug_stream(unsigned int cpu, struct hlist_node *node)
{
	return *per_cpu_ptr(container_of(node, struct ltt_channel, hotplug)->streams, cpu);
}

/* A late CPU has been idle since the start, and its first packet says so. */
static void stream_arrive(struct ltt_stream *stream, void *unused)
{
	if (stream->on)
		ltt_stream_open(stream, stream->time);
}

/* Before @cpu runs, and after relay has given it a buffer. */
static int channel_prepare_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct ltt_channel *channel = container_of(node, struct ltt_channel, hotplug);
	struct ltt_stream *stream = hotplug_stream(cpu, node);
	struct rchan_buf *buf = *per_cpu_ptr(channel->relay->buf, cpu);
	struct call call = { stream, stream_arrive };
	int err;

	if (stream->buf || !buf)
		return 0;
	if (channel->flight) {
		err = ltt_crash_publish_stream(stream, &channel->uuid, buf);
		if (err)
			return err;
	}
	/* Pairs with smp_load_acquire() in stream_buf(). */
	smp_store_release(&stream->buf, buf);
	call_as_writer(&call);
	return 0;
}

/*
 * Tracepoints fall silent before a CPU's last switch, to its idle task. A new
 * packet tells of that, and hands the old one to the consumer.
 */
static void stream_depart(struct ltt_stream *stream, void *unused)
{
	stream->tid = 0;
	if (!stream->packet)
		return;
	ltt_stream_close(stream, stream->time);
	ltt_stream_open(stream, stream->time);
}

static int channel_dead_cpu(unsigned int cpu, struct hlist_node *node)
{
	struct call call = { hotplug_stream(cpu, node), stream_depart };

	call_as_writer(&call);
	return 0;
}

static int subbuf_start(struct rchan_buf *buf, void *subbuf, LTT_RELAY_PREVIOUS)
{
	const struct ltt_channel *channel = buf->chan->private_data;

	/* Our writes depend on this read. Pairs with smp_mb() in free_oldest(). */
	return channel->flight || !relay_buf_full(buf);
}

/* The buffers have no files. Relay insists on a dentry, which it then ignores. */
static struct dentry *create_buf_file(const char *name, struct dentry *parent, umode_t mode,
				      struct rchan_buf *buf, int *is_global)
{
	return ZERO_SIZE_PTR;
}

static int remove_buf_file(struct dentry *dentry)
{
	return 0;
}

static const struct rchan_callbacks relay_callbacks = {
	.subbuf_start = subbuf_start,
	.create_buf_file = create_buf_file,
	.remove_buf_file = remove_buf_file,
};

static void streams_free(struct ltt_channel *channel)
{
	struct ltt_stream *stream;
	unsigned int cpu;

	for_each_stream(stream, channel, cpu) {
		ltt_crash_withdraw(&stream->crash_index);
		ltt_crash_free_stream(stream);
	}
	free_percpu(channel->streams);
}

/* Not per-CPU variables: a memory dump needs their physical addresses. */
static int streams_alloc(struct ltt_channel *channel, const struct ltt_config *config)
{
	u32 argv_max = min(config->subbuf_size - LTT_ONE_PATH_ROOM, LTT_ARGV_MAX);
	struct ltt_stream *stream;
	unsigned int cpu;

	channel->streams = alloc_percpu(struct ltt_stream *);
	if (!channel->streams)
		return -ENOMEM;

	for_each_possible_cpu(cpu) {
		stream = ltt_crash_alloc_stream(cpu);
		if (!stream) {
			streams_free(channel);
			return -ENOMEM;
		}
		stream->id = cpu;
		stream->context = config->context;
		stream->argv_max = config->flags & LTT_SESSION_NO_ARGV ? 0 : argv_max;
		stream->packet_size = config->subbuf_size;
		stream->wakeup = channel->flight ? NULL : &channel->wakeup;
		INIT_LIST_HEAD(&stream->crash_index);
		mutex_init(&stream->reader);
		*per_cpu_ptr(channel->streams, cpu) = stream;
	}
	return 0;
}

int ltt_channel_create(struct ltt_channel *channel, const struct ltt_config *config)
{
	int err;

	channel->flight = config->flags & LTT_SESSION_FLIGHT;
	uuid_gen(&channel->uuid);
	ltt_wakeup_init(&channel->wakeup);
	err = streams_alloc(channel, config);
	if (err)
		return err;

	/* relay_open() walks the online CPUs without taking this itself. */
	cpus_read_lock();
	channel->relay = relay_open(NULL, NULL, config->subbuf_size, config->nr_subbufs,
				    &relay_callbacks, channel);
	cpus_read_unlock();
	if (!channel->relay) {
		err = -ENOMEM;
		goto err_free;
	}
	err = cpuhp_state_add_instance(hotplug_state, &channel->hotplug);
	if (err)
		goto err_close;
	return 0;

err_close:
	relay_close(channel->relay);
err_free:
	streams_free(channel);
	return err;
}

/* No probe may still be running. */
void ltt_channel_destroy(struct ltt_channel *channel)
{
	cpuhp_state_remove_instance_nocalls(hotplug_state, &channel->hotplug);
	ltt_wakeup_destroy(&channel->wakeup);
	streams_free(channel);
	relay_close(channel->relay);
}

int __init ltt_channels_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "trace/ltt:prepare",
					    channel_prepare_cpu, channel_dead_cpu);

	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void ltt_channels_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
