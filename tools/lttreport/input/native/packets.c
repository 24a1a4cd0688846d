// SPDX-License-Identifier: GPL-2.0
#include <zstd.h>
#include <zstd_errors.h>

#include "lib/pack.h"
#include "packets.h"

#define HEADER_SIZE		sizeof(struct ltt_packet)
#define HEADER_FRAME_MAX	ZSTD_COMPRESSBOUND(HEADER_SIZE)
#define MAX_FRAME		(2ULL * LTT_SUBBUF_SIZE_MAX)
#define SEEK_TABLE_MAGIC	0x184d2a5e
/* For the reads that begin before an event's first field. */
#define MARGIN			8

static const char truncated[] = "a truncated packet";
static const char corrupt[] = "a corrupt packet header";

/* Whether the frame gives exactly @size bytes. */
static bool decompress(void *to, size_t size, const u8 *frame, size_t frame_size)
{
	static ZSTD_DCtx *context;

	context = context ?: ZSTD_createDCtx();
	if (!context)
		die("out of memory");
	return ZSTD_decompressDCtx(context, to, size, frame, frame_size) == size;
}

/* Moves *@offset past the frame there, of at most @most bytes; or returns why not. */
static const char *skip_frame(const struct mapped_file *file, u64 *offset, u64 most)
{
	const u64 left = file->size - *offset;
	const size_t size = ZSTD_findFrameCompressedSize(file->data + *offset, MIN(left, most));

	if (ZSTD_isError(size))
		return ZSTD_getErrorCode(size) == ZSTD_error_srcSize_wrong && left < most ?
		       truncated : "a corrupt compressed packet";
	*offset += size;
	return NULL;
}

/* Sets packet->raw and packet->events; or returns why not. */
static const char *load_header(struct mapped_file *file, struct packet *packet)
{
	const u8 *at = file->data + packet->offset;
	const u64 left = file->size - packet->offset;
	const char *damage;

	mapped_peek(file, packet->offset, &packet->raw, MIN(left, HEADER_SIZE));
	if (!packet->raw.magic)
		return "zeroes in place of a packet";
	packet->events = packet->offset;
	if (file->name.compressed) {
		damage = skip_frame(file, &packet->events, HEADER_FRAME_MAX);
		return damage ?: decompress(&packet->raw, HEADER_SIZE, at,
					    packet->events - packet->offset) ? NULL : corrupt;
	}
	if (left < HEADER_SIZE)
		return truncated;
	packet->events += HEADER_SIZE;
	return NULL;
}

/* Why there is no packet at @offset that can follow the current one, or NULL. */
static const char *packet_at(const struct packets *packets, u64 offset, struct packet *packet)
{
	struct mapped_file *file = packets->file;
	struct ltt_packet *header = &packet->header;
	const char *damage;

	*packet = (struct packet){ .offset = offset };
	damage = load_header(file, packet);
	if (damage)
		return damage;
	packet_load(header, &packet->raw);
	if (!packet_is_sound(header) || !packet_follows(&packets->packet.header, header) ||
	    header->stream_instance_id != file->name.id ||
	    (file->name.id != LTT_STREAM_STATEDUMP && header->cpu_id != file->name.id))
		return corrupt;
	packet->has_checksum = checksums_know(packets->checksums, &packet->raw);
	if (!packet->has_checksum && packets->checksums->whole)
		return corrupt;

	packet->end = packet->events;
	if (file->name.compressed)
		return packet_bytes(header) > LTT_SUBBUF_SIZE_MAX ? corrupt :
		       skip_frame(file, &packet->end, MAX_FRAME);
	packet->end = offset + packet_bytes(header);
	return packet->end > file->size ? truncated : NULL;
}

/* The seek table repeats what the frames say, so there is no need to read it. */
static bool is_at_end(const struct mapped_file *file, u64 offset)
{
	u32 head[2];

	if (!file->name.compressed || file->size - offset < sizeof(head))
		return offset == file->size;
	memcpy(head, file->data + offset, sizeof(head));
	return GUINT32_FROM_LE(head[0]) == SEEK_TABLE_MAGIC &&
	       GUINT32_FROM_LE(head[1]) >= file->size - offset - sizeof(head);
}

