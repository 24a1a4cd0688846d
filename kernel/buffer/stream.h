/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream: one writer's run of CTF packets.
 *
 * Only its own CPU writes to it, with interrupts off, so writing needs no lock.
 * An NMI that lands in the middle finds it busy and counts its event as lost.
 * While that CPU can run no probe, another may close its packet; see remote.h.
 *
 * A probe may be preempted and move to another CPU at any time while interrupts
 * are on. So it must turn them off before it asks for its CPU's stream, and may
 * not keep the stream once they are on again.
 */
#ifndef _LTT_STREAM_H
#define _LTT_STREAM_H

#include <linux/percpu.h>
#include <linux/sched.h>
#include <uapi/linux/ltt.h>
#include <asm/local.h>

#include "clock.h"
#include "compat.h"

struct ltt_filter;
struct ltt_wakeup;
struct rchan_buf;

/* An event's header: its id, and the low bits of its time. */
#define LTT_HEADER_SIZE		4
#define LTT_HEADER_TIME_BITS	24
/* This id is followed by the real one, in 16 bits, and by the whole time. */
#define LTT_ID_EXTENDED		255
#define LTT_EXTENDED_SIZE	(sizeof(u8) + sizeof(u16) + sizeof(u64))

#define LTT_CONTEXT_SIZE_MAX	(3 * sizeof(u32) + TASK_COMM_LEN + sizeof(u64))

/* A field's store may run this far past its end. */
#define LTT_OVERRUN		2

/* The most room that an event needs beside that of its fields. */
#define LTT_EVENT_OVERHEAD	(LTT_EXTENDED_SIZE + LTT_CONTEXT_SIZE_MAX + LTT_OVERRUN)

/* Enough for a packet with one event that has one path. An argv gets the rest. */
#define LTT_ONE_PATH_ROOM	(PATH_MAX + 1024)
/* What the state dump writes about one thing, which may take two paths. */
#define LTT_DUMP_ROOM		(2 * LTT_ONE_PATH_ROOM)

/* In a filter's table of threads: the trace may name this thread. */
#define LTT_THREAD_SHOWN	BIT(0)

/* Generations are even, so one test finds a stream free and its line current. */
#define LTT_STREAM_BUSY		1

/* What another CPU has done to a stream. In all but the first, it has cleared the limit. */
enum ltt_remote {
	LTT_REMOTE_NONE,
	LTT_REMOTE_BUSY,	/* it is changing the stream now */
	LTT_REMOTE_DONE,
	LTT_REMOTE_FLUSH,	/* it has asked for the packet to be closed */
};

struct ltt_stream {
	/* All that the fast path touches. */
	u8 *pos;
	u8 *limit;		/* of the fast path; NULL sends every event to the slow one */
	u64 time;		/* of the last event, or start or end of a packet */
	u64 events;
	struct ltt_clock_line line;
	u32 key;		/* the line's generation, plus LTT_STREAM_BUSY */
	pid_t consumer;
	struct ltt_filter *filter;	/* for the probes; NULL if there is none */
	u32 bundled;		/* the events that bundles' probes are to write */
	pid_t tid;		/* running, by the last switch; for other CPUs to read */

	const u8 *threads;	/* that filter's table, by tid */
	u32 remote;		/* enum ltt_remote */
	bool has_switches;	/* so that tid is kept up to date */
	bool on;
	u32 id;			/* the CPU, or LTT_STREAM_STATEDUMP */
	u32 context;		/* LTT_CONTEXT_* */
	u32 argv_max;
	u32 packet_size;
	struct ltt_packet *packet;	/* NULL if none is open */
	unsigned long seq;		/* of the newest packet, open or closed */
	u64 bytes;			/* in closed packets */
	u64 lost_full;
	local_t lost_missed;		/* by the source, before any probe */
	local_t lost_nested;
	u64 lost_reported;		/* by closed packets */

