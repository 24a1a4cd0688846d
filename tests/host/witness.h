/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A second use of each record's list of fields. Just before the serializer stores
 * them, their values are written out as text, as decode.c would show them.
 */
#ifndef _HOST_WITNESS_H
#define _HOST_WITNESS_H

#include "schema/record.h"

/* @fields is " name=value" for each. */
extern void (*witness_report)(const struct ltt_stream *stream, const char *record,
			      const char *fields);

void witness_begin(void);
void witness_number(const char *name, u64 value, bool is_signed);
void witness_text(const char *name, const char *text, size_t size);
void witness_argv(const char *name, const struct ltt_argv *args, size_t size);
void witness_end(const struct ltt_stream *stream, const char *serializer);

#define ltt_witness_number(name, value, type, ...)			\
	witness_number(#name, (type)(value), is_signed_type(type));
#define ltt_witness_hex48(name, value, sign)	witness_number(#name, value, sign);
#define ltt_witness_text(name, value, size)	witness_text(#name, value, size);
#define ltt_witness_comm(name, value)		witness_text(#name, value, TASK_COMM_LEN);
#define ltt_witness_array(name, values, type, count, max)		\
	{								\
		witness_number(#name "_length", count, false);		\
		for (unsigned int __i = 0; __i < (count); __i++)	\
			witness_number(#name, (values)[__i], false);	\
	}
#define ltt_witness_argv(name, value)		witness_argv(#name, value, stream->argv_max);

#define WITNESS_describe(...)
#define WITNESS_store(...)						\
	{								\
		witness_begin();					\
		LTT_JOIN(witness, LTT_NOTHING, __VA_ARGS__)		\
		witness_end(stream, __func__);				\
	}

#undef LTT_EACH
#define LTT_EACH(op, ...)	WITNESS_##op(__VA_ARGS__) LTT_JOIN(op, LTT_NOTHING, __VA_ARGS__)

#endif /* _HOST_WITNESS_H */