void packets_begin(struct packets *packets, struct mapped_file *file,
		   const struct checksums *checksums)
{
	*packets = (struct packets){ .file = file, .checksums = checksums };
}

bool packets_next(struct packets *packets)
{
	struct mapped_file *file = packets->file;
	struct skipped *skipped = &packets->skipped;
	/* A packet's magic number starts with the same byte in either order. */
	const u8 first = file->name.compressed ? (u8)ZSTD_MAGICNUMBER : (u8)LTT_PACKET_MAGIC;
	u64 offset = packets->packet.end;
	struct packet packet;

	skipped->damage = NULL;
	skipped->offset = offset;
	skipped->is_torn = false;
	if (!mapped_wake(file)) {
		skipped->damage = "packets that were deleted before they could be read";
		return false;
	}
	mapped_drop(file, offset);
	if (is_at_end(file, offset))
		return false;
	skipped->damage = packet_at(packets, offset, &packet);
	if (skipped->damage) {
		skipped->torn = packet;
		mapped_stop_peeking(file);
	}
	while (skipped->damage) {
		const u8 *next = memchr(file->data + offset + 1, first, file->size - offset - 1);

		if (!next) {
			skipped->is_torn = skipped->damage == truncated;
			return false;
		}
		offset = next - file->data;
		if (!packet_at(packets, offset, &packet))
			break;
	}
	packets->packet = packet;
	return true;
}

void packets_end(struct packets *packets)
{
	g_free(packets->buffer);
	mapped_rest(packets->file);
}

/* The events of a compressed packet, or NULL. */
static const u8 *expand(struct packets *packets, bool big_endian)
{
	const struct packet *packet = &packets->packet;
	const size_t size = packet_bytes(&packet->header) - HEADER_SIZE +
			    PACK_PLANES * pack_plane_size(&packet->header);
	u8 *events;

	if (packets->capacity < MARGIN + size) {
		g_free(packets->buffer);
		packets->capacity = MARGIN + size;
		packets->buffer = g_malloc0(packets->capacity);
	}
	events = packets->buffer + MARGIN;
	return decompress(events, size, packets->file->data + packet->events,
			  packet->end - packet->events) &&
	       unpack(&packet->header, events, big_endian) ? events : NULL;
}

const char *packets_open(struct packets *packets, const struct layout *layout,
			 struct decoder *decoder)
{
	const struct packet *packet = &packets->packet;
	const size_t size = packet_bytes(&packet->header) - HEADER_SIZE;
	const u8 *events = packets->file->data + packet->events;
	struct decoder ahead;

	if (packets->file->name.compressed)
		events = expand(packets, layout->big_endian);
	if (!events)
		return "a corrupt compressed packet";
	decoder_begin(decoder, layout, &packet->header, events, size);
	if (packet->has_checksum)
		return checksums_match(packets->checksums, &packet->raw, events, size) ?
		       NULL : "a packet that fails its checksum";
	/* Damage may show only after false events, so none is given until all have been tried. */
	ahead = *decoder;
	return decoder_check(&ahead) ? NULL : "a packet that does not decode to its end";
}

void packets_sum_up(struct mapped_file *file, const struct checksums *checksums,
		    struct summary *summary)
{
	struct packets packets;
	const struct ltt_packet *header = &packets.packet.header;

	*summary = (struct summary){ 0 };
	for (packets_begin(&packets, file, checksums); packets_next(&packets);) {
		if (!summary->count++)
			summary->begin = header->timestamp_begin;
		else if (header->timestamp_begin != summary->end ||
			 header->events_discarded != summary->lost)
			summary->first_gap = summary->first_gap ?: MAX(summary->end, 1);
		summary->skipped |= !!packets.skipped.damage;
		summary->end = header->timestamp_end;
		summary->events += header->event_count;
		summary->lost = header->events_discarded;
		summary->bytes += packet_bytes(header);
		summary->unchecked += !packets.packet.has_checksum;
	}
	summary->torn = packets.skipped.is_torn;
	summary->skipped |= packets.skipped.damage && !summary->torn;
	packets_end(&packets);
}