	struct ltt_wakeup *wakeup;	/* NULL if no one waits for packets */
	struct rchan_buf *buf;		/* NULL until the CPU first comes up */
	struct list_head crash_index;
} ____cacheline_aligned;

/* From the data that a session's probes are registered with. */
static __always_inline struct ltt_stream *ltt_this_stream(void *data)
{
	lockdep_assert_irqs_disabled();
	return raw_cpu_read(*(struct ltt_stream * __percpu *)(unsigned long)data);
}

/* The state dump's stream has one writer, which may be on any CPU. */
static __always_inline bool ltt_stream_is_ours(const struct ltt_stream *stream)
{
	return stream->id == raw_smp_processor_id() || stream->id == LTT_STREAM_STATEDUMP;
}

#define ltt_put(pos, type, value)					\
	do {								\
		put_unaligned((type)(value), (type *)(pos));		\
		(pos) += sizeof(type);					\
	} while (0)

/* The kernel keeps a thread's name padded with NULs. */
static __always_inline u8 *ltt_put_comm(u8 *pos, const char *comm)
{
	memcpy(pos, comm, TASK_COMM_LEN);
	return pos + TASK_COMM_LEN;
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
 * The addition is not atomic. An NMI that lands within it may fetch new clock
 * coefficients, and we then store the old generation over the new one. That is
 * harmless: the next event fetches the coefficients again.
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

	lockdep_assert_irqs_disabled();
	if (IS_ENABLED(CONFIG_DEBUG_PREEMPT) || IS_ENABLED(CONFIG_PROVE_LOCKING))
		WARN_ON_ONCE(!ltt_stream_is_ours(stream));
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

/* The stream is known to be free, and its last event's time will do for this one. */
static __always_inline bool ltt_stream_reserve_next(struct ltt_stream *stream, const u32 *id,
						    size_t size, u8 **pos)
{
	ltt_stream_claim(stream);
	if (likely(stream->pos + LTT_HEADER_SIZE + size <= stream->limit)) {
		*pos = ltt_put_header(stream, stream->pos, *id, stream->time);
		return true;
	}
	ltt_stream_release(stream);
	return false;
}

enum ltt_way { LTT_ANYHOW, LTT_FAST, LTT_APPEND };

/*
 * With interrupts off, begin an event of at most @size bytes and set @pos to
 * where its fields go. If LTT_ANYHOW fails, a loss has been counted, provided
 * that the stream is on. If another way fails, nothing has changed.
 */
static __always_inline bool ltt_stream_reserve(struct ltt_stream *stream, const u32 *id,
					       size_t size, enum ltt_way way, u8 **pos)
{
	if (way == LTT_FAST)
		return ltt_stream_reserve_fast(stream, id, size, pos);
	if (way == LTT_APPEND)
		return ltt_stream_reserve_next(stream, id, size, pos);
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
	return stream->lost_full + (unsigned long)local_read(&stream->lost_nested) +
	       (unsigned long)local_read(&stream->lost_missed);
}

/* Count an event that will never reach a probe. On the stream's CPU, in any context. */
void ltt_stream_miss(struct ltt_stream *stream);

/* The rest are for the stream's writer, while it holds the claim. */
bool ltt_stream_take_back(struct ltt_stream *stream);
u64 ltt_stream_now(const struct ltt_stream *stream);
void ltt_stream_begin_packet(struct ltt_stream *stream, void *memory, u64 time);
void ltt_stream_seal(const struct ltt_stream *stream, struct ltt_packet *packet, u64 time);
size_t ltt_stream_end_packet(struct ltt_stream *stream, u64 time);

/* In a relay buffer. Opening fails if the buffer is full. */
bool ltt_stream_open(struct ltt_stream *stream, u64 time);
void ltt_stream_close(struct ltt_stream *stream, u64 time);
void ltt_stream_close_at_loss(struct ltt_stream *stream);
void ltt_stream_flush(struct ltt_stream *stream);

#endif /* _LTT_STREAM_H */
