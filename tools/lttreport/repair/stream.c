// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the packets of a stream that are sound, and leaves gaps for the others.
 *
 * A torn last packet may be most of a short trace, so its whole events are saved
 * too. Only the decoder knows where events end: it is given that packet alone,
 * and the packet is cut at the header of the last event that it yields.
 */
#include "decode.h"
#include "disk.h"
#include "input/packets.h"
#include "stream.h"

#define HEADER_SIZE	sizeof(struct ltt_packet)
#define LONG_HEADER_ID	255
/* Each decoding parses the metadata anew, so it takes packets up to this size. */
#define BATCH_SIZE	(16 << 20)

struct stream {
	const char *path, *bench;
	const u8 *data;
	int cpu;
	struct packets read;	/* whole is how far, and the rest is about what was kept */
	FILE *out;
};

struct packet {
	struct ltt_packet header;	/* in our byte order */
	bool foreign;
	const u8 *events;
	size_t size;			/* of those that the file has */
};

/* Why there is no fit header at read->whole, or NULL. */
static const char *packet_at(const struct stream *stream, const struct packets *read,
			     struct packet *packet)
{
	struct ltt_packet *header = &packet->header;
	u64 left = read->size - read->whole;
	const char *damage;

	*packet = (struct packet){ 0 };
	memcpy(header, stream->data + read->whole, MIN(left, HEADER_SIZE));
	packet->foreign = packet_load(header);
	damage = packets_check(read, header);
	if (damage)
		return damage;
	if (header->stream_id || header->stream_instance_id != (u32)stream->cpu ||
	    (stream->cpu >= 0 && header->cpu_id != (u32)stream->cpu))
		return "a corrupt packet header";
	packet->events = stream->data + read->whole + HEADER_SIZE;
	packet->size = MIN(left, packet_bytes(header)) - HEADER_SIZE;
	return NULL;
}

static bool is_cut_short(const struct packet *packet)
{
	return HEADER_SIZE + packet->size < packet_bytes(&packet->header);
}

/* Moves @read over whole packets, until it has gone @size bytes. Returns how far it went. */
static u64 pass_packets(const struct stream *stream, struct packets *read, u64 size)
{
	u64 start = read->whole;
	struct packet packet;

	while (read->whole - start < size && !packet_at(stream, read, &packet) &&
	       !is_cut_short(&packet))
		packets_add(read, &packet.header);
	return read->whole - start;
}

/* Tries packets up to @size, or one. True if there were some, and all were sound. */
static bool copy_sound(struct stream *stream, u64 size)
{
	const u8 *data = stream->data + stream->read.whole;
	struct packets ahead = stream->read;
	u64 sound;

	size = pass_packets(stream, &ahead, size);
	if (!size)
		return false;
	sound = decode(stream->bench, data, size).sound;
	fwrite(data, 1, pass_packets(stream, &stream->read, sound), stream->out);
	return sound == size;
}

static GByteArray *packet_build(const struct packet *packet)
{
	struct ltt_packet header = packet->header;
	GByteArray *bytes = g_byte_array_new();

	header.content_size = (HEADER_SIZE + packet->size) * 8;
	header.packet_size = header.content_size;
	if (packet->foreign)
		packet_swap(&header);
	g_byte_array_append(bytes, (u8 *)&header, HEADER_SIZE);
	return g_byte_array_append(bytes, packet->events, packet->size);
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
	const u8 *data = packet->events;
	size_t size = packet->size;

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

/* Writes the events that are certainly whole, and returns their number. */
static u32 salvage(struct stream *stream, struct packet packet)
{
	g_autoptr(GByteArray) torn = NULL;
	g_autoptr(GByteArray) cut = NULL;
	struct decoded decoded;

	while (packet.size && !packet.events[packet.size - 1])
		packet.size--;
	torn = packet_build(&packet);
	decoded = decode(stream->bench, torn->data, torn->len);
	if (decoded.count < 2)
		return 0;

	packet.size = find_last_event(&packet, &decoded);
	packet.header.timestamp_end = decoded.last_time;
	packet.header.event_count = decoded.count - 1;
	cut = packet_build(&packet);
	if (!decode(stream->bench, cut->data, cut->len).sound)
		return 0;
	fwrite(cut->data, 1, cut->len, stream->out);
	stream->read.whole += cut->len;
	return packet.header.event_count;
}

/* Where the next packet that could follow those kept begins, or the file's size. */
static u64 find_next(const struct stream *stream)
{
	struct packets read = stream->read;
	struct packet packet;

	while (++read.whole < read.size)
		if (stream->data[read.whole] == (u8)LTT_PACKET_MAGIC &&
		    !packet_at(stream, &read, &packet))
			break;
	return read.whole;
}

static void drop_damage(struct stream *stream)
{
	u64 at = stream->read.whole, next = find_next(stream), size = stream->read.size;
	g_autoptr(GString) account = g_string_new(NULL);
	struct packet packet;
	const char *damage = packet_at(stream, &stream->read, &packet);

	if (!damage) {
		u32 held = packet.header.event_count;

		damage = is_cut_short(&packet) ? "a truncated packet" :
						 "a packet that does not decode to its end";
		/* Only a tear is known to have spared what lies before it. */
		g_string_printf(account, ", with %u of that packet's %u events",
				held - (next == size ? salvage(stream, packet) : 0), held);
	}
	say("%s: %s at byte %llu; dropped %s%llu of %llu bytes%s", stream->path, damage, at,
	    next == size ? "the last " : "", next - stream->read.whole, size, account->str);
	stream->read.whole = next;
}

bool repair_stream(const char *from, const char *to, int cpu, const char *bench)
{
	struct stream stream = { .path = from, .bench = bench, .cpu = cpu };
	GError *error = NULL;
	g_autoptr(GMappedFile) file = g_mapped_file_new(from, false, &error);
	bool dropped = false;

	if (!file)
		die("%s", error->message);
	stream.data = (const u8 *)g_mapped_file_get_contents(file);
	stream.read.size = g_mapped_file_get_length(file);
	stream.out = file_create(to);

	/* A decoder that dies may take good packets with it, so each suspect is tried alone. */
	while (stream.read.whole < stream.read.size) {
		if (copy_sound(&stream, BATCH_SIZE) || copy_sound(&stream, 1))
			continue;
		drop_damage(&stream);
		dropped = true;
	}
	file_close(stream.out, to);
	return dropped;
}
