// SPDX-License-Identifier: GPL-2.0
/* lttreport export --format ctf: a trace of ltt's, or a window of it, without compression. */
#include <stdlib.h>

#include "disk.h"
#include "export.h"
#include "input/find.h"
#include "input/inspect.h"
#include "repair/copy.h"

struct export {
	struct trace *trace;
	u64 from, to;		/* all times, if no window was asked for */
	struct copy copy;
	u64 packets, events;
};

/* Who is running after @event, if @tid was before it. */
static int follow_thread(const struct export *export, const struct event *event, int tid)
{
	if (!export->trace->has[EV_sched_switch])
		return TID_UNKNOWN;
	switch (event->class->type) {
	case EV_sched_switch:
		return event_int(event, F_next_tid);
	case EV_sched_process_exec:
		return event_int(event, F_tid);
	case EV_ltt_filter:
		return event_int(event, F_passes) ? event_int(event, F_tid) : TID_UNKNOWN;
	default:
		return tid;
	}
}

/*
 * Cuts @events and @header to the window. The first event may keep a compact header,
 * since the packet now begins no earlier than the event before it did.
 */
static void cut(const struct export *export, struct decoder *events, struct ltt_packet *header)
{
	struct decoder decoder = *events;
	struct event event;

	header->timestamp_begin = MAX(header->timestamp_begin, export->from);
	header->timestamp_end = MIN(header->timestamp_end, export->to);
	header->event_count = 0;
	decoder.limit = header->timestamp_end;
	while (decoder_next(&decoder, &event)) {
		if (decoder.time >= export->from) {
			header->event_count++;
			continue;
		}
		header->start_tid = follow_thread(export, &event, header->start_tid);
		events->at = decoder.at;
	}
	events->end = decoder.at;
}

/* Returns whether it met any damage. */
static bool export_stream(struct export *export, const struct chunk_file *file)
{
	struct copy *copy = &export->copy;
	struct packets packets;
	bool damaged = false;
	u64 lost_earlier = 0;

	copy_begin_stream(copy, file->mapping->name.id);
	packets_begin(&packets, file->mapping, &copy->chunk->checksums);
	while (packets_next(&packets)) {
		struct ltt_packet header = packets.packet.header;
		struct decoder events;
		const char *damage;

		if (header.timestamp_end < export->from || header.timestamp_begin > export->to)
			continue;
		damage = packets_open(&packets, copy->chunk->layout, &events);
		if (damage) {
			trace_note_damage(export->trace, file->mapping->path, damage,
					  packets.packet.offset);
			damaged = true;
			continue;
		}
		if (header.timestamp_begin < export->from || header.timestamp_end > export->to)
			cut(export, &events, &header);
		lost_earlier = copy->size ? lost_earlier : header.events_discarded;
		header.events_discarded -= lost_earlier;
		copy_packet(copy, &packets.packet, header, events.at, events.end);
		export->packets++;
		export->events += header.event_count;
	}
	packets_end(&packets);
	copy_end_stream(copy);
	return damaged || file->summary.skipped || file->summary.torn;
}

static void set_env(GString *metadata, const char *key, const char *value)
{
	g_autofree char *start = g_strdup_printf("\n\t%s = ", key);
	const char *line = strstr(metadata->str, start);
	gssize at;

	if (!line)
		return;
	at = line + strlen(start) - metadata->str;
	g_string_erase(metadata, at, strcspn(metadata->str + at, ";"));
	g_string_insert(metadata, at, value);
}

static void end_chunk(struct export *export, bool complete)
{
	struct copy *copy = &export->copy;
	g_autoptr(GString) metadata = copy_read_metadata(copy);
	g_autofree char *sizes = g_strdup_printf("\"%s\"", copy->sizes->str);
	g_autofree char *count = g_strdup_printf("%llu", export->packets);
	char *sealed;

	set_env(metadata, "streams", sizes);
	set_env(metadata, "checksums", count);
	if (!complete)
		set_env(metadata, "complete", "0");
	/* A seal that was broken stays so. */
	sealed = copy->chunk->seal == SEAL_INTACT ? metadata_seal(metadata->str) :
						    strdup(metadata->str);
	if (!sealed)
		die("out of memory");
	copy_end(copy, sealed);
	free(sealed);
}

static void export_chunk(struct export *export, const struct chunk *chunk, const char *output)
{
	bool complete = !export->trace->incomplete;

	copy_begin(&export->copy, export->trace, chunk, output);
	export->packets = 0;
	for_each_file(file, chunk) {
		/* A dump is true only at its own time, and a part of one would mislead. */
		if (!file_is_cpu(file) &&
		    (file->summary.begin < export->from || file->summary.end > export->to))
			continue;
		complete &= !export_stream(export, file);
	}
	end_chunk(export, complete);
}

static void warn_of_flaws(const struct export *export)
{
	const struct trace *trace = export->trace;

	for (unsigned int i = 0; i < trace->notes->len; i++)
		warn("note: %s", (char *)trace->notes->pdata[i]);
	for (unsigned int i = 0; i < trace->first_damage->len; i++)
		warn("note: %s; that part is left out", (char *)trace->first_damage->pdata[i]);
	if (trace->incomplete)
		warn("note: the trace is incomplete: %s", trace->incomplete);
	if (!export->events)
		warn("note: " NOTE_EMPTY_WINDOW);
}

void plain_main(const struct options *options)
{
	g_autoptr(GPtrArray) traces = NULL;
	struct export export = { 0 };
	struct extent extent;
	struct trace *trace;

	if (options_narrow(options))
		die_usage("--format ctf keeps every thread's events; it takes neither --pid nor --comm");
	traces = traces_find(options->directories, options->hosts);
	trace = copy_source(traces, "export --format ctf");
	trace_inspect(trace);
	export.trace = trace;
	extent = (struct extent){ trace->begin, trace->end, trace->epoch, trace->eras };
	options_window(options, &extent, &export.from, &export.to);
	/* The dump may lie a little outside the time that the CPUs cover. */
	export.from = export.from == trace->begin ? 0 : export.from;
	export.to = export.to == trace->end ? G_MAXUINT64 : export.to;

	directory_create(options->output);
	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		const struct chunk *chunk = trace->chunks->pdata[i];

		if (chunk->begin <= export.to && (chunk->end ?: chunk->begin) >= export.from)
			export_chunk(&export, chunk, options->output);
	}
	warn_of_flaws(&export);
	trace_free(trace);
}
