/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Streams in zstd's seekable format. Each packet is two frames, so that a reader
 * can get its header without decompressing its events. Those go through pack() first.
 */
#ifndef LTTCTL_COMPRESS_H
#define LTTCTL_COMPRESS_H

#include "lib/packet.h"
#include "shapes.h"

/* The sizes of a stream's frames so far, as the seek table holds them. */
struct seek_table {
	u32 *words;
	size_t count;
};

/* Fails in a build without libzstd. */
int compress_check(void);

/*
 * These write at @offset, and return the number of bytes, or -1 with errno set.
 * Only one thread may use them.
 */
int64_t compress_packet(struct seek_table *table, int fd, u64 offset,
			const struct ltt_packet *header, const void *events,
			const struct shapes *shapes);
int64_t compress_end(struct seek_table *table, int fd, u64 offset);

#endif /* LTTCTL_COMPRESS_H */
