/* SPDX-License-Identifier: GPL-2.0 */
/* The physical memory in an ELF core file. Nothing in the file is trusted. */
#ifndef LTTCTL_VMCORE_H
#define LTTCTL_VMCORE_H

#include "util.h"

struct segment {
	u64 address;
	u64 size;
	u64 offset;	/* in the file */
};

struct vmcore {
	int fd;
	struct segment *segments;	/* by address, without overlaps */
	size_t nr_segments;
	u64 size;			/* their sum, at most the size of the file */
	bool truncated;
};

/* The descriptor stays the caller's. Close the core even after a failure. */
int vmcore_open(struct vmcore *core, int fd);
void vmcore_close(struct vmcore *core);

int vmcore_read(const struct vmcore *core, u64 address, void *data, size_t size);

#endif
