// SPDX-License-Identifier: GPL-2.0
/* The slow path of writing: long gaps, clock updates, losses, new packets. */
#include <linux/relay.h>

#include "stream.h"
#include "wakeup.h"

/* Readers take a step back for a wrap of the short time, or give up. */
u64 ltt_stream_now(const struct ltt_stream *stream)
{
	return max(ltt_clock_now(), stream->time);
}

static pid_t running_tid(const struct ltt_stream *stream, unsigned int cpu)
{
	pid_t tid = cpu == smp_processor_id() ? current->pid : stream->tid;

	if (tid < 0 || !stream->gate.threads)
		return tid;
	return stream->gate.threads[ltt_thread_slot(tid)] & LTT_THREAD_SHOWN ? tid : -1;
}

/* Let events take the fast path. The caller goes on to look for losses. */
static void set_limit(struct ltt_stream *stream)
{
	const size_t spare = LTT_SMALL_EVENT + LTT_OVERRUN +
			     (stream->context ? LTT_CONTEXT_SIZE_MAX : 0);
	bool fast = stream->packet && !READ_ONCE(stream->remote);

	WRITE_ONCE(stream->limit, fast ? (u8 *)stream->packet + stream->packet_size - spare : NULL);
	/* An NMI's loss is either seen by the caller, or clears the limit just set. */
	barrier();
}

void ltt_stream_begin_packet(struct ltt_stream *stream, void *memory, u64 time)
{
	unsigned int cpu = stream->id == LTT_STREAM_STATEDUMP ? smp_processor_id() : stream->id;
	struct ltt_packet *packet = memory;

	WRITE_ONCE(stream->seq, stream->seq + 1);
	/* Announce the overwrite first. Pairs with smp_rmb() in overwritten(). */
	smp_wmb();

	/* In a memory dump, the magic vouches for the rest. */
	WRITE_ONCE(packet->magic, 0);
	barrier();
	stream->packet = packet;
	stream->pos = (u8 *)(packet + 1);
	stream->time = time;
	set_limit(stream);
	*packet = (struct ltt_packet){
		.stream_instance_id = stream->id,
		.event_count = stream->events,
		.timestamp_begin = time,
		.events_discarded = ltt_stream_lost(stream),
		.packet_seq_num = stream->seq,
		.cpu_id = cpu,
		.start_tid = running_tid(stream, cpu),
	};
	barrier();
	WRITE_ONCE(packet->magic, LTT_PACKET_MAGIC);
}

/* Finish the header of the open packet, or a copy of it. */
void ltt_stream_seal(const struct ltt_stream *stream, struct ltt_packet *packet, u64 time)
{
	packet->timestamp_end = time;
	packet->packet_size = (stream->pos - (u8 *)stream->packet) * BITS_PER_BYTE;
	packet->event_count = stream->events - packet->event_count;
	WRITE_ONCE(packet->content_size, packet->packet_size);
}

/* Returns the packet's size. */
size_t ltt_stream_end_packet(struct ltt_stream *stream, u64 time)
{
	size_t size = stream->pos - (u8 *)stream->packet;

	ltt_stream_seal(stream, stream->packet, time);
	stream->lost_reported = stream->packet->events_discarded;
	stream->bytes += size;
	stream->time = time;
	stream->packet = NULL;
	WRITE_ONCE(stream->limit, NULL);
	return size;
}

bool ltt_stream_open(struct ltt_stream *stream, u64 time)
{
	struct rchan_buf *buf = stream->buf;

	/* An offset past the end is relay's note that it found no free sub-buffer. */
	if (!buf || (buf->offset > stream->packet_size &&
		     !relay_switch_subbuf(buf, sizeof(struct ltt_packet))))
		return false;
	ltt_stream_begin_packet(stream, buf->data, time);
	return true;
}

void ltt_stream_close(struct ltt_stream *stream, u64 time)
{
	stream->buf->offset = ltt_stream_end_packet(stream, time);
	/* Finish the packet before it counts as produced. Pairs with produced(). */
	smp_wmb();
	relay_switch_subbuf(stream->buf, sizeof(struct ltt_packet));
	if (stream->wakeup)
		ltt_wake(stream->wakeup);
}

/* No event may be missing within a packet, so a loss ends it. */
void ltt_stream_close_at_loss(struct ltt_stream *stream)
{
	if (stream->packet && stream->packet->events_discarded != ltt_stream_lost(stream))
		ltt_stream_close(stream, stream->time);
}

