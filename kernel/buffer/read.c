// SPDX-License-Identifier: GPL-2.0
/* The consumer's side of a channel. Only whole packets leave. Each CPU can have its own reader. */
#include <linux/fs.h>
#include <linux/nospec.h>
#include <linux/relay.h>
#include <linux/uaccess.h>

#include "read.h"

static struct rchan_buf *stream_buf(struct ltt_stream *stream)
{
	/* Pairs with smp_store_release() in channel_prepare_cpu(). */
	return smp_load_acquire(&stream->buf);
}

static size_t produced(struct rchan_buf *buf)
{
	/* Pairs with smp_wmb() in ltt_stream_close(). */
	return smp_load_acquire(&buf->subbufs_produced);
}

static struct ltt_packet *packet_at(const struct rchan_buf *buf, unsigned long seq)
{
	return buf->start + (seq - 1) % buf->chan->n_subbufs * buf->chan->subbuf_size;
}

static struct ltt_stream *stream_of(struct ltt_channel *channel, u32 cpu)
{
	if (cpu >= nr_cpu_ids)
		return NULL;
	cpu = array_index_nospec(cpu, nr_cpu_ids);
	return cpu_possible(cpu) ? *per_cpu_ptr(channel->streams, cpu) : NULL;
}

bool ltt_channel_readable(struct ltt_channel *channel)
{
	struct ltt_stream *stream;
	struct rchan_buf *buf;
	unsigned int cpu;

	if (channel->flight)
		return false;
	for_each_stream(stream, channel, cpu) {
		buf = stream_buf(stream);
		if (buf && produced(buf) != READ_ONCE(buf->subbufs_consumed))
			return true;
	}
	return false;
}

const u8 *ltt_channel_buffer(struct ltt_channel *channel, u32 cpu)
{
	struct ltt_stream *stream = stream_of(channel, cpu);
	struct rchan_buf *buf = stream ? stream_buf(stream) : NULL;

	return buf ? buf->start : NULL;
}

/* NULL if all have been read. */
static struct ltt_packet *oldest(struct rchan_buf *buf)
{
	return produced(buf) == buf->subbufs_consumed ? NULL :
	       packet_at(buf, buf->subbufs_consumed + 1);
}

static void free_oldest(struct rchan_buf *buf)
{
	/* Finish reading before the writer may reuse it. Pairs with subbuf_start(). */
	smp_mb();
	relay_subbufs_consumed(buf->chan, buf->cpu, 1);
}

static long read_oldest(struct rchan_buf *buf, void __user *to)
{
	const struct ltt_packet *packet = oldest(buf);
	size_t size;

	if (!packet)
		return -EAGAIN;
	size = packet->packet_size / BITS_PER_BYTE;
	if (copy_to_user(to, packet, size))
		return -EFAULT;
	free_oldest(buf);
	return size;
}

/* The stream of a streaming session's @cpu, if that has a buffer; else an error. */
static struct ltt_stream *stream_to_drain(struct ltt_channel *channel, u32 cpu)
{
	struct ltt_stream *stream = stream_of(channel, cpu);

	if (cpu >= nr_cpu_ids || channel->flight)
		return ERR_PTR(-EINVAL);
	return stream && stream_buf(stream) ? stream : ERR_PTR(-EAGAIN);
}

int ltt_channel_peek(struct ltt_channel *channel, struct ltt_packet *header)
{
	struct ltt_stream *stream = stream_to_drain(channel, header->cpu_id);
	const struct ltt_packet *packet;

	if (IS_ERR(stream))
		return PTR_ERR(stream);
	guard(mutex)(&stream->reader);
	packet = oldest(stream->buf);
	if (!packet)
		return -EAGAIN;
	*header = *packet;
	return 0;
}

int ltt_write_whole(struct file *file, const void *bytes, size_t size, loff_t *pos)
{
	ssize_t written;

	for (; size; bytes += written, size -= written) {
		written = kernel_write(file, bytes, size, pos);
		/* A dump's request must not be restarted, or it would follow half of itself. */
		if (written == -ERESTARTSYS)
			return -EINTR;
		if (written <= 0)
			return written ?: -EIO;
	}
	return 0;
}

