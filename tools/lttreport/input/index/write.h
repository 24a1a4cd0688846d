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

/* Appends @event to @out as an entry. @begin is the trace's. */
static inline void index_encode(GString *out, const struct event *event, u64 begin)
{
	const struct event_class *class = event->class;
	struct index_entry entry = { event->time - begin, event->cpu, event->tid, event->type, 0, 0 };
	const size_t start = out->len;

	if (class) {
		const unsigned int last = class->nr_segments - 1;

		entry.id = class->id;
		entry.size = event->segments[last] + class->sizes[last] - event->segments[0];
	}
	text_grow(out, entry_length(&entry));
	memset(out->str + out->len - ENTRY_ALIGN, 0, ENTRY_ALIGN);
	memcpy(out->str + start, &entry, sizeof(entry));
	if (class)
		memcpy(out->str + start + sizeof(entry), event->segments[0], entry.size);
}

#endif /* LTTREPORT_INDEX_WRITE_H */
