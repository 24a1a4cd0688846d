/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writer of traces (docs/trace-format.md), for streaming, snapshots and
 * recovery alike. Between calls, and after any failure, the directory is a
 * trace that babeltrace2 opens.
 */
#ifndef LTTCTL_TRACE_H
#define LTTCTL_TRACE_H

#include <linux/ltt.h>

#include "dir.h"

/* The file of the state dump. */
#define TRACE_STATE	"state"

struct stream {
	int fd;			/* -1 until it has a packet */
	u64 size;
	u64 lost_earlier;	/* what earlier chunks have reported */
	struct ltt_packet last;	/* as the kernel wrote it; zeroes if none */
};

struct trace {
	const struct dir *dir;	/* NULL unless between begin and end */
	u32 nr_cpus;
	struct stream *streams;	/* the CPUs', then the state dump's */
	u64 events;
	u64 bytes;		/* in the CPUs' streams */
	u64 state_bytes;
	u64 metadata_bytes;
	bool swapped;		/* the files' byte order is not ours */
};

static inline size_t packet_bytes(const struct ltt_packet *packet)
{
	return packet->packet_size / 8;
}

int trace_init(struct trace *trace, u32 nr_cpus);

/* Leaves a trace that has not been ended as an incomplete one. */
void trace_free(struct trace *trace);

int trace_begin(struct trace *trace, const struct dir *dir, const char *metadata);
int trace_update_metadata(struct trace *trace, const char *metadata);

/* Append a packet to its CPU's stream. This changes its header. */
int trace_write(struct trace *trace, struct ltt_packet *packet);

/* Report a CPU's losses, if its last packet did not yet count all @lost. */
int trace_write_losses(struct trace *trace, u32 cpu, u64 lost);

/* Returns a descriptor for LTT_IOC_DUMP, whose result or -errno goes to the second. */
int trace_begin_state(struct trace *trace);
int trace_end_state(struct trace *trace, int result);

/* Wait for the streams to reach the disk. */
int trace_sync(struct trace *trace);

/* Mark the trace complete. @env holds more lines for the env block. */
int trace_end(struct trace *trace, const char *metadata, const char *env);

/* After trace_end(), get ready to continue the same streams in another trace. */
void trace_next_chunk(struct trace *trace);

#endif
