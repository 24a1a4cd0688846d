/* SPDX-License-Identifier: GPL-2.0 */
/* The directories of a rotating session, and the cap on their total size. */
#ifndef LTTCTL_CHUNKS_H
#define LTTCTL_CHUNKS_H

#include "dir.h"

struct chunks {
	const struct dir *parent;
	u64 max_disk;		/* or 0 */
	struct dir current;
	u32 count;		/* begun so far, and the number of the current one */
	u32 deleted;
	u64 *sizes;		/* with a cap: of the finished ones that remain */
	u32 nr_sizes;
	u64 finished_bytes;	/* their sum */
};

void chunks_init(struct chunks *chunks, const struct dir *parent, u64 max_disk);
void chunks_free(struct chunks *chunks);

int chunks_begin(struct chunks *chunks);
int chunks_end(struct chunks *chunks, u64 size);

/* Delete the oldest chunks until the current one has room to be @size bytes. */
int chunks_make_room(struct chunks *chunks, u64 size);

#endif
