// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "crash.h"
#include "error.h"
#include "lib/packet.h"
#include "lib/swap.h"

#define PAGE_SIZE_MIN		4096
#define PAGE_SIZE_MAX		(256 * KIB)
#define METADATA_SIZE_MAX	(16 * MIB)
#define CPUS_MAX		8192
#define SESSIONS_MAX		1024

static u64 count_pages(const struct ltt_crash_index *index)
{
	return DIV_ROUND_UP(index->size, index->page_size);
}

static bool is_valid_buffer(const struct ltt_crash_index *index)
{
	return index->object < CPUS_MAX && (index->word_size == 4 || index->word_size == 8) &&
	       index->subbuf_size >= LTT_SUBBUF_SIZE_MIN &&
	       index->subbuf_size <= LTT_SUBBUF_SIZE_MAX && index->size >= index->subbuf_size &&
	       index->size / index->subbuf_size <= LTT_SUBBUFS_MAX;
}

static bool is_index(const struct ltt_crash_index *index, u64 address)
{
	if (memcmp(index->magic, LTT_CRASH_MAGIC, sizeof(index->magic)) || index->self != address)
		return false;
	if (index->page_size < PAGE_SIZE_MIN || index->page_size > PAGE_SIZE_MAX || !index->size)
		return false;
	if (index->object == LTT_CRASH_METADATA ? index->size > METADATA_SIZE_MAX :
						  !is_valid_buffer(index))
		return false;
	return index->count <= (index->page_size - sizeof(*index)) / sizeof(index->pages[0]) &&
	       (u64)index->first + index->count <= count_pages(index);
}

static struct crash_session *find_session(struct crash *crash, const struct ltt_crash_index *index)
{
	for (size_t i = 0; i < crash->nr_sessions; i++)
		if (!memcmp(crash->sessions[i].id, index->session, sizeof(index->session)))
			return &crash->sessions[i];

	if (crash->nr_sessions == SESSIONS_MAX)
		return NULL;
	memcpy(crash->sessions[crash->nr_sessions].id, index->session, sizeof(index->session));
	return &crash->sessions[crash->nr_sessions++];
}

/* A new object has no index yet. */
static struct crash_object *find_object(struct crash_session *session, u32 number)
{
	struct crash_object *buffers;

	if (number == LTT_CRASH_METADATA)
		return &session->metadata;
	for (u32 i = 0; i < session->nr_buffers; i++)
		if (session->buffers[i].index->object == number)
			return &session->buffers[i];

	buffers = reallocarray(session->buffers, session->nr_buffers + 1, sizeof(*buffers));
	if (!buffers)
		return NULL;
	session->buffers = buffers;
	session->nr_cpus = max_u64(session->nr_cpus, number + 1);
	buffers[session->nr_buffers] = (struct crash_object){ };
	return &buffers[session->nr_buffers++];
}

static void read_page_list(const struct crash *crash, const struct ltt_crash_index *index,
			   u64 *pages)
{
	memory_read(crash->memory, index->self + sizeof(*index), pages,
		    index->count * sizeof(*pages));
	for (u32 i = 0; crash->swapped && i < index->count; i++)
		SWAP(pages[i]);
}

static int add_index(struct crash *crash, const struct ltt_crash_index *index)
{
	struct crash_session *session = find_session(crash, index);
	struct crash_object *object = session ? find_object(session, index->object) : NULL;

	if (!object)
		return fail("the dump describes too many sessions");
	if (!object->index) {
		/* Real objects share no page. This bounds our memory, time and output. */
		crash->claimed += count_pages(index) * index->page_size;
		crash->listed += count_pages(index) * sizeof(index->pages[0]);
		if (crash->claimed > crash->memory->size || crash->listed > crash->memory->stored)
			return fail("the dump describes more buffers than it has memory");
		object->index = malloc(sizeof(*index));
		object->pages = calloc(count_pages(index), sizeof(*object->pages));
		if (!object->index || !object->pages)
			return fail("out of memory");
		*object->index = *index;
	}

	/* Pages that we cannot list are found to be missing when they are read. */
	if (index->size == object->index->size && index->page_size == object->index->page_size)
		read_page_list(crash, index, object->pages + index->first);
	return 0;
}

