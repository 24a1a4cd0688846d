// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport repair: copies a trace without the torn tails of its streams.
 *
 * Whole packets are copied as they are. The packet that the damage begins in
 * may be most of a short trace, so its whole events are saved too. Only the
 * decoder knows where events end: it is given the torn packet alone, and the
 * packet is cut at the header of the last event that it yields.
 */
#include <errno.h>
#include <unistd.h>

#include "input/packets.h"
#include "input/source.h"
#include "repair.h"
#include "text.h"

#define HEADER_SIZE	sizeof(struct ltt_packet)
#define LONG_HEADER_ID	255

struct packet {
	struct ltt_packet header;	/* in our byte order */
	bool foreign;
	GByteArray *events;
};

/* How far the decoder got. */
struct decoded {
	u64 count;
	u64 last_id, last_time;
	bool clean;
};

static void write_file(const char *path, const void *head, size_t head_size,
		       const void *tail, size_t tail_size)
{
	FILE *file = file_create(path);

	fwrite(head, 1, head_size, file);
	fwrite(tail, 1, tail_size, file);
	file_close(file, path);
}

static struct ltt_packet header_on_disk(const struct packet *packet)
{
	struct ltt_packet header = packet->header;

	header.content_size = (HEADER_SIZE + packet->events->len) * 8;
	header.packet_size = header.content_size;
	if (packet->foreign)
		packet_swap(&header);
	return header;
}

/* False once an event lies outside the packet's time, as zeroes soon do. */
static bool note_message(struct decoded *decoded, const struct packet *packet,
			 const bt_message *message)
{
	u64 time;

	if (bt_message_get_type(message) != BT_MESSAGE_TYPE_EVENT)
		return true;
	time = bt_clock_snapshot_get_value(
		bt_message_event_borrow_default_clock_snapshot_const(message));
	if (time < decoded->last_time || time > packet->header.timestamp_end ||
	    decoded->count == packet->header.event_count)
		return false;
	decoded->count++;
	decoded->last_time = time;
	decoded->last_id = bt_event_class_get_id(
		bt_event_borrow_class_const(bt_message_event_borrow_event_const(message)));
	return true;
}

/* @bench is a directory that holds only the metadata. */
static struct decoded decode(const struct packet *packet, const char *bench)
{
	struct decoded decoded = { .last_time = packet->header.timestamp_begin };
	char *path = g_build_filename(bench, "packet", NULL);
	struct ltt_packet header = header_on_disk(packet);
	bt_message_array_const messages;
	struct source *source;
	bool sound = true;
	int count = -1;

	write_file(path, &header, HEADER_SIZE, packet->events->data, packet->events->len);
	source = source_open(bench);
	while (source && sound && (count = source_read(source, 0, &messages)) > 0) {
		for (int i = 0; i < count; i++) {
			sound = sound && note_message(&decoded, packet, messages[i]);
			bt_message_put_ref(messages[i]);
		}
	}
	bt_current_thread_clear_error();
	if (source)
		source_close(source);
	unlink(path);
	g_free(path);
	decoded.clean = sound && !count;
	return decoded;
}

/* Whether the @size bytes at @p are the low ones of @value, in the packet's order. */
static bool holds(const struct packet *packet, const u8 *p, size_t size, u64 value)
{
	bool little = (G_BYTE_ORDER == G_LITTLE_ENDIAN) != packet->foreign;

	for (size_t i = 0; i < size; i++)
		if (p[little ? i : size - 1 - i] != (u8)(value >> 8 * i))
			return false;
	return true;
}

