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

#include <linux/ltt.h>
#include <linux/mutex.h>
#include <linux/percpu.h>
#include <linux/sched.h>
#include <uapi/linux/ltt.h>
#include <asm/local.h>

#include "clock.h"
#include "compat.h"
#include "task.h"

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

/* The fast path stops this far short of a packet's end, so it need not add a small size. */
#define LTT_SMALL_EVENT		64

/* The ids of the two commonest records are fixed, so that their headers take fewer steps. */
enum { LTT_ID_ENTRY, LTT_ID_EXIT, LTT_NR_FIXED_IDS };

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
	struct ltt_gate gate;		/* first, for the call sites; see <linux/ltt.h> */
	struct ltt_filter *filter;	/* for the probes; NULL if there is none */
	u32 remote;		/* enum ltt_remote */
	u32 id;			/* the CPU, or LTT_STREAM_STATEDUMP */
	pid_t tid;		/* running, by the last switch; for other CPUs to read */
	bool has_switches;	/* so that tid is kept up to date */
	bool on;
	bool fast_only;		/* its probes use LTT_FAST, so its line must have no version */

	/* Up to the line's version, this is all that LTT_FAST touches. */
	u8 *pos ____cacheline_aligned;
	u8 *limit;		/* of the fast path; NULL sends every event to the slow one */
	u64 time;		/* of the last event, or start or end of a packet */
	u64 events;
	u32 key;		/* the line's generation, plus LTT_STREAM_BUSY */
	pid_t consumer;
	u32 omitted;		/* the events that bundles' probes are not to write */
	u32 context;		/* LTT_CONTEXT_* */
	struct ltt_clock_line line;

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
	struct mutex reader;		/* held to take packets out of the buffer */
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
	if (IS_ENABLED(CONFIG_CPU_BIG_ENDIAN)) {
		put_unaligned(id << 24 | ((u32)now & GENMASK(23, 0)), (u32 *)pos);
	} else if (__builtin_constant_p(id)) {
		/* The first field covers the byte too many. */
		*pos = id;
		put_unaligned((u32)now, (u32 *)(pos + 1));
	} else {
		put_unaligned(id | (u32)now << 8, (u32 *)pos);
	}
	return pos + LTT_HEADER_SIZE;
}

/*
 * The addition is not atomic. An NMI that lands within it may fetch new clock
 * coefficients, and we then store the old generation over the new one. That is
 * harmless: the next event fetches the coefficients again.
 */