static void swap_index(struct ltt_crash_index *index)
{
	SWAP(index->self);
	SWAP(index->object);
	SWAP(index->page_size);
	SWAP(index->size);
	SWAP(index->first);
	SWAP(index->count);
	SWAP(index->subbuf_size);
	SWAP(index->word_size);
	SWAP(index->base);
	SWAP(index->pos);
	SWAP(index->time);
	SWAP(index->events);
}

/*
 * If this is an index, bring it into our byte order. The first one tells the
 * kernel's, as the ELF header may not: QEMU writes a big-endian one for ppc64le.
 * No page size is valid in both orders.
 */
static bool recognise(struct crash *crash, struct ltt_crash_index *index, u64 address)
{
	if (!crash->nr_sessions)
		crash->swapped = !is_index(index, address);
	if (crash->swapped)
		swap_index(index);
	return is_index(index, address);
}

static int scan_segment(struct crash *crash, const struct segment *segment)
{
	struct ltt_crash_index index;

	for (u64 at = -segment->address % PAGE_SIZE_MIN; at + sizeof(index) <= segment->stored;
	     at += PAGE_SIZE_MIN) {
		if (memory_read(crash->memory, segment->address + at, &index, sizeof(index))) {
			if (!crash->unreadable)
				copy_string(crash->read_error, last_error(), ERROR_SIZE);
			crash->unreadable += PAGE_SIZE_MIN;
			continue;
		}
		if (recognise(crash, &index, segment->address + at) && add_index(crash, &index))
			return -1;
	}
	return 0;
}

int crash_scan(struct crash *crash, const struct memory *memory)
{
	*crash = (struct crash){ .memory = memory };
	crash->sessions = calloc(SESSIONS_MAX, sizeof(*crash->sessions));
	if (!crash->sessions)
		return fail("out of memory");
	for (size_t i = 0; i < memory->nr_segments; i++)
		if (scan_segment(crash, &memory->segments[i]))
			return -1;
	return 0;
}

static void free_object(struct crash_object *object)
{
	free(object->index);
	free(object->pages);
}

void crash_free(struct crash *crash)
{
	for (size_t i = 0; i < crash->nr_sessions; i++) {
		struct crash_session *session = &crash->sessions[i];

		for (u32 j = 0; j < session->nr_buffers; j++)
			free_object(&session->buffers[j]);
		free_object(&session->metadata);
		free(session->buffers);
	}
	free(crash->sessions);
	*crash = (struct crash){ };
}

/* The range must lie within the object. */
static int read_object(const struct crash *crash, const struct crash_object *object, u64 offset,
		       void *data, size_t size)
{
	u32 page_size = object->index->page_size;

	while (size) {
		u64 page = object->pages[offset / page_size];
		size_t part = min_u64(size, page_size - offset % page_size);

		if (!page)
			return fail("a page of its index is not in the dump");
		if (memory_read(crash->memory, page + offset % page_size, data, part))
			return -1;
		data = (char *)data + part;
		offset += part;
		size -= part;
	}
	return 0;
}

char *crash_metadata(const struct crash *crash, const struct crash_session *session)
{
	const struct crash_object *object = &session->metadata;
	char *text;

	if (!object->index) {
		set_error("a session's metadata is not in the dump");
		return NULL;
	}
	text = calloc(object->index->size + 1, 1);
	if (!text) {
		set_error("out of memory");
	} else if (read_object(crash, object, 0, text, object->index->size)) {
		set_error("cannot read a session's metadata: %s", last_error());
		free(text);
		text = NULL;
	}
	return text;
}

/* Where the kernel had got to in a buffer. */
struct writer {
	bool known;
	u64 offset;
	u64 time;
	u64 events;
};

struct slot {
	u64 offset;
	struct ltt_packet header;
};

static int read_integer(const struct crash *crash, u64 address, size_t size, u64 *value)
{
	u64 raw;

	if (memory_read(crash->memory, address, &raw, size))
		return -1;
	*value = load_integer(&raw, size, crash->swapped);
	return 0;
}

