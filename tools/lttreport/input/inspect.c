// SPDX-License-Identifier: GPL-2.0
/* Finds out what a trace holds, through the input that can read it. */
#include "babeltrace/input.h"
#include "copies.h"
#include "inspect.h"
#include "live/input.h"
#include "native/input.h"

const struct input_ops *trace_input(const struct trace *trace)
{
	if (trace->tap)
		return &live_input;
	return trace->lttng ? &babeltrace_input : &native_input;
}

static void note_strays(struct trace *trace, const struct chunk *chunk)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (unsigned int i = 0; i < chunk->strays->len; i++)
		g_string_append(g_string_append(names, i ? ", " : ""), chunk->strays->pdata[i]);
	if (names->len)
		trace_note(trace, "ignoring what is no part of the trace in %s, and would confuse babeltrace2: %s",
			   chunk->path, names->str);
}

static int by_begin(const void *a, const void *b)
{
	return compare((*(struct chunk *const *)a)->begin, (*(struct chunk *const *)b)->begin);
}

static void read_env(struct trace *trace, const struct chunk *chunk)
{
	trace->lttng = chunk->lttng;
	trace->dialect = chunk->lttng ? DIALECT_LTTNG : DIALECT_LTT;
	trace->exact_packets = !chunk->lttng;
	trace->machine = g_intern_string(chunk_env(chunk, "machine"));
	trace->abi = chunk_abi(chunk);
	trace->narrow = chunk_env_int(chunk, "register_bits") == 32;
	trace->stock = !strcmp(chunk_env(chunk, "source"), "stock");
	trace->flight = !strcmp(chunk_env(chunk, "mode"), "flight");
	trace->overwritten = chunk_env_int(chunk, "overwritten");
	trace->filter_tasks = chunk_env_int(chunk, "filter_tasks");
	trace->filter_syscalls = chunk_env_int(chunk, "filter_syscalls");
	trace->consumer_pid = chunk_env_int(chunk, "consumer_pid");
	trace->syscall_bias = chunk_env_int(chunk, "syscall_bias_ns");
	if (trace->syscall_bias > LTT_SYSCALL_BIAS_MAX)
		trace->syscall_bias = 0;
}

void trace_inspect(struct trace *trace)
{
	GPtrArray *chunks = trace->chunks;
	unsigned int kept = 0;

	read_env(trace, chunks->pdata[0]);
	trace->begin = G_MAXUINT64;
	memset(trace->has, !trace->lttng, sizeof(trace->has));
	chunks_drop_copies(chunks, trace->notes);

	for (unsigned int i = 0; i < chunks->len; i++) {
		struct chunk *chunk = chunks->pdata[i];

		chunk->begin = NO_PACKETS;
		trace_input(trace)->inspect_chunk(trace, chunk);
		if (chunk->begin == NO_PACKETS) {
			chunk_free(chunk);
			continue;
		}
		note_strays(trace, chunk);
		chunks->pdata[kept++] = chunk;
	}
	g_ptr_array_set_size(chunks, kept);
	g_ptr_array_sort(chunks, by_begin);
	if (kept)
		trace_input(trace)->inspect(trace);
	if (trace->begin > trace->end) {
		const char *why = trace->first_damage->len ? trace->first_damage->pdata[0] :
							     trace->incomplete;

		die("%s has no packets from any CPU%s%s", trace->path, why ? ": " : "", why ?: "");
	}
	if (trace->end >= MAX_TIME || trace->epoch >= MAX_TIME || trace->epoch <= -MAX_TIME)
		die("cannot use %s: its clock is out of range", trace->path);
}
