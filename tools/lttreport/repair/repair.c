// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport repair: copies a trace without what keeps babeltrace2 from reading it.
 * A torn last packet may be most of a short trace, so its whole events are saved too.
 */
#include "copy.h"
#include "disk.h"
#include "input/find.h"
#include "repair.h"

/* So many zeroes end a packet only if the rest of it never reached the disk. */
#define TORN_ZEROES	64

/* The consumer's last act is to add to the metadata, so that can be torn too. */
static bool mend_metadata(const struct chunk *chunk, GString *text)
{
	/* It ends with the environment, whose whole lines are worth closing. */
	const char *last = g_strrstr(text->str, ";\n");
	const size_t length = last ? last + strlen(";\n") - text->str : 0;
	bool torn = length + strspn(text->str + length, "\n") != text->len;

	g_string_truncate(text, length);
	if (!g_str_has_suffix(text->str, "\n" METADATA_END)) {
		g_string_append(text, METADATA_END);
		torn = true;
	}
	if (torn)
		say("%s/" NAME_METADATA ": dropped an unfinished declaration at its end",
		    chunk->path);
	else if (chunk->seal == SEAL_BROKEN)
		say("%s/" NAME_METADATA ": fails its checksum, and is copied as it is", chunk->path);
	return torn || chunk->seal == SEAL_BROKEN;
}

/* Writes the events of the file's last packet that are certainly whole. Returns their number. */
static u32 salvage(struct copy *copy, const struct mapped_file *file, const struct packet *packet)
{
	const u8 *first = file->data + packet->events, *end = file->data + file->size, *cut = first;
	struct ltt_packet header = packet->header;
	struct decoder decoder;
	struct event event;
	u32 count = 0;

	if (file->name.compressed)
		return 0;
	while (end > first && !end[-1])
		end--;
	/* Only a tear is known to have spared what lies before it. */
	if (packet->has_checksum && packet->end == file->size &&
	    file->data + file->size - end < TORN_ZEROES)
		return 0;

	/* The last event that decodes may have been made whole by chance, so it is left out. */
	decoder_begin(&decoder, copy->chunk->layout, &header, first, end - first);
	for (const u8 *at = first; decoder_next(&decoder, &event); at = decoder.at) {
		cut = at;
		count++;
	}
	if (count < 2)
		return 0;
	header.timestamp_end = decoder.time;
	header.event_count = count - 1;
	copy_packet(copy, packet, header, first, cut);
	return header.event_count;
}

/* Tells of the bytes from @offset to @end. @packet is the one that they hold, or NULL. */
static void drop(struct copy *copy, const struct mapped_file *file, const char *damage, u64 offset,
		 u64 end, const struct packet *packet)
{
	g_autoptr(GString) account = g_string_new(NULL);
	const u64 before = copy->size;

	if (packet) {
		const u32 held = packet->header.event_count;

		g_string_printf(account, ", with %u of that packet's %u events",
				held - (end == file->size ? salvage(copy, file, packet) : 0), held);
	}
	say("%s: %s at byte %llu; dropped %s%llu of %llu bytes%s", file->path, damage, offset,
	    end == file->size ? "the last " : "", end - offset - (copy->size - before), file->size,
	    account->str);
}

/* Returns whether anything was dropped. */
static bool repair_stream(struct copy *copy, struct mapped_file *file)
{
	struct packets packets;
	const struct packet *packet = &packets.packet;
	const struct skipped *skipped = &packets.skipped;
	bool dropped = false;

	copy_begin_stream(copy, file->name.id);
	for (packets_begin(&packets, file, &copy->chunk->checksums); packets_next(&packets);) {
		struct decoder events = { 0 }, ahead;
		const char *damage = packets_open(&packets, copy->chunk->layout, &events);

		if (skipped->damage)
			drop(copy, file, skipped->damage, skipped->offset, packet->offset, NULL);
		ahead = events;
		if (!damage && !decoder_check(&ahead))
			damage = "a packet that does not decode to its end";
		if (damage)
			drop(copy, file, damage, packet->offset, packet->end, packet);
		else
			copy_packet(copy, packet, packet->header, events.at, events.end);
		dropped |= skipped->damage || damage;
	}
	if (skipped->damage)
		drop(copy, file, skipped->damage, skipped->offset, file->size,
		     skipped->is_torn && skipped->torn.header.magic ? &skipped->torn : NULL);
	packets_end(&packets);
	copy_end_stream(copy);
	return dropped || skipped->damage;
}

static bool repair_chunk(const struct trace *trace, const struct chunk *chunk, const char *output)
{
	g_autoptr(GString) metadata = NULL;
	struct copy copy;
	bool dropped;

	if (!chunk->layout)
		die("%s/" NAME_METADATA " is beyond repair: %s", chunk->path, chunk->layout_problem);
	copy_begin(&copy, trace, chunk, output);
	metadata = copy_read_metadata(&copy);
	dropped = mend_metadata(chunk, metadata);
	for_each_file(file, chunk)
		dropped |= repair_stream(&copy, file->mapping);
	copy_end(&copy, metadata->str);
	for (unsigned int i = 0; i < chunk->strays->len; i++)
		say("%s/%s: left out, as it is no stream of the trace", chunk->path,
		    (char *)chunk->strays->pdata[i]);
	return dropped || chunk->strays->len;
}

void repair_main(const struct options *options)
{
	g_autoptr(GPtrArray) traces = traces_find(options->directories, options->hosts);
	struct trace *trace = copy_source(traces, "repair");
	bool dropped = false;

	directory_create(options->output);
	for (unsigned int i = 0; i < trace->chunks->len; i++)
		dropped |= repair_chunk(trace, trace->chunks->pdata[i], options->output);
	say("%s: %s", options->output, dropped ? "holds the rest" : "a copy; no damage was found");
	trace_free(trace);
}
