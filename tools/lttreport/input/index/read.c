// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/crc32c.h"
#include "read.h"

struct index {
	const struct trace *trace;
	const struct layout *layout;
	GMappedFile *file;
	const u8 *first, *end;		/* of all blocks */
	const u8 *at, *block_end;	/* equal between two blocks */
	const u8 *stop, *resume;	/* around the blocks that are left out */
	struct event event;
};

static GMappedFile *map_own_file(const char *path)
{
	const int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	GMappedFile *mapped = NULL;
	struct stat file;

	if (fd < 0)
		return NULL;
	if (!fstat(fd, &file) && S_ISREG(file.st_mode) && file.st_uid == geteuid())
		mapped = g_mapped_file_new_from_fd(fd, false, NULL);
	close(fd);
	return mapped;
}

static const u8 *after_block(const u8 *at)
{
	return at + sizeof(struct index_block) + ((const struct index_block *)at)->size;
}

static bool blocks_are_intact(const u8 *at, const u8 *end)
{
	while ((size_t)(end - at) >= sizeof(struct index_block)) {
		const struct index_block *block = (const struct index_block *)at;

		if (block->size > end - at - sizeof(*block) || block->size % ENTRY_ALIGN)
			return false;
		at = after_block(at);
		if (block->checksum != crc32c(&block->end, at - (const u8 *)&block->end))
			return false;
		if (block->end == BLOCK_LAST)
			return at == end;
	}
	return false;
}

struct index *index_open(const struct index_place *place, const struct trace *trace)
{
	g_autoptr(GMappedFile) file = map_own_file(place->path);
	const size_t size = file ? g_mapped_file_get_length(file) : 0;
	struct index *index;
	const u8 *data;

	if (size < sizeof(place->key))
		return NULL;
	data = (const u8 *)g_mapped_file_get_contents(file);
	if (memcmp(data, &place->key, sizeof(place->key)) ||
	    !blocks_are_intact(data + sizeof(place->key), data + size))
		return NULL;
	index = g_new(struct index, 1);
	*index = (struct index){
		.trace = trace,
		.layout = place->layout,
		.file = g_steal_pointer(&file),
		.first = data + sizeof(place->key),
		.end = data + size,
	};
	return index;
}

void index_close(struct index *index)
{
	g_mapped_file_unref(index->file);
	g_free(index);
}

void index_leave_out(struct index *index, u64 *from, u64 *to)
{
	u64 before = 0, after = G_MAXUINT64;

	index->at = index->first;
	index->block_end = index->first;
	index->stop = index->first;
	index->resume = index->end;
	for (const u8 *at = index->first; at < index->resume; at = after_block(at)) {
		const struct index_block *block = (const struct index_block *)at;
		const u64 time = index->trace->begin + block->time;

		if (block->end != BLOCK_SEEK_POINT)
			continue;
		if (time <= *from) {
			before = time;
			index->stop = after_block(at);
		} else if (time > *to) {
			after = time;
			index->resume = after_block(at);
		}
	}
	*from = before;
	*to = after;
}

static bool decode(struct index *index, const struct index_entry *entry)
{
	const GPtrArray *classes = index->layout->classes;
	const struct event_class *class = entry->id < classes->len ? classes->pdata[entry->id] : NULL;
	const u8 *bytes = (const u8 *)(entry + 1), *end = bytes + entry->size;
	struct event *event = &index->event;

	if (type_is_made_up(entry->type)) {
		*event = (struct event){ .tid = entry->tid, .pid = TID_UNKNOWN };
		memcpy(&event->lost, bytes, MIN(entry->size, sizeof(event->lost)));
	} else {
		if (!class || class->sizes[0] > entry->size)
			return false;
		event->segments[0] = bytes;
		event->class = class;
		if (class->nr_segments > 1 && !decode_segments(event, end))
			return false;
		event_set_class(event, class);
	}
	event->type = entry->type;
	event->cpu = entry->cpu;
	event->time = index->trace->begin + entry->time;
	return entry->type < NR_EVENT_TYPES && (entry->cpu < MAX_CPUS || entry->cpu == CPU_NONE);
}

const struct event *index_next(struct index *index)
{
	const struct index_entry *entry;
	size_t left;

	while (index->at == index->block_end) {
		if (index->at == index->stop) {
			index->at = index->resume;
			index->block_end = index->resume;
			index->stop = index->end;
			index->resume = index->end;
			return NULL;
		}
		index->block_end = after_block(index->at);
		index->at += sizeof(struct index_block);
	}
	entry = (const struct index_entry *)index->at;
	left = index->block_end - index->at;
	if (left < sizeof(*entry) || entry->size > left - sizeof(*entry) || !decode(index, entry))
		die("the index of %s does not fit the trace; delete its " NAME_INDEX "* files",
		    index->trace->path);
	index->at += entry_length(entry->size);
	return &index->event;
}
