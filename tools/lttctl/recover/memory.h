/* SPDX-License-Identifier: GPL-2.0 */
/* The physical memory that a dump holds, whatever the format of its file. */
#ifndef LTTCTL_MEMORY_H
#define LTTCTL_MEMORY_H

#include "util.h"

struct segment {
	u64 address;
	u64 size;
	u64 stored;	/* the dump holds this many bytes, and the rest are zeroes */
	u64 offset;	/* in an ELF file */
};

struct memory {
	struct segment *segments;	/* by address, without overlaps */
	size_t nr_segments;
	u64 size;			/* these two are sums over the segments */
	u64 stored;
	bool truncated;

	/* The format's part. @read gets only ranges that @segment stores. */
	int (*read)(const struct memory *memory, const struct segment *segment, u64 within,
		    void *data, size_t size);
	void (*close)(struct memory *memory);
	void *reader;
	int fd;
};

/* Segments must come in order of address. What overlaps an earlier one is left out. */
int memory_add(struct memory *memory, struct segment segment);

int memory_read(const struct memory *memory, u64 address, void *data, size_t size);

/* Closes the descriptor too. */
void memory_close(struct memory *memory);

#endif
