/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a plain copy of one of ltt's chunks, packet by packet. */
#ifndef LTTREPORT_COPY_H
#define LTTREPORT_COPY_H

#include "input/trace.h"

struct copy {
	const struct chunk *chunk;
	char *directory;
	GString *checksums;	/* the contents of that file */
	GString *sizes;		/* of the streams, as the env lists them */

	/* The stream that is being written. Its file is made with its first packet. */
	char *name, *path;
	FILE *file;
	u64 size;
};

/* The copy of a chunk of @trace goes into @output, or below it if there are several. */
void copy_begin(struct copy *copy, const struct trace *trace, const struct chunk *chunk,
		const char *output);
/* Returns the chunk's metadata, for g_string_free(). */
GString *copy_read_metadata(const struct copy *copy);
void copy_begin_stream(struct copy *copy, u32 id);
/* Writes @header, in the order of @model, and the events from @first to @end. */
void copy_packet(struct copy *copy, const struct packet *model, struct ltt_packet header,
		 const u8 *first, const u8 *end);
void copy_end_stream(struct copy *copy);
void copy_end(struct copy *copy, const char *metadata);

/* Dies unless @traces are just one, of ltt's. @command is for the message. */
struct trace *copy_source(const GPtrArray *traces, const char *command);

#endif /* LTTREPORT_COPY_H */
