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

#include "buffer/stream.h"
#include "event.h"

/* An address that is known to fit in 48 bits. */
#define ltt_hex48(name, value)	(hex48, name, value, false)
/* The same for a value that may be negative. */
#define ltt_signed48(name, value) (hex48, name, value, true)
/* name_length, and that many unsigned numbers from @values, which are at most @max. */
#define ltt_array(type, name, values, count, max)	(array, name, values, type, count, max)

/* Writes LTT_OVERRUN bytes more than it keeps. */
static __always_inline u8 *ltt_put_48(u8 *pos, u64 value)
{
	put_unaligned(IS_ENABLED(CONFIG_CPU_BIG_ENDIAN) ? value << 16 : value, (u64 *)pos);
	return pos + 6;
}

#ifdef CONFIG_DCACHE_WORD_ACCESS
/* Copy the word at @offset. True if it has a NUL; *@end is then the place after that. */
static __always_inline bool ltt_put_word(u8 *pos, const char *text, size_t offset, u8 **end)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long word = load_unaligned_zeropad(text + offset), zeroes;
	unsigned long *to = (unsigned long *)(pos + offset);

	put_unaligned(word, to);
	if (likely(!has_zero(word, &zeroes, &constants)))
		return false;
	/* Read again, so that the loop need not keep a copy. */
	barrier();
	word = get_unaligned(to);
	zeroes = create_zero_mask(prep_zero_mask(word, zeroes, &constants));
	/* What follows the NUL is stale kernel memory. */
	put_unaligned(word & zero_bytemask(zeroes), to);
	*end = pos + offset + find_zero(zeroes) + 1;
	return true;
}
#endif

/*
 * Room for the longest string is reserved, so that it need be read only once.
 * Unlike a call of strscpy(), the inline copy saves no registers.
 */
static __always_inline u8 *ltt_put_text(u8 *pos, const char *text, size_t size)
{
	ssize_t length;

#ifdef CONFIG_DCACHE_WORD_ACCESS
	if (IS_ALIGNED(size, 2 * sizeof(long)) && !IS_ENABLED(CONFIG_KMSAN)) {
		u8 *end;

		for (length = 0; length < size; length += 2 * sizeof(long))
			if (ltt_put_word(pos, text, length, &end) ||
			    ltt_put_word(pos, text, length + sizeof(long), &end))
				return end;
		pos[size - 1] = '\0';
		return pos + size;
	}
#endif
	length = strscpy((char *)pos, text, size);
	return pos + (length >= 0 ? length + 1 : size);
}

u8 *ltt_put_argv(struct ltt_stream *stream, u8 *pos, const struct ltt_argv *args, u32 step);

/* Give the event being written the id of another form; see ltt_field_forms(). */
static __always_inline void ltt_shift_form(struct ltt_stream *stream, u32 ids)
{
	u16 *wide = (u16 *)(stream->pos + 1);

	if (stream->pos[0] == LTT_ID_EXTENDED)
		put_unaligned(get_unaligned(wide) + ids, wide);
	else
		stream->pos[0] += ids;
}

/* The most that a field may take, added to the record's. */
#define ltt_size_number(name, value, type, ...)	(__size += sizeof(type))
#define ltt_size_hex48(name, ...)		(__size += 6)
#define ltt_size_text(name, value, size)	(__size += (size))
#define ltt_size_comm(name, value)		(__size += TASK_COMM_LEN)
#define ltt_size_array(name, values, type, count, max)			\
	(__size += sizeof(u16) + (count) * sizeof(type))
#define ltt_size_argv(name, value)					\
	(__size += sizeof(u8) + sizeof(u32) + min((value)->size, stream->argv_max))

/* The same with no arguments at hand, for the check when an event is registered. */
#define ltt_largest_number		ltt_size_number
#define ltt_largest_hex48		ltt_size_hex48
#define ltt_largest_text		ltt_size_text
#define ltt_largest_comm		ltt_size_comm
#define ltt_largest_array(name, values, type, count, max)		\
	ltt_size_array(name, values, type, max, max)
#define ltt_largest_argv(name, value)	(__size += sizeof(u8) + sizeof(u32))

/* A size may be a sizeof() of an argument, so @result has those as variables. */
#define LTT_WITH(result, ...)						\
	__LTT_WITH(result, __VA_ARGS__, u8 __1, u8 __2, u8 __3, u8 __4, u8 __5)
#define __LTT_WITH(result, a, b, c, d, e, f, ...)			\
	({								\
		__maybe_unused a; __maybe_unused b; __maybe_unused c;	\
		__maybe_unused d; __maybe_unused e; __maybe_unused f;	\
		result;							\
	})

