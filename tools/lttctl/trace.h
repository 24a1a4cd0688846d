/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writer of traces (docs/trace-format.md), for streaming, snapshots and
 * recovery alike. Between calls, and after any failure, the directory is a
 * trace that lttreport opens, and babeltrace2 too unless it is compressed.
 */
#ifndef LTTCTL_TRACE_H
#define LTTCTL_TRACE_H

#include "compress.h"
#include "dir.h"

struct stream {
	int fd;			/* -1 until it has a packet */
	u64 size;		/* of the file */
	u64 plain_size;		/* of its packets */
	struct seek_table frames;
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
	int checksums;		/* the file; -1 until there is a packet */
	u64 packets;
	int dump;		/* where the kernel is writing the state dump, or -1 */
	bool compressed;
	struct shapes *shapes;	/* if it is */
	bool swapped;		/* the files' byte order is not ours */
};

int trace_init(struct trace *trace, u32 nr_cpus, bool compressed);

/* Leaves a trace that has not been ended as an incomplete one. */
void trace_free(struct trace *trace);

int trace_begin(struct trace *trace, const struct dir *dir, const char *metadata);
int trace_update_metadata(struct trace *trace, const char *metadata);

/* Append a packet to its CPU's stream. This changes its header. */
int trace_write(struct trace *trace, struct ltt_packet *packet);

/*
 * The same for a packet that is still in the buffer of the session on @device, which writes it.
 * Threads may do either at once, for different CPUs.
 */
int trace_save(struct trace *trace, struct ltt_packet *packet, const void *events, int device);

/* What it will take on disk besides its streams' packets, once it is complete. */
u64 trace_overhead(const struct trace *trace);

/* Report a CPU's losses, if its last packet did not yet count all @lost. */
int trace_write_losses(struct trace *trace, u32 cpu, u64 lost);

/* Returns a descriptor for LTT_IOC_DUMP, whose result or -errno goes to the second. */
int trace_begin_state(struct trace *trace);
int trace_end_state(struct trace *trace, int result);

/*
 * Fails if someone has deleted, moved or changed a stream's file, or deleted the
 * directory. Metadata that is gone or cut short is simply written again.
 */
int trace_check(struct trace *trace, const char *metadata);

/* Wait for the metadata and the streams to reach the disk. */
int trace_sync(struct trace *trace);

/* Mark the trace complete, and wait for that to reach the disk. @env is more lines for its env. */
int trace_end(struct trace *trace, const char *metadata, const char *env);

/* The same without waiting: the mark takes effect with trace_commit_metadata(). */
int trace_close(struct trace *trace, const char *metadata, const char *env);

/*
 * These wait for the disk: the first for the metadata of a trace that has been
 * begun, and the second to put new metadata in place. On failure they only set
 * errno, so any thread may call them.
 */
int trace_sync_metadata(const struct dir *dir);
int trace_commit_metadata(const struct dir *dir);

/* After a failure, delete the streams, so that they can be written afresh. */
void trace_drop_streams(struct trace *trace);

/* After trace_end(), get ready to continue the same streams in another trace. */
void trace_next_chunk(struct trace *trace);

#endif
