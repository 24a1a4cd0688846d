/* SPDX-License-Identifier: GPL-2.0 */
/* From a list of fields to a record's description and its serializer. */
#ifndef _LTT_RECORD_H
#define _LTT_RECORD_H

#include <linux/irqflags.h>
#include <linux/ltt.h>
#include <linux/overflow.h>
#include <linux/string.h>
#include <trace/ltt_fields.h>
#include <asm/word-at-a-time.h>

#include "event.h"
#include "stream.h"

/* An address that is known to fit in 48 bits. */
#define ltt_hex48(name, value)	(hex48, name, value)

#define ltt_put(pos, type, value)					\
	do {								\
		put_unaligned((type)(value), (type *)(pos));		\
		(pos) += sizeof(type);					\
	} while (0)

/* Writes LTT_OVERRUN bytes more than it keeps. */
static __always_inline u8 *ltt_put_48(u8 *pos, u64 value)
{
	put_unaligned(IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? value << 16 : value, (u64 *)pos);
	return pos + 6;
}

/*
 * Room for the longest string is reserved, so that it need be read only once.
 * Unlike a call of strscpy(), the inline copy saves no registers.
 */
static __always_inline u8 *ltt_put_text(u8 *pos, const char *text, size_t size)
{
	ssize_t length;

#ifdef CONFIG_DCACHE_WORD_ACCESS
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long word, zeroes;

	if (IS_ALIGNED(size, sizeof(word)) && !IS_ENABLED(CONFIG_KMSAN)) {
		for (length = 0; length < size; length += sizeof(word)) {
			word = load_unaligned_zeropad(text + length);
			if (has_zero(word, &zeroes, &constants)) {
				zeroes = create_zero_mask(prep_zero_mask(word, zeroes, &constants));
				/* What follows the NUL is stale kernel memory. */
				word &= zero_bytemask(zeroes);
				put_unaligned(word, (unsigned long *)(pos + length));
				return pos + length + find_zero(zeroes) + 1;
			}
			put_unaligned(word, (unsigned long *)(pos + length));
		}
		pos[size - 1] = '\0';
		return pos + size;
	}
#endif
	length = strscpy((char *)pos, text, size);
	return pos + (length >= 0 ? length + 1 : size);
}

/* The kernel keeps a thread's name padded with NULs. */
static __always_inline u8 *ltt_put_comm(u8 *pos, const char *comm)
{
	memcpy(pos, comm, TASK_COMM_LEN);
	return pos + TASK_COMM_LEN;
}

u8 *ltt_put_argv(struct ltt_stream *stream, u8 *pos, const struct ltt_argv *args, u32 step);

/* Give the event being written the id of another form; see ltt_field_forms(). */
static __always_inline void ltt_shift_form(struct ltt_stream *stream, u32 ids)
{
	stream->pos[stream->pos[0] == LTT_ID_EXTENDED] += ids;
}

/* The most that a field may take, added to the record's. */
#define ltt_size_number(name, value, type, ...)	(__size += sizeof(type))
#define ltt_size_hex48(name, value)		(__size += 6)
#define ltt_size_text(name, value, size)	(__size += (size))
#define ltt_size_comm(name, value)		(__size += TASK_COMM_LEN)
#define ltt_size_argv(name, value)					\
	(__size += sizeof(u8) + sizeof(u32) + min((value)->size, stream->argv_max))

#define ltt_store_number(name, value, type, ...) ltt_put(__pos, type, value);
#define ltt_store_hex48(name, value)		{ __pos = ltt_put_48(__pos, value); }
#define ltt_store_text(name, value, size)	ltt_store_string(ltt_put_text(__pos, value, size))
#define ltt_store_comm(name, value)		ltt_store_string(ltt_put_comm(__pos, value))
#define ltt_store_string(put)						\
	{								\
		u8 *__end = (put);					\
									\
		if (unlikely(!*__pos))					\
			ltt_shift_form(stream, __step);			\
		__step *= ltt_field_forms(LTT_FIELD_STRING);		\
		__pos = __end;						\
	}
#define ltt_store_argv(name, value)					\
	{								\
		__pos = ltt_put_argv(stream, __pos, value, __step);	\
		__step *= ltt_field_forms(LTT_FIELD_STRINGS);		\
	}

#define LTT_NUMBER(name, type, base, labels)				\
	{ name, labels, LTT_FIELD_NUMBER, BITS_PER_TYPE(type), base, is_signed_type(type) }

#define ltt_describe_number(name, value, type, base, labels)		\
	LTT_NUMBER(#name, type, base, labels),
#define ltt_describe_hex48(name, value)		{ #name, NULL, LTT_FIELD_NUMBER, 48, 16 },
#define ltt_describe_text(name, ...)		{ #name, NULL, LTT_FIELD_STRING },
#define ltt_describe_comm(name, ...)		{ #name, NULL, LTT_FIELD_COMM },
#define ltt_describe_argv(name, ...)					\
	PARAMS(LTT_NUMBER(#name "_truncated", u8, 10, NULL),		\
	       LTT_NUMBER(#name "_length", u32, 10, NULL),		\
	       { #name, NULL, LTT_FIELD_STRINGS }),

/* Write an event of the record @name, or count it as lost. */
#define ltt_write(name, stream, ...) ltt_serialize_##name(stream, false, __VA_ARGS__)

/*
 * The fast path alone, with interrupts off. Where there is a cycle counter it calls
 * nothing, so that its caller need save no registers. If it returns false, the
 * event is yet to be written.
 */
#define ltt_try_write(name, stream, ...) ltt_serialize_##name(stream, true, __VA_ARGS__)

/* LTT_RECORD(name, TP_PROTO(...), field, ...) defines ltt_record_<name>. */
#define LTT_RECORD(name, proto, ...)					\
	static const struct ltt_field ltt_fields_##name[] = {		\
		LTT_EACH(describe, __VA_ARGS__)				\
		{ }							\
	};								\
									\
	static struct ltt_record ltt_record_##name __ro_after_init = {	\
		.fields = ltt_fields_##name,				\
	};								\
									\
	static __always_inline bool					\
	ltt_serialize_##name(struct ltt_stream *stream, bool __try, proto) \
	{								\
		u32 __step __maybe_unused = 1;				\
		unsigned long __flags = 0;				\
		size_t __size = 0;					\
		bool __reserved;					\
		u8 *__pos;						\
									\
		LTT_JOIN(size, LTT_COMMA, __VA_ARGS__);			\
		if (!__try)						\
			local_irq_save(__flags);			\
		__reserved = ltt_stream_reserve(stream, &ltt_record_##name.id, \
						__size, __try, &__pos);	\
		if (__reserved) {					\
			LTT_EACH(store, __VA_ARGS__)			\
			ltt_stream_commit(stream, __pos);		\
		}							\
		if (!__try)						\
			local_irq_restore(__flags);			\
		return __reserved;					\
	}

/* Define ltt_event_<event>, whose one record is ltt_record_<event>. */
#define LTT_DEFINE_EVENT(event, event_flags, text, ...)			\
	static struct ltt_event ltt_event_##event __ro_after_init = {	\
		.name = #event,						\
		.description = text,					\
		.records = (struct ltt_record *const[]){ &ltt_record_##event, NULL }, \
		.flags = event_flags,					\
		__VA_ARGS__						\
	}

#endif /* _LTT_RECORD_H */
