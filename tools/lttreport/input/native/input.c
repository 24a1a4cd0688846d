// SPDX-License-Identifier: GPL-2.0
/* The extent, the contents and the soundness of one of ltt's traces. */
#include "input.h"
#include "skim.h"
#include "stream.h"

/* Compares the streams with the sizes that the consumer gave when it finished. */
static void check_complete(struct trace *trace, const struct chunk *chunk)
{
	g_auto(GStrv) streams = g_strsplit(chunk_env(chunk, "streams"), " ", 0);
	g_autoptr(GHashTable) by_id = g_hash_table_new(NULL, NULL);
	const struct chunk_file *found;
	struct stream_name stream;

	if (chunk_env_int(chunk, "complete") != 1 || !*streams)
		trace_set_incomplete(trace,
				     "it is still being recorded, or its recorder did not finish");
	for_each_file(file, chunk)
		g_hash_table_insert(by_id, GUINT_TO_POINTER(file->mapping->name.id), file);
	for (char **name = streams; *name; name++) {
		char *size = strchr(*name, '=');
		u64 has;

		if (!size)
			continue;
		*size++ = '\0';
		if (!name_parse_stream(*name, &stream))
			continue;
		found = g_hash_table_lookup(by_id, GUINT_TO_POINTER(stream.id));
		if (!found) {
			trace_set_incomplete(trace, "%s/%s is missing", chunk->path, *name);
			if (stream.id < MAX_CPUS)
				g_array_append_val(trace->silent_cpus, stream.id);
			continue;
		}
		has = found->mapping->name.compressed ? found->summary.bytes : found->mapping->size;
		if (has != g_ascii_strtoull(size, NULL, 10))
			trace_set_incomplete(trace, "%s has %llu of its %s bytes",
					     found->mapping->path, has, size);
	}
}

/* A session that is running, or was killed, may end within a packet without any damage. */
static void note_skipped(struct trace *trace, const struct chunk *chunk,
			 const struct chunk_file *file)
{
	struct packets packets;
	bool more;

	if (!file->summary.skipped && !(file->summary.torn && chunk_env_int(chunk, "complete"))) {
		if (file->summary.torn && !file->mapping->name.compressed)
			trace_note(trace, "%s ends within a packet; if the session is over, 'lttreport repair' saves that packet's events",
				   file->mapping->path);
		return;
	}
	packets_begin(&packets, file->mapping, &chunk->checksums);
	do {
		more = packets_next(&packets);
		if (packets.skipped.damage)
			trace_note_damage(trace, file->mapping->path, packets.skipped.damage,
					  packets.skipped.offset);
	} while (more);
	packets_end(&packets);
}

static void add_file(struct trace *trace, struct chunk *chunk, const struct chunk_file *file)
{
	const struct summary *summary = &file->summary;

	note_skipped(trace, chunk, file);
	trace->bytes += file->mapping->size;
	trace->events += summary->events;
	trace->lost += summary->lost;
	if (!summary->count) {
		/* In a complete trace, this is a CPU that was never online. */
		if (file_is_cpu(file) && !trace_is_complete(trace))
			g_array_append_val(trace->silent_cpus, file->mapping->name.id);
		return;
	}
	chunk->begin = MIN(chunk->begin, summary->begin);
	if (!file_is_cpu(file)) {
		trace->has_dump = true;
		return;
	}
	chunk->end = MAX(chunk->end, summary->end);
	chunk->first_end = MIN(chunk->first_end ?: G_MAXUINT64, summary->end);
	trace->paused |= !!summary->first_gap;
	trace->begin = MIN(trace->begin, summary->begin);
	trace->end = MAX(trace->end, summary->end);
}

static void mark_unavailable(struct trace *trace, const char *list, enum availability why)
{
	g_auto(GStrv) names = g_strsplit(list, " ", 0);

	for (char **name = names; *name; name++) {
		enum event_type type = event_type_find(*name);

		if (type != EV_OTHER) {
			trace->availability[type] = why;
			trace->has[type] = false;
		}
	}
}

static void keep_enabled(struct trace *trace, const char *list)
{
	g_auto(GStrv) names = g_strsplit(list, " ", 0);
	bool enabled[NR_EVENT_TYPES] = { 0 };

	for (char **name = names; *name; name++)
		enabled[event_type_find(*name)] = true;
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		trace->has[type] &= type != EV_OTHER && enabled[type];
}

/* A trace from before checksums has neither the seal nor the file. */
static void note_checksums(struct trace *trace, const struct chunk *chunk)
{
	u64 unchecked = 0;

	if (chunk->seal == SEAL_BROKEN || (chunk->seal == SEAL_ABSENT && chunk->checksums.exist))
		trace_note(trace, "%s/" NAME_METADATA " fails its checksum: it was edited or is damaged, and any answer may be wrong",
			   chunk->path);
	for_each_file(file, chunk)
		unchecked += file->summary.unchecked;
	if (unchecked && (chunk->seal != SEAL_ABSENT || chunk->checksums.exist))
		trace_note(trace, "%llu %s no checksum, as %s/" NAME_CHECKSUMS " is %s; damage there may go unnoticed",
			   unchecked, unchecked == 1 ? "packet has" : "packets have", chunk->path,
			   chunk->checksums.exist ? "incomplete" : "missing");
}