#define ltt_store_number(name, value, type, ...) ltt_put(__pos, type, value);
#define ltt_store_hex48(name, value, ...)	{ __pos = ltt_put_48(__pos, value); }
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
#define ltt_store_array(name, values, type, count, max)			\
	{								\
		const type *__at = (values), *__end = __at + (count);	\
									\
		ltt_put(__pos, u16, __end - __at);			\
		while (__at < __end)					\
			ltt_put(__pos, type, *__at++);			\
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
#define ltt_describe_hex48(name, value, sign)	{ #name, NULL, LTT_FIELD_NUMBER, 48, 16, sign },
#define ltt_describe_text(name, ...)		{ #name, NULL, LTT_FIELD_STRING },
#define ltt_describe_comm(name, ...)		{ #name, NULL, LTT_FIELD_COMM },
#define ltt_describe_array(name, values, type, ...)			\
	PARAMS(LTT_NUMBER(#name "_length", u16, 10, NULL),		\
	       { #name, NULL, LTT_FIELD_NUMBERS, BITS_PER_TYPE(type), 16 }),
#define ltt_describe_argv(name, ...)					\
	PARAMS(LTT_NUMBER(#name "_truncated", u8, 10, NULL),		\
	       LTT_NUMBER(#name "_length", u32, 10, NULL),		\
	       { #name, NULL, LTT_FIELD_STRINGS }),

/* How many forms a record has. With too many it is always a rare one. */
#define ltt_forms_number(...)		((void)0)
#define ltt_forms_hex48(...)		((void)0)
#define ltt_forms_array(...)		((void)0)
#define ltt_forms_text(...)		(__forms *= ltt_field_forms(LTT_FIELD_STRING))
#define ltt_forms_comm(...)		(__forms *= ltt_field_forms(LTT_FIELD_COMM))
#define ltt_forms_argv(...)		(__forms *= ltt_field_forms(LTT_FIELD_STRINGS))

/* With interrupts off, write an event of the record @name, or count it as lost. */
#define ltt_write(name, stream, ...) ltt_serialize_##name(stream, LTT_ANYHOW, __VA_ARGS__)

/*
 * A fast path alone; see enum ltt_way. Where there is a cycle counter it calls
 * nothing, so that its caller need save no registers. If it returns false, the
 * event is yet to be written.
 */
#define ltt_try_write(name, stream, way, ...) ltt_serialize_##name(stream, way, __VA_ARGS__)

/* LTT_RECORD(name, TP_PROTO(...), field, ...) defines ltt_record_<name>. */
#define LTT_RECORD(name, proto, ...) \
	__LTT_RECORD(name, false, -1, PARAMS(proto), __VA_ARGS__)

/* The same for one that may always take the slow path, and 7 bytes more. */
#define LTT_RARE_RECORD(name, proto, ...) \
	__LTT_RECORD(name, true, -1, PARAMS(proto), __VA_ARGS__)

/* The same for one of numbers alone, whose id is below LTT_NR_FIXED_IDS. */
#define LTT_FIXED_RECORD(name, id, proto, ...) \
	__LTT_RECORD(name, false, id, PARAMS(proto), __VA_ARGS__)

#define __LTT_RECORD(name, is_rare, fixed_id, proto, ...)		\
	static const struct ltt_field ltt_fields_##name[] = {		\
		LTT_EACH(describe, __VA_ARGS__)				\
		{ }							\
	};								\
									\
	static size_t ltt_largest_##name##_size(void)			\
	{								\
		size_t __size = 0;					\
									\
		return LTT_WITH((LTT_JOIN(largest, LTT_COMMA, __VA_ARGS__)), proto); \
	}								\
									\
	static struct ltt_record ltt_record_##name __ro_after_init = {	\
		.fields = ltt_fields_##name,				\
		.largest = ltt_largest_##name##_size,			\
		.rare = (is_rare),					\
		.fixed = (fixed_id) >= 0,				\
		.id = (fixed_id),					\
	};								\
									\
	static __always_inline bool					\
	ltt_serialize_##name(struct ltt_stream *stream, enum ltt_way __way, proto) \
	{								\
		const u32 __fixed = (fixed_id);				\
		const u32 *__id = (fixed_id) >= 0 ? &__fixed : &ltt_record_##name.id; \
		u32 __step __maybe_unused = 1;				\
		u32 __forms = 1;					\
		size_t __size = 0;					\
		u8 *__pos, *__fields;					\
									\
		LTT_JOIN(size, LTT_COMMA, __VA_ARGS__);			\
		LTT_JOIN(forms, LTT_COMMA, __VA_ARGS__);		\
		if ((is_rare) || __forms > LTT_SHORT_FORMS_MAX) {	\
			__pos = __way != LTT_ANYHOW ? NULL :		\
				ltt_stream_reserve_slow(stream, *__id, __size); \
			if (!__pos)					\
				return false;				\
		} else if (!ltt_stream_reserve(stream, __id, __size, __way, &__pos)) { \
			return false;					\
		}							\
		__fields = __pos;					\
		LTT_EACH(store, __VA_ARGS__)				\
		if ((__way == LTT_FAST || __way == LTT_APPEND) &&	\
		    IS_ENABLED(CONFIG_X86) && __builtin_constant_p(__pos - __fields)) \
			ltt_stream_commit_size(stream, __pos - __fields); \
		else							\
			ltt_stream_commit(stream, __pos);		\
		return true;						\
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
