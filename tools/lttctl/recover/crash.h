/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Flight recorders in a memory dump; see struct ltt_crash_index. Nothing in the
 * dump is trusted.
 */
#ifndef LTTCTL_CRASH_H
#define LTTCTL_CRASH_H

#include <linux/ltt.h>

#include "error.h"
#include "memory.h"

/* The metadata, or one CPU's buffer. */
struct crash_object {
	struct ltt_crash_index *index;	/* one of its index pages, less the list */
	u64 *pages;			/* addresses; 0 where the index is missing */
};

struct crash_session {
	unsigned char id[16];
	struct crash_object metadata;
	struct crash_object *buffers;
	u32 nr_buffers;
	u32 nr_cpus;			/* their CPU numbers are below this */
};

struct crash {
	const struct memory *memory;
	struct crash_session *sessions;
	size_t nr_sessions;
	u64 claimed;			/* the sizes of all objects */
	u64 listed;			/* the sizes of their lists of pages */
	u64 unreadable;			/* bytes that could not be searched */
	char read_error[ERROR_SIZE];	/* why not */
	bool swapped;			/* the kernel's byte order is not ours */
};

struct crash_counts {
	u64 overwritten;		/* events */
	u64 damaged;			/* packets */
};

/* Free the result even after a failure. */
int crash_scan(struct crash *crash, const struct memory *memory);
void crash_free(struct crash *crash);

/* Returns the text to free, or NULL. */
char *crash_metadata(const struct crash *crash, const struct crash_session *session);

/*
 * Give @emit the buffer's newest unbroken run of packets, the oldest first and
 * all closed, and add to @counts. Their headers are in our byte order.
 */
int crash_read_buffer(const struct crash *crash, const struct crash_object *buffer,
		      int (*emit)(void *context, struct ltt_packet *packet), void *context,
		      struct crash_counts *counts);

#endif
