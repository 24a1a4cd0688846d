/* SPDX-License-Identifier: GPL-2.0 */
/* Writes an index. A failure is silent, since it only costs time at the next reading. */
#ifndef LTTREPORT_INDEX_WRITE_H
#define LTTREPORT_INDEX_WRITE_H

#include "place.h"

struct index_writer;

/* NULL if the directory cannot be written. @place must outlast the writer. */
struct index_writer *index_writer_open(const struct index_place *place);
void index_writer_add(struct index_writer *writer, const struct index_entry *entry);
/* The entries so far are all before @time, and the later ones are not. */
void index_writer_seek_point(struct index_writer *writer, u64 time);
/* Whether the index has grown too large, or the disk is full. */
bool index_writer_has_failed(const struct index_writer *writer);
/* The file appears only now, and only if @publish is set. */
void index_writer_close(struct index_writer *writer, bool publish);

/* Appends @event to @out as an entry, after @margin bytes. Returns where those are. */
static __always_inline void *index_encode(GString *out, size_t margin, const struct event *event,
					   u64 trace_begin)
{
	const struct event_class *class = event->class;
	const unsigned int last = class ? class->nr_segments - 1 : 0;
	const void *bytes = class ? (const void *)event->segments[0] : &event->lost;
	const u32 size = class ? event->segments[last] + class->sizes[last] - event->segments[0] :
			 event->lost ? (long)sizeof(event->lost) : 0;
	char *start = text_grow(out, margin + entry_length(size));
	struct index_entry *entry = (struct index_entry *)(start + margin);

	memset(out->str + out->len - ENTRY_ALIGN, 0, ENTRY_ALIGN);
	entry->time = event->time - trace_begin;
	entry->cpu = event->cpu;
	entry->tid = event->tid;
	entry->type = event->type;
	entry->id = class ? class->id : 0;
	entry->size = size;
	if (size)
		memcpy(entry + 1, bytes, size);
	return start;
}

#endif /* LTTREPORT_INDEX_WRITE_H */
