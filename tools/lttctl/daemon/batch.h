/* SPDX-License-Identifier: GPL-2.0 */
/* Packets of different CPUs on their way from the buffers to the files, each by its own thread. */
#ifndef LTTCTL_BATCH_H
#define LTTCTL_BATCH_H

#include "error.h"
#include "session.h"
#include "trace.h"

struct transfer {
	struct ltt_packet *packet;	/* its header, with room for the rest */
	const void *events;		/* there, or still in the kernel's buffer */
	char error[ERROR_SIZE];		/* empty unless the write has failed */
};

struct batch {
	const struct session *session;
	struct trace *trace;
	const char **buffers;	/* the kernel's, by CPU, once they are mapped */
	bool maps;		/* packets go from the buffers straight to the files */
	struct transfer *transfers;
	size_t count, capacity;
	u64 bytes;		/* the most that they will add to the trace */
};

/* Free it even after a failure. */
int batch_init(struct batch *batch, const struct session *session, struct trace *trace);
void batch_free(struct batch *batch);

/*
 * Add the oldest unread packet of @cpu, which must not have one in the batch yet.
 * Returns 1 and sets @header, or 0 if there is no packet, or -1.
 */
int batch_add(struct batch *batch, u32 cpu, const struct ltt_packet **header);

static inline bool batch_is_full(const struct batch *batch)
{
	return batch->count == batch->capacity;
}

/* Write the packets, and leave the batch empty. */
int batch_save(struct batch *batch);

#endif
