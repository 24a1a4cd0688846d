// SPDX-License-Identifier: GPL-2.0
#include "witness.h"

void (*witness_report)(const struct ltt_stream *stream, const char *record, const char *fields);

static char text[4 * LTT_ARGV_MAX];
static struct seq_buf fields = { text, sizeof(text) };
static void (*disturb)(void);

/* No other event may come between, as it would share the text. */
void witness_begin(void)
{
	disturb = host_disturb;
	host_disturb = NULL;
	fields.len = 0;
}

void witness_number(const char *name, u64 value, bool is_signed)
{
	seq_buf_printf(&fields, is_signed ? " %s=%lld" : " %s=%llu", name, value);
}

void witness_text(const char *name, const char *value, size_t size)
{
	seq_buf_printf(&fields, " %s=\"%.*s\"", name, (int)size - 1, value);
}

/* As many arguments as begin within @size bytes, the last of them perhaps cut. */
void witness_argv(const char *name, const struct ltt_argv *args, size_t size)
{
	size_t kept = min(size, args->size), count = 0, at;

	for (at = 0; at < kept; at += strlen(args->strings + at) + 1)
		count++;
	seq_buf_printf(&fields, " %s_truncated=%d %s_length=%zu", name,
		       !args->whole || args->size > size, name, count);
	for (at = 0; at < kept; at += strlen(args->strings + at) + 1)
		witness_text(name, args->strings + at, kept - at);
}

void witness_end(const struct ltt_stream *stream, const char *serializer)
{
	assert(!seq_buf_has_overflowed(&fields));
	host_disturb = disturb;
	if (witness_report)
		witness_report(stream, serializer + strlen("ltt_serialize_"), text);
}