static size_t find_last_event(const struct packet *packet, const struct decoded *decoded)
{
	const u8 *data = packet->events->data;
	size_t size = packet->events->len;

	for (size_t at = size; at--;) {
		if (at + 10 <= size && data[at] == LONG_HEADER_ID &&
		    data[at + 1] == decoded->last_id &&
		    holds(packet, data + at + 2, 8, decoded->last_time))
			return at;
		/* A long header's id and time would pass for a short one. */
		if (at + 4 <= size && data[at] == decoded->last_id &&
		    holds(packet, data + at + 1, 3, decoded->last_time) &&
		    !(at && at + 9 <= size && data[at - 1] == LONG_HEADER_ID &&
		      holds(packet, data + at + 1, 8, decoded->last_time)))
			return at;
	}
	return 0;
}

/* Leaves the events that are certainly whole, which may be none. */
static void salvage(struct packet *packet, const char *bench)
{
	GByteArray *events = packet->events;
	struct decoded decoded;

	while (events->len && !events->data[events->len - 1])
		g_byte_array_set_size(events, events->len - 1);
	decoded = decode(packet, bench);
	g_byte_array_set_size(events, decoded.count ? find_last_event(packet, &decoded) : 0);
	packet->header.timestamp_end = decoded.last_time;

	decoded = decode(packet, bench);
	if (!decoded.clean)
		g_byte_array_set_size(events, 0);
	packet->header.event_count = events->len ? decoded.count : 0;
}

/* As much of the packet at @offset as the file has; false if no header is there. */
static bool packet_read(struct packet *packet, FILE *file, u64 offset, u64 not_before)
{
	struct ltt_packet *header = &packet->header;
	size_t size;

	if (fseeko(file, offset, SEEK_SET) || fread(header, HEADER_SIZE, 1, file) != 1)
		return false;
	packet->foreign = packet_is_foreign(header);
	if (packet->foreign)
		packet_swap(header);
	if (header->magic != LTT_PACKET_MAGIC || header->packet_size / 8 < HEADER_SIZE ||
	    header->timestamp_begin < not_before)
		return false;
	size = header->packet_size / 8 - HEADER_SIZE;
	g_byte_array_set_size(packet->events, size);
	g_byte_array_set_size(packet->events, fread(packet->events->data, 1, size, file));
	return true;
}

static void copy_start(FILE *in, const char *from, FILE *out, u64 size)
{
	char buffer[1 << 16];

	rewind(in);
	while (size) {
		size_t count = fread(buffer, 1, MIN(size, sizeof(buffer)), in);

		if (!count)
			die("cannot read %s: %s", from, ferror(in) ? strerror(errno) : "it shrank");
		fwrite(buffer, 1, count, out);
		size -= count;
	}
}

static void say(const char *path, const char *text)
{
	GString *line = g_string_new(NULL);

	text_escape(line, path);
	printf("%s: %s\n", line->str, text);
	g_string_free(line, true);
}

/* Finds the packet that the damage begins in, and corrects @packets to end there. */
static bool find_torn(struct packet *packet, FILE *in, struct packets *packets, const char *bench)
{
	struct decoded decoded;

	/* Zeroes may have replaced the end of a packet whose header is sound. */
	if (packets->count && packet_read(packet, in, packets->last, 0)) {
		decoded = decode(packet, bench);
		if (!decoded.clean || decoded.count != packet->header.event_count) {
			packets->whole = packets->last;
			packets->damage = "a packet that does not decode to its end";
			return true;
		}
	}
	return packets->damage && packet_read(packet, in, packets->whole, packets->end) &&
	       packet->header.events_discarded >= packets->lost;
}

