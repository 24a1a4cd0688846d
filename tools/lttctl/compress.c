// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#include "compress.h"
#include "lib/pack.h"

#define LEVEL			1
#define SEEK_TABLE_MAGIC	0x184d2a5e
#define SEEKABLE_MAGIC		0x8f92eab1
/* A frame has its compressed and its plain size in the table. */
#define WORDS_PER_PACKET	4

/* Each thread that writes packets has its own. */
static __thread ZSTD_CCtx *context;
static __thread uint8_t *packed;	/* the frames follow it */
static __thread size_t capacity;

int compress_check(void)
{
	return 0;
}

/* Each part of a frame ends a block, which may take a few more bytes. */
static size_t frames_bound(size_t size)
{
	return ZSTD_compressBound(size) +
	       (PACK_PLANES + 2) * ZSTD_compressBound(sizeof(struct ltt_packet));
}

static int prepare(struct seek_table *table, size_t size)
{
	const size_t needed = size + frames_bound(size);

	context = context ?: ZSTD_createCCtx();
	if (needed > capacity) {
		free(packed);
		packed = malloc(needed);
		capacity = packed ? needed : 0;
	}
	/* The table doubles whenever its size is a power of two. */
	if (!(table->count & (table->count - 1))) {
		u32 *words = reallocarray(table->words, 2 * table->count + WORDS_PER_PACKET,
					  sizeof(*words));

		if (!words)
			return -1;
		table->words = words;
	}
	errno = ENOMEM;
	return context && packed ? 0 : -1;
}

/*
 * A frame of @size bytes and then @planes of @plane_size. Each gets blocks of its own, and
 * so its own Huffman code. @entry is the frame's in the seek table.
 */
static int add_frame(ZSTD_outBuffer *out, u32 entry[2], const void *data, size_t size,
		     size_t planes, size_t plane_size)
{
	ZSTD_inBuffer in = { data, size, 0 };
	const size_t start = out->pos;

	ZSTD_CCtx_reset(context, ZSTD_reset_session_only);
	ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, LEVEL);
	ZSTD_CCtx_setPledgedSrcSize(context, size + planes * plane_size);
	for (size_t i = 0; i <= planes; i++, in.size += plane_size) {
		const ZSTD_EndDirective ending = i < planes ? ZSTD_e_flush : ZSTD_e_end;

		/* There is room for the worst case, so only memory can be lacking. */
		if (ZSTD_compressStream2(context, out, &in, ending)) {
			errno = ENOMEM;
			return -1;
		}
	}
	entry[0] = htole32(out->pos - start);
	entry[1] = htole32(in.pos);
	return 0;
}

int64_t compress_packet(struct seek_table *table, int fd, u64 offset,
			const struct ltt_packet *header, const void *events,
			const struct shapes *shapes)
{
	const size_t size = packet_bytes(header) - sizeof(*header);
	const size_t plane = pack_plane_size(header), whole = size + PACK_PLANES * plane;
	ZSTD_outBuffer out;
	u32 *entries;

	if (prepare(table, whole))
		return -1;
	memcpy(packed, events, size);
	pack(header, packed, shapes_length, shapes);
	out = (ZSTD_outBuffer){ packed + whole, frames_bound(whole), 0 };
	entries = table->words + table->count;
	if (add_frame(&out, entries, header, sizeof(*header), 0, 0) ||
	    add_frame(&out, entries + 2, packed, size, PACK_PLANES, plane) ||
	    write_at(fd, out.dst, out.pos, offset))
		return -1;
	table->count += WORDS_PER_PACKET;
	return (int64_t)out.pos;
}

int64_t compress_end(struct seek_table *table, int fd, u64 offset)
{
	const struct {
		u32 frames;
		uint8_t flags;
		u32 magic;
	} __packed footer = { htole32(table->count / 2), 0, htole32(SEEKABLE_MAGIC) };
	const size_t size = table->count * sizeof(*table->words);
	const u32 head[] = { htole32(SEEK_TABLE_MAGIC), htole32(size + sizeof(footer)) };

	if (write_at(fd, head, sizeof(head), offset) ||
	    write_at(fd, table->words, size, offset + sizeof(head)) ||
	    write_at(fd, &footer, sizeof(footer), offset + sizeof(head) + size))
		return -1;
	return (int64_t)(sizeof(head) + size + sizeof(footer));
}
