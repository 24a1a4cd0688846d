/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream: one writer's run of CTF packets.
 *
 * Only its own CPU writes to it, with interrupts off, so writing needs no lock.
 * An NMI that lands in the middle finds it busy and counts its event as lost.
 */
#ifndef _LTT_STREAM_H
#define _LTT_STREAM_H

#include <linux/percpu.h>
#include <uapi/linux/ltt.h>
#include <asm/local.h>

#include "clock.h"
#include "compat.h"

struct ltt_channel;
struct ltt_filter;
struct rchan_buf;

/* An event's header: its id, and the low bits of its time. */
#define LTT_HEADER_SIZE		4
#define LTT_HEADER_TIME_BITS	24
/* This id is followed by the real one and the whole time. */
#define LTT_ID_EXTENDED		255

/* Room for a packet's header, an event's, its context and its numbers. */
#define LTT_OVERHEAD_MAX	1024

/* A field's store may run this far past its end. */
#define LTT_OVERRUN		2

/* Generations are even, so one test finds a stream free and its line current. */
#define LTT_STREAM_BUSY		1

struct ltt_stream {
	/* All that the fast path touches. */
	u8 *pos;
	u8 *limit;		/* of the fast path; NULL sends every event to the slow one */
	u64 time;		/* of the last event, or start or end of a packet */
	u64 events;
	struct ltt_clock_line line;
	u32 key;		/* the line's generation, plus LTT_STREAM_BUSY */
	pid_t consumer;
	struct ltt_filter *filter;

	bool on;
	u32 id;			/* the CPU, or LTT_STREAM_STATEDUMP */
	u32 context;		/* LTT_CONTEXT_* */
	u32 argv_max;
	u32 packet_size;
	struct ltt_packet *packet;	/* NULL if none is open */
	unsigned long seq;		/* of the newest packet, open or closed */
	u64 bytes;			/* in closed packets */
	u64 lost_full;
	local_t lost_nested;
	u64 lost_reported;		/* by closed packets */

	struct ltt_channel *channel;
	struct rchan_buf *buf;		/* NULL until the CPU first comes up */
	struct list_head crash_index;
} ____cacheline_aligned;

/* From the data that a session's probes are registered with. */
static __always_inline struct ltt_stream *ltt_this_stream(void *data)
{
	return raw_cpu_read(*(struct ltt_stream * __percpu __force *)data);
}

static __always_inline u8 *ltt_put_header(struct ltt_stream *stream, u8 *pos,
					  u32 id, u64 now)
{
	stream->time = now;
	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN))
		put_unaligned(id << 24 | ((u32)now & GENMASK(23, 0)), (u32 *)pos);
	else
		put_unaligned(id | (u32)now << 8, (u32 *)pos);
	return pos + LTT_HEADER_SIZE;
}

/*
 * Not atomic. An NMI that lands within the addition may renew the line, and then
 * have the old generation put back, which only causes another renewal.
 */
static __always_inline void ltt_stream_claim(struct ltt_stream *stream)
{
	barrier();
	stream->key += LTT_STREAM_BUSY;
	barrier();
}

static __always_inline void ltt_stream_release(struct ltt_stream *stream)
{
	barrier();
	stream->key -= LTT_STREAM_BUSY;
	barrier();
}

u8 *ltt_stream_reserve_slow(struct ltt_stream *stream, u32 id, size_t size);

static __always_inline bool ltt_stream_reserve_fast(struct ltt_stream *stream, const u32 *id,
						    size_t size, u8 **pos)
{
	/* First, so that the line is known to be current after it was taken. */
	u64 sample = ltt_clock_sample(), now;

	barrier();
	if (unlikely(stream->key != ltt_clock_generation()))
		return false;
	ltt_stream_claim(stream);
	now = ltt_clock_time(&stream->line, sample);
	/* A step back, an NMI's later event or an unusable line looks like a gap. */
	if (likely(now - stream->time < BIT(LTT_HEADER_TIME_BITS) &&
		   stream->pos + LTT_HEADER_SIZE + size <= stream->limit)) {
		*pos = ltt_put_header(stream, stream->pos, *id, now);
		return true;
	}
	ltt_stream_release(stream);
	return false;
}

/*
 * With interrupts off, begin an event of at most @size bytes and set @pos to
 * where its fields go. On failure a loss has been counted, if the stream is on,
 * unless @fast_only: then nothing has changed.
 */
static __always_inline bool ltt_stream_reserve(struct ltt_stream *stream, const u32 *id,
					       size_t size, bool fast_only, u8 **pos)
{
	if (fast_only)
		return ltt_stream_reserve_fast(stream, id, size, pos);
	/* Even as one instruction, the clock is too slow to read in vain. */
	if (likely(stream->limit && stream->key == ltt_clock_generation() && ltt_clock_usable() &&
		   ltt_stream_reserve_fast(stream, id, size, pos)))
		return true;
	*pos = ltt_stream_reserve_slow(stream, *id, size);
	return *pos;
}

/* End the event, whose last byte is before @end. */
static __always_inline void ltt_stream_commit(struct ltt_stream *stream, u8 *end)
{
	/* A memory dump taken from an NMI must not see pos ahead of the bytes. */
	barrier();
	stream->pos = end;
	stream->events++;
	ltt_stream_release(stream);
}

static inline u64 ltt_stream_lost(struct ltt_stream *stream)
{
	return stream->lost_full + (unsigned long)local_read(&stream->lost_nested);
}

/* The rest are for the stream's writer, while it holds the claim. */
u64 ltt_stream_now(const struct ltt_stream *stream);
void ltt_stream_begin_packet(struct ltt_stream *stream, void *memory, u64 time);
void ltt_stream_seal(const struct ltt_stream *stream, struct ltt_packet *packet, u64 time);
size_t ltt_stream_end_packet(struct ltt_stream *stream, u64 time);

/* In a relay buffer. Opening fails if the buffer is full. */
bool ltt_stream_open(struct ltt_stream *stream, u64 time);
void ltt_stream_close(struct ltt_stream *stream, u64 time);
void ltt_stream_close_at_loss(struct ltt_stream *stream);

#endif /* _LTT_STREAM_H */
