/* SPDX-License-Identifier: GPL-2.0 */
/* The directories of a rotating session, and the cap on their total size. */
#ifndef LTTCTL_CHUNKS_H
#define LTTCTL_CHUNKS_H

#include "dir.h"

struct finished_chunk {
	u32 number;
	u64 size;
};

struct chunks {
	const struct dir *parent;
	u64 max_disk;		/* or 0 */
	struct dir current;
	struct dir previous;	/* open from chunks_end() until its owner closes it */
	u32 number;		/* of the current one; names that were taken are skipped */
	u32 count;		/* begun so far */
	u32 deleted;
	struct finished_chunk *finished;	/* with a cap: those that remain */
	u32 nr_finished;
	u64 finished_bytes;	/* the sum of their sizes */
};

void chunks_init(struct chunks *chunks, const struct dir *parent, u64 max_disk);
void chunks_free(struct chunks *chunks);

int chunks_begin(struct chunks *chunks);
int chunks_end(struct chunks *chunks, u64 size);

/* Delete the oldest chunks until the current one has room to be @size bytes. */
int chunks_make_room(struct chunks *chunks, u64 size);

#endif
