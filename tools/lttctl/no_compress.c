// SPDX-License-Identifier: GPL-2.0
/* Takes the place of compress.c in a static build, which has no libzstd. */
#include <errno.h>

#include "compress.h"
#include "error.h"

int compress_check(void)
{
	return fail("--compress needs libzstd, and this lttctl was built statically without it");
}

int64_t compress_end(struct seek_table *table __maybe_unused, int fd __maybe_unused,
		     u64 offset __maybe_unused)
{
	errno = EOPNOTSUPP;
	return -1;
}

int64_t compress_packet(struct seek_table *table, int fd, u64 offset,
			const struct ltt_packet *header __maybe_unused,
			const void *events __maybe_unused,
			const struct shapes *shapes __maybe_unused)
{
	return compress_end(table, fd, offset);
}
