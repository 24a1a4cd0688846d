// SPDX-License-Identifier: GPL-2.0
/* What is known of a trace, whichever tracer wrote it. */
#include "trace.h"

#define MAX_DAMAGE_NAMED	5
#define MIN_INDEXED_EVENTS	100000
/* An index that has reached this holds about a tenth of the events. */
#define INDEX_BYTES_PER_EVENT	5

struct trace *trace_new(const char *path, const char *host)
{
	struct trace *trace = g_new(struct trace, 1);

	*trace = (struct trace){
		.path = path,
		.host = host,
		.chunks = g_ptr_array_new(),
		.eras = g_array_new(false, false, sizeof(struct era)),
		.notes = g_ptr_array_new_with_free_func(g_free),
		.damage = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.first_damage = g_ptr_array_new(),
		.silent_cpus = g_array_new(false, false, sizeof(int)),
	};
	return trace;
}

void trace_free(struct trace *trace)
{
	for (unsigned int i = 0; i < trace->chunks->len; i++)
		chunk_free(trace->chunks->pdata[i]);
	g_ptr_array_unref(trace->chunks);
	g_array_unref(trace->eras);
	g_ptr_array_unref(trace->notes);
	g_hash_table_unref(trace->damage);
	g_ptr_array_unref(trace->first_damage);
	g_array_unref(trace->silent_cpus);
	g_free(trace->incomplete);
	g_free(trace);
}

const char *trace_env(const struct trace *trace, const char *key)
{
	return chunk_env(trace->chunks->pdata[0], key);
}

void trace_set_incomplete(struct trace *trace, const char *format, ...)
{
	va_list args;

	if (trace->incomplete)
		return;
	va_start(args, format);
	trace->incomplete = g_strdup_vprintf(format, args);
	va_end(args);
}

void trace_note_damage(struct trace *trace, const char *path, const char *damage, u64 offset)
{
	char *text = g_strdup_printf("%s is damaged: it has %s at byte %llu", path, damage, offset);

	if (g_hash_table_contains(trace->damage, text)) {
		g_free(text);
		return;
	}
	g_hash_table_add(trace->damage, text);
	if (trace->first_damage->len < MAX_DAMAGE_NAMED)
		g_ptr_array_add(trace->first_damage, text);
}

void trace_note(struct trace *trace, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(trace->notes, g_strdup_vprintf(format, args));
	va_end(args);
}

s64 trace_time_of_day(const struct trace *trace, u64 time)
{
	s64 step = 0;

	for (unsigned int i = 0; i < trace->eras->len; i++) {
		const struct era *era = &g_array_index(trace->eras, struct era, i);

		if (era->begin <= time)
			step = era->step;
	}
	return (s64)(time + trace->epoch + step);
}

u64 trace_index_limit(const struct trace *trace)
{
	return trace->events < MIN_INDEXED_EVENTS ? 0 : trace->events * INDEX_BYTES_PER_EVENT;
}

void trace_set_epoch(struct trace *trace, s64 epoch)
{
	u64 shift = trace->epoch - epoch;

	if (trace->end + shift >= MAX_TIME)
		die("cannot use %s: its clock is too far from the other hosts'", trace->path);
	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		struct chunk *chunk = trace->chunks->pdata[i];

		chunk->begin += shift;
		chunk->end += shift;
	}
	for (unsigned int i = 0; i < trace->eras->len; i++)
		g_array_index(trace->eras, struct era, i).begin += shift;
	trace->seamless_until += trace->seamless_until ? shift : 0;
	trace->shift += shift;
	trace->begin += shift;
	trace->end += shift;
	trace->epoch = epoch;
}