/* Hand the open packet to the consumer, and open the next. */
void ltt_stream_flush(struct ltt_stream *stream)
{
	const struct rchan_buf *buf = stream->buf;
	u64 now = ltt_stream_now(stream);

	ltt_stream_close_at_loss(stream);
	if (!stream->packet && !ltt_stream_open(stream, now))
		return;
	/* Closing into a full buffer would leave a gap in time, though nothing was lost. */
	if (buf->subbufs_produced + 1 - READ_ONCE(buf->subbufs_consumed) >= buf->chan->n_subbufs)
		return;
	ltt_stream_close(stream, now);
	ltt_stream_open(stream, now);
}

/*
 * Before the stream's own CPU touches it. Fails only in an NMI, which must not
 * wait: the other CPU may be in an NMI too, waiting for a stream that we hold.
 */
bool ltt_stream_take_back(struct ltt_stream *stream)
{
	u32 remote;

	while (unlikely(remote = READ_ONCE(stream->remote))) {
		if (remote == LTT_REMOTE_BUSY) {
			if (in_nmi())
				return false;
			cpu_relax();
		} else if (cmpxchg(&stream->remote, remote, LTT_REMOTE_NONE) == remote) {
			set_limit(stream);
			ltt_stream_close_at_loss(stream);
			if (remote == LTT_REMOTE_FLUSH && stream->on)
				ltt_stream_flush(stream);
			break;
		}
	}
	return true;
}

void ltt_stream_miss(struct ltt_stream *stream)
{
	if (!READ_ONCE(stream->on))
		return;
	local_inc(&stream->lost_missed);
	/* The next event takes the slow path, which ends the packet. */
	WRITE_ONCE(stream->limit, NULL);
}

static bool has_room(const struct ltt_stream *stream, size_t size)
{
	return stream->packet && stream->pos + size <= (u8 *)stream->packet + stream->packet_size;
}

static bool make_room(struct ltt_stream *stream, size_t size, u64 now)
{
	/* The state dump makes its own room, and has no relay buffer. */
	if (!stream->buf)
		return has_room(stream, size);

	ltt_stream_close_at_loss(stream);
	if (has_room(stream, size))
		return true;
	if (stream->packet)
		ltt_stream_close(stream, now);
	/* The catalog has refused any record that an empty packet cannot hold. */
	return ltt_stream_open(stream, now) && !WARN_ON_ONCE(!has_room(stream, size));
}

u8 *ltt_stream_put_context(const struct ltt_stream *stream, u8 *pos)
{
	return ltt_put_context(pos, stream->context);
}

static void renew_line(struct ltt_stream *stream)
{
	struct ltt_clock_line line;
	u32 generation;

	if (stream->key != ltt_clock_generation() + LTT_STREAM_BUSY &&
	    ltt_clock_copy(&line, &generation)) {
		stream->line = stream->fast_only && line.version ? LTT_CLOCK_NO_LINE : line;
		WRITE_ONCE(stream->key, generation + LTT_STREAM_BUSY);
	}
}

static u8 *lose_nested(struct ltt_stream *stream)
{
	local_inc(&stream->lost_nested);
	WRITE_ONCE(stream->limit, NULL);
	return NULL;
}

static noinline u8 *reserve_slowest(struct ltt_stream *stream, u32 id, size_t size)
{
	u64 now;
	u8 *pos;

	lockdep_assert_irqs_disabled();
	if (!READ_ONCE(stream->on) || WARN_ON_ONCE(!ltt_stream_is_ours(stream)))
		return NULL;
	if (READ_ONCE(stream->key) & LTT_STREAM_BUSY)
		return lose_nested(stream);
	ltt_stream_claim(stream);
	if (!ltt_stream_take_back(stream)) {
		ltt_stream_release(stream);
		return lose_nested(stream);
	}
	renew_line(stream);

	now = ltt_stream_now(stream);
	if (!make_room(stream, LTT_EVENT_OVERHEAD + size, now)) {
		stream->lost_full++;
		ltt_stream_release(stream);
		return NULL;
	}

	pos = stream->pos;
	if (id < LTT_ID_EXTENDED && now - stream->time < BIT(LTT_HEADER_TIME_BITS)) {
		pos = ltt_put_header(stream, pos, id, now);
	} else {
		ltt_put(pos, u8, LTT_ID_EXTENDED);
		ltt_put(pos, u16, id);
		ltt_put(pos, u64, now);
		stream->time = now;
	}
	return ltt_stream_put_context(stream, pos);
}

/* On a clock that cannot be read inline, every event but the syscall pair comes here. */
u8 *ltt_stream_reserve_slow(struct ltt_stream *stream, u32 id, size_t size)
{
	u8 *pos;

	if (!ltt_clock_usable() && id < LTT_ID_EXTENDED && stream->limit &&
	    ltt_stream_reserve(stream, &id, size, LTT_ANY_CLOCK, &pos))
		return pos;
	return reserve_slowest(stream, id, size);
}
