// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "chunks.h"
#include "error.h"
#include "text.h"

static struct short_text chunk_name(u32 number)
{
	struct short_text name;

	snprintf(name.text, sizeof(name.text), "chunk-%06u", number);
	return name;
}

void chunks_init(struct chunks *chunks, const struct dir *parent, u64 max_disk)
{
	*chunks = (struct chunks){ .parent = parent, .max_disk = max_disk, .current.fd = -1 };
}

void chunks_free(struct chunks *chunks)
{
	dir_abandon(&chunks->current);
	free(chunks->sizes);
	chunks->sizes = NULL;
}

int chunks_begin(struct chunks *chunks)
{
	return dir_create_child(&chunks->current, chunks->parent, chunk_name(++chunks->count).text);
}

int chunks_end(struct chunks *chunks, u64 size)
{
	u64 *sizes;

	dir_close(&chunks->current);
	if (!chunks->max_disk)
		return 0;

	sizes = reallocarray(chunks->sizes, chunks->nr_sizes + 1, sizeof(*sizes));
	if (!sizes)
		return fail("out of memory");
	sizes[chunks->nr_sizes++] = size;
	chunks->sizes = sizes;
	chunks->finished_bytes += size;
	return 0;
}

int chunks_make_room(struct chunks *chunks, u64 size)
{
	while (chunks->nr_sizes && chunks->finished_bytes + size > chunks->max_disk) {
		if (dir_remove_child(chunks->parent, chunk_name(chunks->deleted + 1).text))
			return -1;
		chunks->deleted++;
		chunks->finished_bytes -= chunks->sizes[0];
		memmove(chunks->sizes, chunks->sizes + 1, --chunks->nr_sizes * sizeof(u64));
	}
	return 0;
}