static struct writer read_writer(const struct crash *crash, const struct ltt_crash_index *index)
{
	struct writer writer = { };
	u64 pos = 0;

	writer.known = !read_integer(crash, index->pos, index->word_size, &pos) &&
		       !read_integer(crash, index->time, sizeof(u64), &writer.time) &&
		       !read_integer(crash, index->events, sizeof(u64), &writer.events);
	writer.offset = pos - index->base;
	return writer;
}

/* Finish the header as the kernel would have. */
static bool close_packet(struct slot *slot, const struct writer *writer, u32 subbuf_size)
{
	struct ltt_packet *header = &slot->header;
	u64 size = writer->offset - slot->offset;

	if (!writer->known || size > subbuf_size)
		return false;
	header->content_size = 8 * size;
	header->packet_size = 8 * size;
	header->timestamp_end = max_u64(writer->time, header->timestamp_begin);
	header->event_count = writer->events - header->event_count;
	return true;
}

static bool is_sound(const struct ltt_packet *header, const struct ltt_crash_index *index)
{
	return packet_is_sound(header) && header->stream_instance_id == index->object &&
	       header->packet_seq_num && packet_bytes(header) <= index->subbuf_size;
}

static bool follows(const struct ltt_packet *earlier, const struct ltt_packet *later)
{
	return earlier->packet_seq_num + 1 == later->packet_seq_num &&
	       packet_follows(earlier, later);
}

static int compare_slots(const void *a, const void *b)
{
	u64 left = ((const struct slot *)a)->header.packet_seq_num;
	u64 right = ((const struct slot *)b)->header.packet_seq_num;

	return (left > right) - (left < right);
}

/* Fill @slots with the sound packets, in order, and return their number. */
static size_t list_packets(const struct crash *crash, const struct crash_object *buffer,
			   const struct writer *writer, struct slot *slots,
			   struct ltt_packet *scratch, struct crash_counts *counts)
{
	const struct ltt_crash_index *index = buffer->index;
	u32 size = index->subbuf_size;
	size_t count = 0;

	for (u64 offset = 0; offset + size <= index->size; offset += size) {
		struct slot *slot = &slots[count];

		slot->offset = offset;
		if (read_object(crash, buffer, offset, &slot->header, sizeof(slot->header))) {
			counts->damaged++;
			continue;
		}
		if (crash->swapped)
			packet_swap(&slot->header);
		if (slot->header.magic != LTT_PACKET_MAGIC)
			continue;
		if ((slot->header.content_size || close_packet(slot, writer, size)) &&
		    is_sound(&slot->header, index) &&
		    !read_object(crash, buffer, offset, scratch, slot->header.packet_size / 8))
			count++;
		else
			counts->damaged++;
	}
	qsort(slots, count, sizeof(*slots), compare_slots);
	return count;
}

int crash_read_buffer(const struct crash *crash, const struct crash_object *buffer,
		      int (*emit)(void *context, struct ltt_packet *packet), void *context,
		      struct crash_counts *counts)
{
	const struct ltt_crash_index *index = buffer->index;
	struct slot *slots = calloc(index->size / index->subbuf_size, sizeof(*slots));
	struct ltt_packet *packet = malloc(index->subbuf_size);
	struct writer writer = read_writer(crash, index);
	size_t count = 0, first;
	u64 events = 0;
	int error = 0;

	if (slots && packet)
		count = list_packets(crash, buffer, &writer, slots, packet, counts);
	else
		error = fail("out of memory");

	first = count ? count - 1 : 0;
	while (first && follows(&slots[first - 1].header, &slots[first].header))
		first--;
	counts->damaged += first;

	for (size_t i = first; !error && i < count; i++) {
		const struct ltt_packet *header = &slots[i].header;

		error = read_object(crash, buffer, slots[i].offset, packet,
				    header->packet_size / 8);
		*packet = *header;
		events += header->event_count;
		error = error ?: emit(context, packet);
	}
	if (writer.known && writer.events > events)
		counts->overwritten += writer.events - events;
	free(slots);
	free(packet);
	return error;
}
