// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "chunks.h"
#include "error.h"
#include "lib/names.h"

#define DIGITS	6

void chunks_init(struct chunks *chunks, const struct dir *parent, u64 max_disk)
{
	*chunks = (struct chunks){
		.parent = parent,
		.max_disk = max_disk,
		.current.fd = -1,
		.previous.fd = -1,
	};
}

void chunks_free(struct chunks *chunks)
{
	dir_abandon(&chunks->current);
	dir_close(&chunks->previous);
	free(chunks->finished);
	chunks->finished = NULL;
}

int chunks_begin(struct chunks *chunks)
{
	chunks->count++;
	return dir_create_numbered(&chunks->current, chunks->parent, PREFIX_CHUNK, DIGITS,
				   &chunks->number);
}

int chunks_end(struct chunks *chunks, u64 size)
{
	struct finished_chunk *finished;

	dir_close(&chunks->previous);
	chunks->previous = chunks->current;
	chunks->current.fd = -1;
	if (!chunks->max_disk)
		return 0;

	finished = reallocarray(chunks->finished, chunks->nr_finished + 1, sizeof(*finished));
	if (!finished)
		return fail("out of memory");
	finished[chunks->nr_finished++] = (struct finished_chunk){ chunks->number, size };
	chunks->finished = finished;
	chunks->finished_bytes += size;
	return 0;
}

int chunks_make_room(struct chunks *chunks, u64 size)
{
	struct finished_chunk *oldest = chunks->finished;
	char name[NAME_MAX];

	while (chunks->nr_finished && chunks->finished_bytes + size > chunks->max_disk) {
		snprintf(name, sizeof(name), PREFIX_CHUNK "%0*u", DIGITS, oldest->number);
		if (dir_remove_trace(chunks->parent, name))
			return -1;
		chunks->deleted++;
		chunks->finished_bytes -= oldest->size;
		memmove(oldest, oldest + 1, --chunks->nr_finished * sizeof(*oldest));
	}
	return 0;
}