static __always_inline void ltt_stream_claim(struct ltt_stream *stream)
{
	/* This makes x86 add to memory. Elsewhere it would load the key a second time. */
	if (IS_ENABLED(CONFIG_X86))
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

/* In the order of context_fields in metadata.c. */
static __always_inline u8 *ltt_put_context(u8 *pos, u32 context)
{
	static const char nameless[TASK_COMM_LEN] = "?";

	if (context == LTT_CONTEXT_TID) {
		ltt_put(pos, s32, current->pid);
		return pos;
	}
	if (!context)
		return pos;
	if (context & LTT_CONTEXT_TID)
		ltt_put(pos, s32, current->pid);
	if (context & LTT_CONTEXT_PID)
		ltt_put(pos, s32, current->tgid);
	/* Never empty, as the context has no forms; see ltt_field_forms(). */
	if (context & LTT_CONTEXT_COMM)
		pos = ltt_put_comm(pos, current->comm[0] ? current->comm : nameless);
	if (context & LTT_CONTEXT_UID)
		ltt_put(pos, u32, ltt_task_uid(current));
	if (context & LTT_CONTEXT_CGROUP)
		ltt_put(pos, u64, ltt_task_cgroup(current));
	return pos;
}

u8 *ltt_stream_put_context(const struct ltt_stream *stream, u8 *pos);
u8 *ltt_stream_reserve_slow(struct ltt_stream *stream, u32 id, size_t size);

/* How an event begins. All but the first may decline, and have then changed nothing. */
enum ltt_way {
	LTT_ANYHOW,		/* it is written or counted as lost, if the stream is on */
	LTT_FAST,		/* only for a stream that is fast_only, and has no context */
	LTT_FAST_CONTEXT,	/* the same with the context */
	LTT_FLEXIBLE,		/* with the context, and on a hypervisor's clock too */
	LTT_ANY_CLOCK,		/* with the context; it calls the kernel's clock */
	LTT_APPEND,		/* right after one of those four, and with its time */
	LTT_APPEND_CONTEXT,	/* the same if the stream has a context */
};

/* With the claim held. The limit leaves room for the largest context. */
static __always_inline bool ltt_stream_place(struct ltt_stream *stream, const u32 *id, size_t size,
					     u64 now, u8 **pos)
{
	/* A step back, an NMI's later event or an unusable line looks like a gap. */
	if (likely(!((now - stream->time) >> LTT_HEADER_TIME_BITS) &&
		   stream->pos + (LTT_HEADER_SIZE + size > LTT_SMALL_EVENT ? size : 0) <
		   stream->limit)) {
		*pos = ltt_put_header(stream, stream->pos, *id, now);
		return true;
	}
	ltt_stream_release(stream);
	return false;
}

static __always_inline void ltt_stream_assert_ours(const struct ltt_stream *stream)
{
	lockdep_assert_irqs_disabled();
	if (IS_ENABLED(CONFIG_DEBUG_PREEMPT) || IS_ENABLED(CONFIG_PROVE_LOCKING))
		WARN_ON_ONCE(!ltt_stream_is_ours(stream));
}

static __always_inline bool ltt_stream_reserve_inline(struct ltt_stream *stream, const u32 *id,
						      size_t size, bool versioned, u8 **pos)
{
	/* First, so that the line is known to be current after it was taken. */
	u64 sample = ltt_clock_sample();

	ltt_stream_assert_ours(stream);
	barrier();
	if (unlikely(stream->key != ltt_clock_generation()))
		return false;
	ltt_stream_claim(stream);
	if (versioned && unlikely(!ltt_clock_line_holds(&stream->line))) {
		ltt_stream_release(stream);
		return false;
	}
	return ltt_stream_place(stream, id, size, ltt_clock_time(&stream->line, sample), pos);
}

static __always_inline bool ltt_stream_reserve_calling(struct ltt_stream *stream, const u32 *id,
						       size_t size, u8 **pos)
{
	u64 now = ktime_get_mono_fast_ns();

	ltt_stream_assert_ours(stream);
	if (unlikely(stream->key & LTT_STREAM_BUSY))
		return false;
	ltt_stream_claim(stream);
	return ltt_stream_place(stream, id, size, now, pos);
}

static __always_inline bool ltt_stream_reserve_anyhow(struct ltt_stream *stream, const u32 *id,
						      size_t size, u8 **pos)
{
	/* Even as one instruction, the clock is too slow to read in vain. */
	if (likely(stream->limit && stream->key == ltt_clock_generation() && ltt_clock_usable() &&
		   ltt_stream_reserve_inline(stream, id, size, true, pos))) {
		if (unlikely(stream->context))
			*pos = ltt_stream_put_context(stream, *pos);
		return true;
	}
	*pos = ltt_stream_reserve_slow(stream, *id, size);
	return *pos;
}

/* With interrupts off, begin an event of at most @size bytes. Its fields go to @pos. */
static __always_inline bool ltt_stream_reserve(struct ltt_stream *stream, const u32 *id,
					       size_t size, enum ltt_way way, u8 **pos)
{
	bool reserved;

	if (way == LTT_ANYHOW)
		return ltt_stream_reserve_anyhow(stream, id, size, pos);
	if (way == LTT_ANY_CLOCK) {
		reserved = ltt_stream_reserve_calling(stream, id, size, pos);
	} else if (way != LTT_APPEND && way != LTT_APPEND_CONTEXT) {
		reserved = ltt_stream_reserve_inline(stream, id, size, way == LTT_FLEXIBLE, pos);
	} else {
		ltt_stream_claim(stream);
		reserved = ltt_stream_place(stream, id, size, stream->time, pos);
	}
	if (reserved && way != LTT_FAST && way != LTT_APPEND)
		*pos = ltt_put_context(*pos, stream->context);
	return reserved;
}

static __always_inline void ltt_stream_advance(struct ltt_stream *stream, u8 *end)
{
	stream->pos = end;
	stream->events++;
	ltt_stream_release(stream);
}

/* End the event, whose last byte is before @end. */
static __always_inline void ltt_stream_commit(struct ltt_stream *stream, u8 *end)
{
	/* A memory dump taken from an NMI must not see pos ahead of the bytes. */
	barrier();
	ltt_stream_advance(stream, end);
}

/*
 * The same for an event with the short header, no context and fields of @size bytes.
 * It saves a step where one instruction can add to memory.
 */
static __always_inline void ltt_stream_commit_size(struct ltt_stream *stream, size_t size)
{
	barrier();
	ltt_stream_advance(stream, stream->pos + LTT_HEADER_SIZE + size);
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