int ltt_channel_save(struct ltt_channel *channel, const struct ltt_save *request, struct file *file)
{
	struct ltt_stream *stream = stream_to_drain(channel, request->cpu);
	loff_t pos = request->offset;
	struct ltt_packet *packet;
	int err;

	if (IS_ERR(stream))
		return PTR_ERR(stream);
	guard(mutex)(&stream->reader);
	/* A closed packet is the reader's until it is freed. */
	packet = oldest(stream->buf);
	if (!packet)
		return -EAGAIN;
	if (pos < 0 || request->lost_earlier > packet->events_discarded)
		return -EINVAL;
	packet->events_discarded -= request->lost_earlier;
	err = ltt_write_whole(file, packet, packet->packet_size / BITS_PER_BYTE, &pos);
	packet->events_discarded += request->lost_earlier;
	if (!err)
		free_oldest(stream->buf);
	return err;
}

/*
 * Sealing a copy, and not the packet itself, means that a snapshot uses up no
 * sub-buffer, and so pushes out no history.
 */
static void peek_newest(struct ltt_stream *stream, void *data)
{
	/* First: an NMI that is lost from here on is later than the packet's end. */
	u64 now = ltt_stream_now(stream);
	struct ltt_packet *header = data;

	if (!stream->seq)
		return;
	ltt_stream_close_at_loss(stream);
	if (stream->on && !stream->packet)
		ltt_stream_open(stream, now);

	*header = *packet_at(stream->buf, stream->seq);
	if (stream->packet)
		ltt_stream_seal(stream, header, now);
}

static bool overwritten(struct ltt_stream *stream, unsigned long seq)
{
	/* Our reads come first. Pairs with smp_wmb() in ltt_stream_begin_packet(). */
	smp_rmb();
	return READ_ONCE(stream->seq) - seq >= stream->buf->chan->n_subbufs;
}

/* The writer never waits for us, so copy first and ask afterwards. */
static long read_flight(struct ltt_stream *stream, u64 seq, void __user *to)
{
	struct ltt_packet header = { };
	size_t size;

	if (!seq) {
		ltt_channel_call(stream, peek_newest, &header);
		seq = header.packet_seq_num;
		if (!seq)
			return -EAGAIN;
	} else if (seq <= produced(stream->buf)) {
		header = *packet_at(stream->buf, seq);
	} else {
		return -EAGAIN;
	}
	if (overwritten(stream, seq))
		return -ESTALE;

	size = header.packet_size / BITS_PER_BYTE;
	if (copy_to_user(to, &header, sizeof(header)) ||
	    copy_to_user(to + sizeof(header), packet_at(stream->buf, seq) + 1,
			 size - sizeof(header)))
		return -EFAULT;
	return overwritten(stream, seq) ? -ESTALE : size;
}

long ltt_channel_read(struct ltt_channel *channel, const struct ltt_read *request)
{
	struct ltt_stream *stream = stream_of(channel, request->cpu);
	void __user *to = u64_to_user_ptr(request->data);

	if (request->cpu >= nr_cpu_ids || (request->seq && !channel->flight))
		return -EINVAL;
	if (request->size < channel->relay->subbuf_size)
		return -ENOSPC;
	if (!stream || !stream_buf(stream))
		return -EAGAIN;
	if (channel->flight)
		return read_flight(stream, request->seq, to);
	guard(mutex)(&stream->reader);
	return read_oldest(stream->buf, to);
}

/* The writer goes on meanwhile, so the figures may be of slightly different moments. */
static void take_stats(struct ltt_stream *stream, struct ltt_stats *stats)
{
	const u8 *packet = (u8 *)READ_ONCE(stream->packet);
	size_t open = packet ? READ_ONCE(stream->pos) - packet : 0, closed;
	struct rchan_buf *buf = stream->buf;

	/* It has moved on to another packet. */
	if (open > stream->packet_size)
		open = 0;
	stats->events = READ_ONCE(stream->events);
	stats->lost_nested = (unsigned long)local_read(&stream->lost_nested);
	/* Its writer may be counting, and a moment's delay does not matter here. */
	stats->lost = data_race(ltt_stream_lost(stream));
	stats->bytes = READ_ONCE(stream->bytes) + open;

	closed = min(produced(buf) - buf->subbufs_consumed, buf->chan->n_subbufs - !!open);
	stats->bytes_held = closed * stream->packet_size + open;
}

/* All but @stats->cpu is zero on entry, and stays so for a CPU that never ran. */
int ltt_channel_stats(struct ltt_channel *channel, struct ltt_stats *stats)
{
	struct ltt_stream *stream = stream_of(channel, stats->cpu);

	if (stats->cpu >= nr_cpu_ids)
		return -EINVAL;
	if (stream && stream_buf(stream))
		take_stats(stream, stats);
	return 0;
}