void native_inspect_events(struct trace *trace, const struct chunk *chunk)
{
	keep_enabled(trace, chunk_env(chunk, "events"));
	mark_unavailable(trace, chunk_env(chunk, "events_need_patches"), EVENT_NEEDS_PATCHES);
	mark_unavailable(trace, chunk_env(chunk, "events_without_hook"), EVENT_WITHOUT_HOOK);
}

static void inspect_chunk(struct trace *trace, struct chunk *chunk)
{
	if (!chunk->layout)
		die("the metadata in %s is damaged, or was rewritten by another tool (%s)",
		    chunk->path, chunk->layout_problem);
	check_complete(trace, chunk);
	note_checksums(trace, chunk);
	for_each_file(file, chunk)
		add_file(trace, chunk, file);
	native_inspect_events(trace, chunk);
}

static void add_era(struct trace *trace, u64 begin, u64 step)
{
	struct era era = { begin, (s64)step };
	GArray *eras = trace->eras;

	if (era.step > -MAX_TIME / 2 && era.step < MAX_TIME / 2 &&
	    era.step != (eras->len ? g_array_index(eras, struct era, eras->len - 1).step : 0))
		g_array_append_val(eras, era);
}

/* A flight recording has the offset from after its last step; any other, from its start. */
static void find_eras(struct trace *trace)
{
	u64 first = chunk_epoch(trace->chunks->pdata[0]);

	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		const struct chunk *chunk = trace->chunks->pdata[i];
		u64 own = chunk_epoch(chunk) - first, step = chunk_env_int(chunk, "clock_step");
		u64 time = chunk_env_int(chunk, "clock_step_time");
		bool stepped = time > chunk->begin && time <= chunk->end;

		add_era(trace, chunk->begin, stepped && trace->flight ? own - step : own);
		if (stepped)
			add_era(trace, time, trace->flight ? own : own + step);
	}
}

/* When any CPU is first not covered, after the first dump has begun; 0 if one is not by then. */
static u64 find_first_gap(const struct trace *trace)
{
	g_autoptr(GArray) ends = g_array_new(false, true, sizeof(u64));
	u64 gap = G_MAXUINT64, all_began = 0, dump = 0;

	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		const struct chunk *chunk = trace->chunks->pdata[i];

		for_each_file(file, chunk) {
			const struct summary *summary = &file->summary;
			const u32 cpu = file->mapping->name.id;
			u64 *end;

			if (!file_is_cpu(file))
				dump = i ? dump : summary->begin;
			if (!file_is_cpu(file) || !summary->count)
				continue;
			g_array_set_size(ends, MAX(ends->len, cpu + 1));
			end = &g_array_index(ends, u64, cpu);
			if (!*end)
				all_began = MAX(all_began, summary->begin);
			else if (*end != summary->begin)
				gap = MIN(gap, *end);
			gap = MIN(gap, summary->first_gap ?: gap);
			*end = summary->end;
		}
	}
	for (unsigned int cpu = 0; cpu < ends->len; cpu++)
		gap = MIN(gap, g_array_index(ends, u64, cpu) ?: gap);
	return dump && dump >= all_began && !trace->silent_cpus->len ? gap : 0;
}

static void inspect(struct trace *trace)
{
	const struct chunk *first = trace->chunks->pdata[0];
	const s64 seconds = chunk_env_int(first, "offset_s");

	if (chunk_env_int(first, "freq") != NSEC_PER_SEC ||
	    seconds >= MAX_TIME / (s64)NSEC_PER_SEC || seconds <= -MAX_TIME / (s64)NSEC_PER_SEC)
		die("cannot use %s: its clock is out of range", trace->path);
	trace->epoch = (s64)chunk_epoch(first);
	find_eras(trace);
	trace->seamless_until = trace->filter_tasks ? 0 : find_first_gap(trace);
}

static unsigned int open_chunk(struct trace *trace, unsigned int index, const struct window *window,
			       GPtrArray *streams)
{
	const struct chunk *chunk = trace->chunks->pdata[index];
	struct skim skim;

	skim_init(&skim, trace, chunk->layout, window);
	for_each_file(file, chunk)
		if (file->summary.count && (file_is_cpu(file) || skim_needs_dump(trace, window, index)))
			g_ptr_array_add(streams, native_stream_open(trace, chunk, file, &skim));
	return index + 1;
}

const struct input_ops native_input = { inspect_chunk, inspect, open_chunk };