/* Returns whether anything was dropped. */
static bool repair_stream(const char *from, const char *to, const char *bench)
{
	struct packet packet = { .events = g_byte_array_new() };
	GString *account = g_string_new(NULL);
	FILE *in = fopen(from, "re"), *out;
	struct ltt_packet header;
	struct packets packets;
	u64 kept, held;
	bool torn;

	if (!in)
		die("cannot read %s: %s", from, strerror(errno));
	packets_scan(from, &packets);
	torn = find_torn(&packet, in, &packets, bench);
	out = file_create(to);
	copy_start(in, from, out, packets.whole);
	kept = packets.whole;
	if (torn) {
		held = packet.header.event_count;
		salvage(&packet, bench);
		if (packet.events->len) {
			header = header_on_disk(&packet);
			fwrite(&header, HEADER_SIZE, 1, out);
			fwrite(packet.events->data, 1, packet.events->len, out);
			kept += HEADER_SIZE + packet.events->len;
		}
		g_string_printf(account, ", with %llu of that packet's %llu events",
				held - packet.header.event_count, held);
	}
	file_close(out, to);
	fclose(in);

	if (packets.damage) {
		char *text = g_strdup_printf("%s at byte %llu; dropped the last %llu of %llu bytes%s",
					     packets.damage, packets.whole, packets.size - kept,
					     packets.size, account->str);

		say(from, text);
		g_free(text);
	}
	g_string_free(account, true);
	g_byte_array_unref(packet.events);
	return packets.damage;
}

/* The consumer's last act is to add to the metadata, so that can be torn too. */
static bool repair_metadata(const struct chunk *chunk, const char *directory)
{
	char *from = g_build_filename(chunk->path, "metadata", NULL);
	char *to = g_build_filename(directory, "metadata", NULL);
	const char *closing;
	char *text, *end;
	size_t size;
	bool torn;

	if (!g_file_get_contents(from, &text, &size, NULL))
		die("cannot read %s: %s", from, strerror(errno));
	/* It ends with the environment, whose whole lines are worth closing. */
	end = g_strrstr(text, ";\n");
	if (!end)
		die("%s is beyond repair", from);
	end += strlen(";\n");
	closing = end - text >= 4 && !strncmp(end - 4, "\n};", 3) ? "" : "};\n";
	torn = *closing || end + strspn(end, "\n") != text + size;
	write_file(to, text, end - text, closing, strlen(closing));
	if (torn)
		say(from, "dropped an unfinished declaration at its end");
	g_free(text);
	g_free(from);
	g_free(to);
	return torn;
}

static bool repair_chunk(const struct chunk *chunk, const char *directory)
{
	char *bench = g_build_filename(directory, ".bench", NULL);
	char *link = g_build_filename(bench, "metadata", NULL);
	GPtrArray *names = chunk_streams(chunk);
	bool dropped;
	int cpu;

	directory_create(directory);
	dropped = repair_metadata(chunk, directory);
	directory_create(bench);
	if (symlink("../metadata", link))
		die("cannot create %s: %s", link, strerror(errno));

	for (unsigned int i = 0; i < names->len; i++) {
		char *from = g_build_filename(chunk->path, names->pdata[i], NULL);
		char *to = g_build_filename(directory, names->pdata[i], NULL);

		if (chunk_stream_cpu(names->pdata[i], &cpu)) {
			dropped |= repair_stream(from, to, bench);
		} else {
			say(from, "left out, as it is no stream of the trace");
			dropped = true;
		}
		g_free(from);
		g_free(to);
	}
	unlink(link);
	rmdir(bench);
	g_ptr_array_unref(names);
	g_free(link);
	g_free(bench);
	return dropped;
}

void repair_main(const struct options *options)
{
	GPtrArray *chunks = chunks_find(options->directory);
	bool dropped = false;

	if (((struct chunk *)chunks->pdata[0])->lttng)
		die("%s is a trace of LTTng's, and only ltt's can be repaired", options->directory);
	directory_create(options->output);
	for (unsigned int i = 0; i < chunks->len; i++) {
		const struct chunk *chunk = chunks->pdata[i];
		char *name = chunks->len > 1 ? g_path_get_basename(chunk->path) : NULL;
		char *directory = g_build_filename(options->output, name, NULL);

		dropped |= repair_chunk(chunk, directory);
		g_free(directory);
		g_free(name);
	}
	say(options->output, dropped ? "holds the rest" : "a copy; no damage was found");
}
